package registry_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"saydo/internal/home"
	"saydo/internal/registry"
	rt "saydo/internal/registry/registrytest"
	"saydo/receipt"
)

const publisherHome = "SAYDO_TEST_PUBLISHER"

func TestMain(m *testing.M) {
	data := os.Getenv(publisherHome)
	if data == "" {
		os.Exit(m.Run())
	}
	count, _ := strconv.Atoi(os.Args[1])
	if err := publisher(home.Folders{Data: data}, count); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// publisher prints a line for each acknowledgement.
func publisher(folders home.Folders, count int) error {
	ctx := context.Background()
	r, err := registry.Open(ctx, folders)
	if err != nil {
		return err
	}
	defer r.Close()
	for i := range count {
		files, head, err := receipt.Seal(rt.Sound(fmt.Sprintf("pkg:npm/p%d@%d", os.Getpid(), i), r.Key()), nil)
		if err != nil {
			return err
		}
		ack, err := r.Publish(ctx, files, 0)
		if err != nil {
			return err
		}
		fmt.Println(ack.Index, head)
	}
	return nil
}

// A ledger is what publishers were told.
type ledger struct {
	sync.Mutex
	heads map[int64]string
}

// run runs a publisher to its end, and calls acknowledged after each of its lines.
func (l *ledger) run(t *testing.T, folders home.Folders, count int, acknowledged func(*os.Process)) error {
	cmd := exec.Command(os.Args[0], strconv.Itoa(count))
	cmd.Env, cmd.Stderr = append(os.Environ(), publisherHome+"="+folders.Data), t.Output()
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	for lines := bufio.NewReader(pipe); err == nil; {
		var index int64
		var head string
		if _, err = fmt.Fscanln(lines, &index, &head); errors.Is(err, io.EOF) {
			return cmd.Wait()
		}
		l.Lock()
		if l.heads[index] != "" {
			t.Errorf("event %d was acknowledged twice", index)
		}
		l.heads[index] = head
		l.Unlock()
		acknowledged(cmd.Process)
	}
	return err
}

func (l *ledger) check(r *rt.Rig) (events int64) {
	r.T.Helper()
	if got := faults(r); got != "" {
		r.T.Errorf("the audit found: %s", got)
	}
	r.Must(r.Read(r.T.Context(), func(v *registry.View) error {
		entries, err := v.Events(r.T.Context(), 0, int(v.N))
		for index, head := range l.heads {
			if index >= int64(len(entries)) || entries[index].Head != head {
				r.T.Errorf("event %d was acknowledged, and is lost", index)
			}
		}
		events = v.N
		return err
	}))
	r.T.Logf("%d events acknowledged, %d in the log", len(l.heads), events)
	return events
}

func TestTwentyPublishersAtOnceLoseNothing(t *testing.T) {
	const publishers, each = 20, 5
	r, l := rt.New(t), &ledger{heads: map[int64]string{}}
	r.Must(r.Close())
	r.Home.Data = t.TempDir() // they race to make it, too
	var all sync.WaitGroup
	for range publishers {
		all.Go(func() {
			if err := l.run(t, r.Home, each, func(*os.Process) {}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	r.Reopen()
	if events := l.check(r); events != publishers*each || len(l.heads) != publishers*each {
		t.Errorf("want %d of each", publishers*each)
	}
}

func TestKillingPublishersLosesNothingAcknowledged(t *testing.T) {
	const lanes, kills = 2, 20
	r, l := rt.New(t), &ledger{heads: map[int64]string{}}
	r.Must(r.Close())
	var all sync.WaitGroup
	for range lanes {
		all.Go(func() {
			for i := range kills {
				// The delays spread the kills over the steps of a publication.
				var once sync.Once
				err := l.run(t, r.Home, 1<<30, func(p *os.Process) {
					once.Do(func() { time.AfterFunc(time.Duration(i)*700*time.Microsecond, func() { _ = p.Kill() }) })
				})
				if err == nil {
					t.Error("the publisher ended by itself")
				}
			}
		})
	}
	all.Wait()
	r.Reopen()
	r.Add(notes)
	if l.check(r); len(l.heads) < lanes*kills {
		t.Error("a publisher failed after another was killed")
	}
}
