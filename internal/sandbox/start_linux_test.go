package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"saydo/internal/problem"
	"saydo/internal/sandbox/contain"
	"saydo/internal/testenv"
)

var lacksNamespaces = register("lacks namespaces", func() {
	// The setting belongs to this act's own namespace.
	ensure(os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0))
	_, err := Start(context.Background(), shell("true"))
	checks := Diagnose(context.Background())
	fmt.Println(problem.FaultOf(err) == problem.Harness, checks[0].OK, checks[1].OK, err, problem.HintOf(err))
})

func TestAMachineWithoutUserNamespacesGetsTheCauseAndTheFix(t *testing.T) {
	out := inNamespace(t, lacksNamespaces)
	for _, want := range []string{"true false true", "user namespaces are switched off", "sysctl user.max_user_namespaces=", "--no-sandbox"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in %s", want, out)
		}
	}
}

func TestEachObstacleHasItsFix(t *testing.T) {
	set := func(name, value string) func(string) string {
		return func(asked string) string { return map[string]string{name: value}[asked] }
	}
	for want, m := range map[string]machine{
		"AppArmor profile":            {sysctl: set("kernel.apparmor_restrict_unprivileged_userns", "1")},
		"unprivileged_userns_clone=1": {sysctl: set("kernel.unprivileged_userns_clone", "0")},
		"seccomp=unconfined":          {sysctl: set("kernel.apparmor_restrict_unprivileged_userns", "1"), container: true},
		"use Linux 5.12":              {sysctl: set("", ""), oldKernel: true},
	} {
		if _, fix := obstacle(m); !strings.Contains(fix, want) {
			t.Errorf("got %q, want %q in it", fix, want)
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	testenv.Require(t, "the sandbox", Available())
	program := func(name string, mounts ...contain.Mount) Spec {
		return Spec{Program: contain.Program{Argv: []string{name}, Mounts: mounts}, Files: []File{
			{Path: "/workspace/plain"}, {Path: "/workspace/orphan", Data: []byte("#!/no/such\n"), Mode: 0o755},
			{Path: "/workspace/mirror", Data: []byte("#!/proc/self/exe\n"), Mode: 0o755},
		}}
	}
	for want, spec := range map[string]Spec{
		`"nonesuch" was not found`:    program("nonesuch"),
		`"./plain" is not executable`: program("./plain"),
		"not its interpreter":         program("./orphan"),
		`cannot run "./mirror"`:       program("./mirror"),
		"cannot mount /no/such":       program("true", contain.Mount{Source: "/no/such", Target: "/x"}),
		"neither a file nor a folder": program("true", contain.Mount{Source: "/dev/null", Target: "/x"}),
	} {
		_, err := Start(t.Context(), spec)
		if problem.FaultOf(err) != problem.Input || problem.HintOf(err) == "" || !strings.Contains(err.Error()+problem.HintOf(err), want) {
			t.Errorf("got %v, want bad input with %q and a hint", err, want)
		}
	}
}

func TestMountsNestAndFilesRespectThem(t *testing.T) {
	outer, inner := folderWith(t, map[string]string{"kept": "theirs ", "replaced": "theirs "}), t.TempDir()
	spec := shell(`cat kept replaced added /etc/resolv.conf; echo built >deep/inner/out`,
		contain.Mount{Source: inner, Target: "/workspace/deep/inner", Mode: contain.Persistent}, contain.Mount{Source: outer, Target: "/workspace"})
	ours := []byte("ours ")
	spec.Files = []File{
		{Path: "/workspace/kept", Data: ours, Keep: true}, {Path: "/workspace/replaced", Data: ours},
		{Path: "/workspace/added", Data: ours, Keep: true}, {Path: "/etc/resolv.conf", Data: ours},
	}
	if out, _ := complete(t, spec); out != "theirs ours ours ours" || string(must(os.ReadFile(inner+"/out"))) != "built\n" {
		t.Errorf("the server printed %q", out)
	}
}

func TestGitWorksInAnotherUsersRepository(t *testing.T) {
	dir := folderWith(t, map[string]string{"a": "a"})
	ensure(exec.Command(testenv.Program(t, "git"), "init", "-q", dir).Run())
	if os.Geteuid() == 0 {
		ensure(exec.Command("chown", "-R", "54321:54321", dir).Run())
		ensure(os.Chmod(dir, 0o700))
	}
	if out, _ := complete(t, shell(`git add a && git status --short`, contain.Mount{Source: dir, Target: "/workspace", Mode: contain.Throwaway})); out != "A  a" {
		t.Errorf("git printed %q", out)
	}
}

func TestChromiumRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("needs some seconds")
	}
	browser, err := filepath.EvalSymlinks("/usr/bin/chromium")
	testenv.Require(t, "Debian's Chromium", err)
	spec := shell(browser + ` --headless --no-sandbox --disable-gpu --dump-dom 'data:text/html,<script>document.write(6*7)</script>'`)
	spec.Env = append(spec.Env, "HOME=/home/agent")
	r := start(t, spec)
	defer time.AfterFunc(2*patience, func() { r.Stop(0) }).Stop()
	if page := r.line(); !strings.Contains(page, "42") {
		t.Errorf("the page is %q", page)
	}
}

func TestChromiumGetsTheHostsFlagsAndOurs(t *testing.T) {
	hosts, err := os.ReadDir(browserFlags)
	testenv.Require(t, "Debian's Chromium", err)
	out, _ := complete(t, shell(`cd `+browserFlags+` && set -- 'a b' --disable-features=Translate '*' &&
		. ./in-sandbox && printf '%s|' $(ls | wc -l) $CHROMIUM_FLAGS "$@"`))
	const popups = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"
	want := fmt.Sprint(len(hosts)+1, "|--disable-features="+popups+"|--component-updater=url-source=about:blank|",
		"a b|--disable-features=Translate,"+popups+"|*|")
	if out != want {
		t.Errorf("got %q, want %q", out, want)
	}
}

func TestTheAppArmorStepStartsThisVerySaydo(t *testing.T) {
	restricted := func(name string) string {
		return map[string]string{"kernel.apparmor_restrict_unprivileged_userns": "1"}[name]
	}
	for program, want := range map[string]string{
		"/usr/bin/saydo":                "once: `saydo doctor --apparmor",
		"/home/ann/it's/venv/bin/saydo": `'/home/ann/it'\''s/venv/bin/saydo' doctor --apparmor`,
		"/tmp/go-build1/b001/exe/saydo": "install saydo, then",
	} {
		m := machine{sysctl: restricted, saydo: commandFor(program, "/usr/bin/saydo")}
		if _, fix := obstacle(m); !strings.Contains(fix, want) {
			t.Errorf("%s: %s", program, fix)
		}
	}
}
