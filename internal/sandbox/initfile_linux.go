package sandbox

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"saydo/internal/limits"
)

// leanInitName is the program that holds this package and nothing else.
const leanInitName = "saydo-sandbox"

// An initFile is the executable that is started as init.
//
// Go initialises every package of a program before any of ours can take over, so
// saydo as init runs the start-up code of its job queue, its database drivers and
// the MCP SDK with the sandbox's capabilities. The lean init has none of them.
type initFile struct {
	// lean stays open, so that what runs is the file that was checked, even after
	// an upgrade. It is nil if the supervisor's own executable serves.
	lean *os.File
	// whyNotLean says why it does.
	whyNotLean error
}

// chosenInit is the same for every run of a process.
var chosenInit = sync.OnceValue(func() initFile {
	self, err := os.Executable()
	if err != nil {
		return initFile{whyNotLean: err}
	}
	lean, err := openLeanInit(self, Build())
	return initFile{lean: lean, whyNotLean: err}
})

// LeanInit returns the content of the saydo-sandbox that this process has checked and uses, or nil.
func LeanInit() io.Reader {
	if lean := chosenInit().lean; lean != nil {
		return io.NewSectionReader(lean, 0, math.MaxInt64)
	}
	return nil
}

// openLeanInit opens the lean init beside an executable of the given build, if it may be used.
func openLeanInit(executable, build string) (*os.File, error) {
	self, err := os.Stat(executable)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(filepath.Dir(executable), leanInitName)
	// In a shared folder, anyone could make a link to another program of the same owner.
	lean, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no %s", path)
	case errors.Is(err, unix.ELOOP):
		return nil, fmt.Errorf("%s is a symbolic link", path)
	case err != nil:
		return nil, err
	}
	// To learn its build means to run it, so it must be trusted first.
	if err = checkTrusted(lean, self); err == nil {
		err = checkBuild(lean, build)
	}
	if err != nil {
		_ = lean.Close()
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return lean, nil
}

// checkTrusted fails if someone can change the file who cannot change saydo.
func checkTrusted(lean *os.File, saydo fs.FileInfo) error {
	info, err := lean.Stat()
	switch {
	case err != nil:
		return fmt.Errorf("cannot be examined: %w", err)
	case !info.Mode().IsRegular():
		return errors.New("is not a regular file")
	case ownerOf(info) != ownerOf(saydo):
		return errors.New("belongs to another user")
	case info.Mode()&0o002 != 0, info.Mode()&0o020 != 0 && !groupCanChange(saydo, groupOf(info)):
		return errors.New("can be changed by others; run `chmod go-w` on it")
	}
	return nil
}

func ownerOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }
func groupOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Gid }

// groupCanChange holds for all that npm and pip install under umask 002, which is Ubuntu's default.
func groupCanChange(info fs.FileInfo, group uint32) bool {
	return info.Mode()&0o020 != 0 && groupOf(info) == group
}

func checkBuild(lean *os.File, build string) error {
	if build == "" {
		return errors.New("cannot be matched with saydo, which was not built from an unchanged commit")
	}
	// A stranger's file of that name, as in a checkout or among downloads, must not be run.
	info, err := buildinfo.Read(lean)
	if err != nil || info.Path != "saydo/cmd/"+leanInitName {
		return errors.New("is another program")
	}
	// To ask it would take a fifth of the time that `saydo run` adds to a start. As init it checks again.
	if own, ok := debug.ReadBuildInfo(); ok && builtTogether(own, info) && unix.Access(lean.Name(), unix.X_OK) == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), limits.SandboxReply)
	defer cancel()
	cmd := exec.CommandContext(ctx, lean.Name(), "--build")
	cmd.Env = []string{}
	runOpenFile(cmd, lean)
	printed, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("does not run: %w", err)
	}
	if strings.TrimSpace(string(printed)) != build {
		return errors.New("is of another build")
	}
	return nil
}

// runOpenFile makes a command run an open file, which the child gets as its last descriptor.
func runOpenFile(cmd *exec.Cmd, program *os.File) {
	const firstExtra = 3
	cmd.Path = "/proc/self/fd/" + strconv.Itoa(firstExtra+len(cmd.ExtraFiles))
	cmd.ExtraFiles = append(cmd.ExtraFiles, program)
}

// command returns the command that starts init with the given descriptors.
func (f initFile) command(files []*os.File) *exec.Cmd {
	cmd := &exec.Cmd{
		Path:       "/proc/self/exe",
		Args:       []string{initName},
		Env:        []string{"GOMAXPROCS=2"},
		ExtraFiles: files,
	}
	if f.lean != nil {
		runOpenFile(cmd, f.lean)
	}
	return cmd
}

// initChecks says which executable is init. Runs work with either.
func initChecks() []Check {
	chosen := chosenInit()
	detail := fmt.Sprintf("saydo itself, with all its libraries: %v", chosen.whyNotLean)
	if chosen.lean != nil {
		detail = "the lean program " + chosen.lean.Name()
	}
	return []Check{{Name: "init", OK: true, Detail: detail}}
}
