package signer

import (
	"context"
	"errors"
	"fmt"

	"saydo/internal/limits"
	"saydo/internal/technocore"
)

// An edit changes a note by compare-and-set. That makes it safe to repeat: of two copies, the second finds the note
// changed.
type edit struct {
	note technocore.NoteName
	// change returns the value that should replace current, which is "" if there is no note.
	change func(current string) (string, error)
	// seal signs a value. It is nil for an unsigned note.
	seal func(value string) (*technocore.Seal, error)
	// check tells the caller how to find out later whether the edit landed.
	check string
}

// apply reads the note, changes it and writes it back, until that succeeds, cannot succeed or has been tried enough.
// Each read also shows whether the previous write landed.
func (s *Signer) apply(ctx context.Context, e edit) (outcome, error) {
	var (
		value string
		err   error
		doubt error // why a copy may have landed; nil while none can have
	)
	for attempt := 0; ; attempt++ {
		current, readErr := s.reread(ctx, e.note, attempt)
		if errors.Is(readErr, technocore.ErrUncertain) && attempt < limits.SignerAttempts {
			continue
		}
		if readErr != nil {
			err = readErr
			break
		}
		// A refusal is checked too: a proxy that sent the request twice returns the answer to the second copy.
		if value != "" && current == value {
			return outcome{Status: statusWritten}, nil
		}
		if attempt == limits.SignerAttempts || err != nil && !worthRetrying(err) {
			break
		}
		if value, err = e.change(current); err != nil {
			break
		}
		if err = s.swap(ctx, e, current, value); err == nil {
			return outcome{Status: statusWritten}, nil
		}
		if errors.Is(err, errMayHaveLanded) {
			doubt = err
		} else if doubt == nil && !worthRetrying(err) {
			break
		}
	}
	if doubt != nil {
		if !errors.Is(err, errMayHaveLanded) {
			doubt = fmt.Errorf("%w; after that, %w", doubt, err)
		}
		return unknown(doubt, e.check), nil
	}
	return outcome{}, fmt.Errorf("nothing was written: %w", err)
}

// errMayHaveLanded tells an unanswered write from an unanswered read that came before it.
var errMayHaveLanded = errors.New("it was sent")

func (s *Signer) reread(ctx context.Context, note technocore.NoteName, attempt int) (string, error) {
	if err := s.pause(ctx, attempt); err != nil {
		return "", err
	}
	return s.client.Note(ctx, note)
}

func (s *Signer) swap(ctx context.Context, e edit, current, value string) (err error) {
	var seal *technocore.Seal
	if e.seal != nil {
		if seal, err = e.seal(value); err != nil {
			return err
		}
	}
	err = s.client.Swap(ctx, e.note, current, value, seal)
	if errors.Is(err, technocore.ErrUncertain) {
		return fmt.Errorf("%w, with %w", errMayHaveLanded, err)
	}
	return err
}

func worthRetrying(err error) bool {
	return errors.Is(err, technocore.ErrUncertain) ||
		technocore.Refused(err, technocore.Conflict) != nil || technocore.Refused(err, technocore.StaleNonce) != nil
}
