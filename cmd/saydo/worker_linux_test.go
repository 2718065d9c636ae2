package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"saydo/internal/jobs/sweep"
	"saydo/internal/testenv"
)

// A cluster is a throwaway PostgreSQL on loopback, run from Debian's programs.
type cluster struct {
	*sweeper
	bin, data, url string
	port           int
	server         *exec.Cmd
}

// PostgreSQL refuses to run as root.
const nobody = 65534

func newCluster(t *testing.T) *cluster {
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(programs) == 0 {
		testenv.Require(t, "PostgreSQL", errors.New("install the package postgresql"))
	}
	c := &cluster{sweeper: newSweeper(t, ""), bin: filepath.Dir(programs[len(programs)-1])}
	dir, err := os.MkdirTemp("", "saydo-postgres-") // Another user cannot enter t.TempDir.
	c.must(err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	if os.Geteuid() == 0 {
		c.must(os.Chown(dir, nobody, nobody))
	}
	c.data = filepath.Join(dir, "data")
	password := filepath.Join(dir, "password")
	c.must(os.WriteFile(password, []byte("hunter2"), 0o644))
	if out, err := c.command("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--username=saydo", "--auth=scram-sha-256", "--pwfile="+password).CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	c.must(err)
	c.port = free.Addr().(*net.TCPAddr).Port
	c.must(free.Close())
	c.url = fmt.Sprintf("postgres://saydo:hunter2@127.0.0.1:%d/postgres", c.port)
	c.up()
	t.Cleanup(c.crash)
	return c
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.bin, program), append([]string{"-D", c.data}, args...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

func (c *cluster) up() {
	c.server = c.command("postgres", "-h", "127.0.0.1", "-p", fmt.Sprint(c.port), "-k", "", "-c", "fsync=off", "-c", "shared_buffers=16MB")
	c.must(c.server.Start())
	c.until("PostgreSQL answers", func() bool { return c.ask("SELECT 'yes'") == "yes" })
}

// crash stops the server with no checkpoint, so that it must recover.
func (c *cluster) crash() {
	_ = c.server.Process.Signal(syscall.SIGQUIT)
	_ = c.server.Wait()
}

// ask returns a query's one value, or the error.
func (c *cluster) ask(query string) (answer string) {
	db, err := sql.Open("pgx", c.url)
	c.must(err)
	defer db.Close()
	if err := db.QueryRow(query).Scan(&answer); err != nil {
		return err.Error()
	}
	return answer
}

func TestAKilledWorkerAndARestartedDatabaseLeaveOneResultForEveryServer(t *testing.T) {
	t.Parallel()
	npm, db := newPackageStandIn(t), newCluster(t)
	var workers []*sweepProcess
	for range 3 {
		workers = append(workers, newSweeper(t, npm.URL).start("worker", "--database", db.url, "--jobs", "1"))
	}
	u := newSweeper(t, npm.URL)
	u.write("list.txt", "npm:held-a@1.0.0\nnpm:held-b@1.0.0\nnpm:held-c@1.0.0\nnpm:missing\nnpm:last@1.0.0\n")
	coordinator := u.start("sweep", "list.txt", "--database", db.url, "--jobs", "0", "--json")
	for _, name := range []string{"held-a", "held-b", "held-c"} {
		u.until(name+" is being installed", npm.wasAskedFor(name))
	}

	// Every worker is now in the middle of a job. One dies, and the other two finish theirs with no database.
	victim := slices.IndexFunc(workers, func(w *sweepProcess) bool { return strings.Contains(w.said(), "measuring npm:held-a") })
	u.must(workers[victim].cmd.Process.Kill())
	db.crash()
	npm.release()
	for i, w := range workers {
		u.until("the jobs are done", func() bool {
			folders, _ := filepath.Glob(filepath.Join(w.dir, "saydo/cache/jobs/*/[0-9]*"))
			return i == victim || len(folders) == 0
		})
	}
	db.up()

	var report sweep.Report
	coordinator.decode(0, &report)
	want := "npm:held-a@1.0.0 conformant, npm:held-b@1.0.0 conformant, npm:held-c@1.0.0 conformant, npm:missing not-installed, npm:last@1.0.0 conformant"
	if got := sweepStatuses(report); got != want || report.Servers[0].Number != 2 {
		t.Errorf("got %s\n%+v", got, report.Servers)
	}
	if got := db.ask(`SELECT count(*) || ' rows, ' || count(ending) || ' results, ' || count(receipt) || ' receipts' FROM saydo_servers`); got != "5 rows, 5 results, 4 receipts" {
		t.Errorf("the database has %s", got)
	}
	u.start("receipt", filepath.Join("saydo-sweep", report.Servers[0].Receipt)).wait(0)

	refused := u.start("worker", "--database", strings.Replace(db.url, "hunter2", "hunter2wrong", 1))
	refused.wait(4)
	said := coordinator.said() + refused.said()
	for _, w := range workers {
		said += w.said()
	}
	// The two jobs that were finished during the outage were kept.
	if strings.Count(said, "measuring ") != 6 || strings.Contains(said, "hunter2") || !strings.Contains(coordinator.said(), "the database is back") {
		t.Errorf("they said:\n%s", said)
	}
	t.Logf("the sweep said:\n%s", coordinator.said())
}
