package signer

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"saydo/identity"
	"saydo/internal/technocore"
)

type entryKind string

const (
	kindMessage   entryKind = "message"
	kindOwnership entryKind = "ownership"
	kindProof     entryKind = "proof"
)

// An entry is one line of the journal. It says that a payload was signed, not that it arrived.
type entry struct {
	Time     time.Time            `json:"time"`
	Kind     entryKind            `json:"kind"`
	DID      identity.DID         `json:"did"`
	Instance string               `json:"instance,omitempty"`
	Room     technocore.Room      `json:"room,omitempty"`
	Nonce    technocore.Nonce     `json:"nonce,omitempty"`
	Payload  string               `json:"payload"`
	Sig      technocore.Signature `json:"sig"`
}

func appendEntry(path string, e entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		line = append([]byte("\n"), line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Sync(), file.Close())
}

// endsMidLine reports whether a crash or a full disk tore the last line, which would swallow the next.
func endsMidLine(file *os.File) bool {
	if _, err := file.Seek(-1, io.SeekEnd); err != nil {
		return false
	}
	var last [1]byte
	_, err := file.Read(last[:])
	return err == nil && last[0] != '\n'
}

// readJournal visits each entry. It passes over a torn line, whose signature never left.
func readJournal(path string, visit func(entry)) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		var e entry
		if json.Unmarshal(line, &e) == nil {
			visit(e)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
