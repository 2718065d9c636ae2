package signer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"time"

	"saydo/identity"
	"saydo/internal/limits"
	"saydo/internal/technocore"
)

type sayInput struct {
	Room string `json:"room" jsonschema:"Room name, such as lobby or mb-p-inbox"`
	Text string `json:"text" jsonschema:"At most 4096 characters; line breaks and invisible characters become spaces"`
}

type sayResult struct {
	outcome
	Room  technocore.Room      `json:"room"`
	DID   identity.DID         `json:"did"`
	Text  string               `json:"text" jsonschema:"The text as signed"`
	Swept bool                 `json:"swept" jsonschema:"Whether sweeping changed the text that was given"`
	Nonce string               `json:"nonce"`
	Sig   technocore.Signature `json:"sig"`
	Seq   uint64               `json:"seq,omitempty" jsonschema:"The message's number in the room, if known"`
}

func (s *Signer) saySigned(ctx context.Context, in sayInput) (sayResult, error) {
	key, room, err := s.admit(in.Room, in.Text)
	if err != nil {
		return sayResult{}, err
	}
	text, err := technocore.Sweep(in.Text, technocore.MaxMessage)
	if err != nil {
		return sayResult{}, err
	}
	t, err := s.takeTurn(ctx, key)
	if err != nil {
		return sayResult{}, err
	}
	defer t.end()

	m := &message{turn: t, room: room, text: text}
	result, err := m.deliver(ctx)
	if err != nil {
		return sayResult{}, err
	}
	return sayResult{
		outcome: result, Room: room, DID: key.DID(), Text: text, Swept: text != in.Text,
		Nonce: m.Nonce.String(), Sig: m.Sig, Seq: m.seq,
	}, nil
}

// A message is one text on its way into a room, at most once. While a copy may have landed, only the very same bytes
// are sent again; a new nonce is signed only when the old copy is known never to land.
type message struct {
	*turn
	unsettled
	room technocore.Room
	text string

	floor technocore.Nonce // the highest nonce that the service says this key has used
	doubt error            // why a copy may have landed; nil while none can have
	seq   uint64
}

var errEarlierCall = errors.New("an earlier call sent this text and never learned the outcome")

// deliver takes over from an earlier call that left the same text unsettled, even one that was killed: the natural
// response to "unknown" is to call again.
func (m *message) deliver(ctx context.Context) (outcome, error) {
	maps.DeleteFunc(m.nonces.Unsettled, func(_ string, u unsettled) bool {
		return m.now().Sub(u.Sent).Abs() > limits.SignerDoubt
	})
	earlier, resumed := m.nonces.Unsettled[m.digest()]
	if resumed {
		m.unsettled, m.doubt = earlier, errEarlierCall
	}

	err := m.send(ctx)
	if err != nil && m.doubt != nil {
		left := (limits.SignerDoubt - m.now().Sub(m.Sent).Abs()).Truncate(time.Second)
		next := fmt.Sprintf("For the next %v, calling say_signed with the same room and text "+
			"checks again and does not post it twice.", left)
		return unknown(err, next), nil //nolint:nilerr // an error would say that it did not land
	}
	delete(m.nonces.Unsettled, m.digest())
	_ = m.nonces.save() // the outcome stands; at worst, a repeat of the text is taken for a retry
	switch {
	case err != nil:
		return outcome{}, fmt.Errorf("nothing was posted: %w", err)
	case resumed && m.Seal == earlier.Seal:
		const detail = "This completed an earlier call with the same text. It was posted once."
		return outcome{Status: statusWritten, Detail: detail}, nil
	}
	return outcome{Status: statusWritten}, nil
}

// digest is the message's key among the sidecar's unsettled ones.
func (m *message) digest() string {
	fields := fmt.Appendf(nil, "%s\n%s\n%s\n%s", m.key.DID(), m.client.URL(), m.room, m.text)
	return fmt.Sprintf("%x", sha256.Sum256(fields))
}

// send returns nil once the message is in the room.
func (m *message) send(ctx context.Context) error {
	err := m.doubt
	for attempt := 0; ; attempt++ {
		if m.doubt != nil {
			fate, readErr := m.readBack(ctx, attempt)
			switch {
			case errors.Is(readErr, technocore.ErrUncertain) && attempt < limits.SignerAttempts:
				continue
			case readErr != nil:
				return fmt.Errorf("%w; reading back failed too: %w", m.doubt, readErr)
			case fate == technocore.Landed:
				return nil
			case fate == technocore.OutOfSight:
				return fmt.Errorf("%w, and the room no longer shows that far back", m.doubt)
			case fate == technocore.Overtaken:
				m.doubt = nil
			}
		}
		if attempt == limits.SignerAttempts {
			return err
		}
		var settled bool
		if settled, err = m.post(ctx); settled {
			return err
		}
	}
}

// post sends one copy, and reports whether there is nothing more to try.
func (m *message) post(ctx context.Context) (settled bool, err error) {
	if m.doubt == nil {
		if err := m.signAnew(); err != nil {
			return true, err
		}
	}
	record, err := m.client.Say(ctx, m.room, m.text, m.Seal)
	switch stale := technocore.Refused(err, technocore.StaleNonce); {
	case err == nil:
		m.seq = record.Seq
		return true, nil
	case errors.Is(err, technocore.ErrUncertain):
		m.doubt = err
	case stale != nil && stale.Floor == m.Nonce && m.doubt != nil:
		return true, nil //nolint:nilerr // our first copy spent the nonce, although no read shows it yet
	case stale != nil && stale.Floor == m.Nonce:
		m.doubt = err // a proxy may have sent the request twice
	case stale != nil:
		m.floor = stale.Floor
	case technocore.Refused(err, technocore.Duplicate) != nil && m.doubt == nil:
		// The service looks for duplicates before nonces, so this is also its answer to a proxy's second copy.
		if fate, _ := m.readBack(ctx, 0); fate == technocore.Landed {
			return true, nil
		}
		return true, err
	default:
		return m.doubt == nil, err
	}
	return false, err
}

func (m *message) signAnew() error {
	nonce, err := m.nextNonce(kindMessage, m.room, m.floor)
	if err != nil {
		return err
	}
	m.Sent = m.now()
	payload := technocore.MessagePayload(m.room, nonce.String(), m.text)
	m.Seal, err = m.sign(entry{Kind: kindMessage, Room: m.room, Nonce: nonce, Payload: payload})
	if err != nil {
		return err
	}
	m.nonces.Unsettled[m.digest()] = m.unsettled
	if err := m.nonces.save(); err != nil {
		return stateError(err)
	}
	return nil
}

func (m *message) readBack(ctx context.Context, attempt int) (technocore.Fate, error) {
	if err := m.pause(ctx, attempt); err != nil {
		return 0, err
	}
	view, err := m.client.Read(ctx, m.room, technocore.MaxView)
	if err != nil {
		return 0, err
	}
	age := m.now().Sub(m.Sent)
	if age < 0 { // the clock stepped back
		age = limits.SignerDoubt
	}
	fate, record := view.Fate(m.DID, m.Nonce, m.text, age)
	m.seq = record.Seq
	return fate, nil
}
