package signer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"saydo/identity"
	"saydo/internal/technocore"
)

// A turn is the sole right, among all processes, to sign with a key. It lasts until the write has its answer, because
// the service refuses nonces that arrive out of order. The system ends it if the process dies.
type turn struct {
	*Signer
	key    *identity.Key
	lock   *flock.Flock
	nonces *sidecar
}

func (s *Signer) takeTurn(ctx context.Context, key *identity.Key) (*turn, error) {
	lock := flock.New(s.config.KeyFile + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			return nil, errors.New("another call is still writing with this key, and nothing was signed; try again")
		}
		return nil, stateError(err)
	}
	nonces, err := openSidecar(s.sidecarPath(), s.journalPath())
	if err != nil {
		_ = lock.Unlock()
		return nil, stateError(err)
	}
	return &turn{Signer: s, key: key, lock: lock, nonces: nonces}, nil
}

func (t *turn) end() { _ = t.lock.Unlock() }

func (s *Signer) sidecarPath() string { return s.config.KeyFile + ".nonces" }
func (s *Signer) journalPath() string { return s.config.KeyFile + ".journal" }

func stateError(err error) error {
	return fmt.Errorf("cannot keep state beside the key, so nothing was sent: %w. "+
		"The owner should make that folder writable", err)
}

// nextNonce picks a nonce above floor and above all that the key has used in the room. It follows the clock where it
// can, which keeps it ahead even when every file is lost, and in step with other programs that hold the same key.
func (t *turn) nextNonce(kind entryKind, room technocore.Room, floor technocore.Nonce) (technocore.Nonce, error) {
	last := max(floor, t.nonces.Last[sequenceOf(t.key.DID(), kind, room)])
	if last >= technocore.MaxNonce {
		return 0, fmt.Errorf("the last possible nonce has been used in %s; choose another room", room)
	}
	return max(last+1, technocore.Nonce(max(0, t.now().UnixMilli()))), nil
}

// sign is the only place where the key is used. The signature is returned only once its nonce is in the sidecar and
// its payload in the journal, both on disk.
func (t *turn) sign(e entry) (technocore.Seal, error) {
	e.Time, e.DID, e.Sig = t.now().UTC(), t.key.DID(), technocore.Sign(t.key, e.Payload)
	if e.Kind != kindProof {
		e.Instance = t.client.URL()
		t.nonces.spend(e)
		if err := t.nonces.save(); err != nil {
			return technocore.Seal{}, stateError(err)
		}
	}
	if err := appendEntry(t.journalPath(), e); err != nil {
		return technocore.Seal{}, stateError(err)
	}
	return technocore.Seal{DID: e.DID, Nonce: e.Nonce, Sig: e.Sig}, nil
}
