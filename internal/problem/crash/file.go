package crash

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"saydo/internal/home"
	"saydo/internal/problem"
)

// keep writes a panic's file, and returns the error that names it.
func keep(folders home.Folders, p Panic, recorder Recorder) error {
	path, err := write(folders, content(p, recorder))
	if err != nil {
		return problem.Harnessf("%w, and could not keep the details: %w", ErrCrashed, err).
			WithHint("this is a bug in SayDo, not the server's fault; set SAYDO_HOME to a folder that you can write to")
	}
	return problem.Harnessf("%w; the stack and the evidence so far are in %s", ErrCrashed, path).
		WithHint("this is a bug in SayDo, not the server's fault; report the stack, and keep the rest private")
}

// content returns what the recorder writes, or else the stack alone: the
// evidence may be in just the state that caused the panic.
func content(p Panic, recorder Recorder) (text []byte) {
	text = fmt.Appendf(nil, "%s\n\n%s", p.Message, p.Stack)
	if recorder == nil {
		return text
	}
	defer func() { _ = recover() }()
	var recorded bytes.Buffer
	if err := recorder(&recorded, p); err != nil {
		return fmt.Appendf(text, "\nThe evidence could not be written: %v\n", err)
	}
	return recorded.Bytes()
}

// write makes a new file that only the user can read, in the temporary folder if it must.
func write(folders home.Folders, text []byte) (string, error) {
	if folders.Data == "" {
		folders, _ = home.Open() // Without one, the temporary folder serves.
	}
	folder := filepath.Join(folders.Data, "crashes")
	if folders.Data == "" || os.MkdirAll(folder, 0o700) != nil {
		folder = os.TempDir()
	}
	file, err := os.CreateTemp(folder, "saydo-crash-"+time.Now().UTC().Format("20060102T150405")+"-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	return file.Name(), errors.Join(err, file.Close())
}
