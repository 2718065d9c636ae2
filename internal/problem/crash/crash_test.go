package crash

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"saydo/internal/home"
	"saydo/internal/problem"
)

func blunder() { _ = strings.Repeat("hunter2", len(os.Args)-1000) }

// kept checks the error of work that panicked, and returns the content of the file that it names.
func kept(t *testing.T, folders home.Folders, err error) string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(folders.Data, "crashes", "*"))
	if !errors.Is(err, ErrCrashed) || problem.FaultOf(err) != problem.Harness || len(files) != 1 {
		t.Fatalf("the error is %v, and the files are %q", err, files)
	}
	if !strings.HasSuffix(err.Error(), files[0]) || strings.Contains(err.Error(), "\n") {
		t.Errorf("the error is %q", err)
	}
	if info, err := os.Stat(files[0]); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	text, err := os.ReadFile(files[0])
	if err != nil || !strings.Contains(string(text), "crash.blunder") {
		t.Errorf("the file holds %s, %v", text, err)
	}
	return string(text)
}

func TestAPanicInAnyGoroutineEndsTheWork(t *testing.T) {
	for name, start := range map[string]func(){
		"its own":      blunder,
		"a child":      func() { Go(blunder) },
		"a grandchild": func() { Go(func() { Go(blunder) }) },
		"a timer's":    func() { time.AfterFunc(0, func() { defer Catch(); blunder() }) },
	} {
		t.Run(name, func(t *testing.T) {
			folders := home.Folders{Data: t.TempDir()}
			err := Guard(t.Context(), folders, func(ctx context.Context) error {
				Record(ctx, func(w io.Writer, p Panic) error {
					_, err := fmt.Fprint(w, "the evidence ", p.Stack)
					return err
				})
				start()
				<-ctx.Done()
				return nil
			})
			if !strings.HasPrefix(kept(t, folders, err), "the evidence") {
				t.Error("the evidence was not kept")
			}
		})
	}
}

func TestOtherWorkGoesOn(t *testing.T) {
	folders := home.Folders{Data: t.TempDir()}
	err := Guard(t.Context(), folders, func(ctx context.Context) error {
		begun, over, neighbour := make(chan struct{}), make(chan struct{}), make(chan error)
		Go(func() {
			<-begun
			neighbour <- Guard(ctx, folders, func(ctx context.Context) error {
				begun <- struct{}{}
				<-over
				return ctx.Err()
			})
		})
		failed := Guard(ctx, home.Folders{Data: t.TempDir()}, func(ctx context.Context) error {
			begun <- struct{}{}
			<-begun
			Go(blunder)
			<-ctx.Done()
			return nil
		})
		close(over)
		if !errors.Is(failed, ErrCrashed) {
			t.Errorf("the work that panicked gave %v", failed)
		}
		return errors.Join(<-neighbour, ctx.Err())
	})
	if files, _ := filepath.Glob(filepath.Join(folders.Data, "crashes", "*")); err != nil || len(files) != 1 {
		t.Errorf("the error is %v, and the outermost home holds %q", err, files)
	}
}

func TestWorkThatNeverEndsIsNotWaitedFor(t *testing.T) {
	folders := home.Folders{Data: t.TempDir()}
	synctest.Test(t, func(t *testing.T) {
		never := make(chan struct{})
		defer close(never)
		kept(t, folders, Guard(t.Context(), folders, func(context.Context) error {
			Go(blunder)
			<-never
			return nil
		}))
	})
}

func TestTheStackIsKeptEvenIfTheEvidenceCannotBe(t *testing.T) {
	folders := home.Folders{Data: t.TempDir()}
	kept(t, folders, Guard(t.Context(), folders, func(ctx context.Context) error {
		Record(ctx, func(io.Writer, Panic) error { panic("again") })
		blunder()
		return nil
	}))
}

func TestAPanicThatNothingGuardsIsNotSwallowed(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the panic was lost")
		}
	}()
	defer Catch()
	blunder()
}
