package signer

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saydo/identity"
	"saydo/internal/technocore"
)

type publishInput struct {
	Mailbox string `json:"mailbox,omitempty" jsonschema:"A room where others can write to this identity, usually mb-p- and a random name"`
	X25519  string `json:"x25519,omitempty" jsonschema:"A public encryption key: 32 bytes in base64url"`
}

type publishResult struct {
	outcome
	DID         identity.DID `json:"did"`
	Path        string       `json:"path"`
	KeptTokens  int          `json:"kept_tokens" jsonschema:"How many other words of the earlier note were kept. Anyone may have written them, so they are not shown"`
	KeptMailbox bool         `json:"kept_mailbox" jsonschema:"Whether those words name a mailbox. Pass mailbox to be sure that it is yours"`
	Replaced    bool         `json:"replaced" jsonschema:"Whether the earlier note was dropped because it did not start with this DID"`
	Caveat      string       `json:"caveat"`
}

const (
	mailboxLabel = "mailbox:"
	x25519Label  = "x25519:"
)

func (s *Signer) publishDIDNote(ctx context.Context, in publishInput) (publishResult, error) {
	key, err := s.keyFor(in.Mailbox, in.X25519)
	if err != nil {
		return publishResult{}, err
	}
	tokens, err := in.tokens()
	if err != nil {
		return publishResult{}, err
	}
	did, note := key.DID(), technocore.IdentityNote(key.DID())
	result := publishResult{
		DID: did, Path: note.Path(),
		Caveat: "The note is unsigned and anyone can overwrite it, so it proves nothing alone. " +
			"It expires after seven days without a write.",
	}
	change := func(current string) (string, error) {
		// The new note hides a legacy one from readers, so it takes over that note's tokens.
		if current == "" {
			var err error
			if current, err = s.client.Note(ctx, technocore.LegacyIdentityNote(did)); err != nil {
				return "", err
			}
		}
		kept, ours := otherTokens(current, did, tokens)
		result.KeptTokens, result.Replaced = len(kept), current != "" && !ours
		result.KeptMailbox = hasLabel(kept, mailboxLabel)
		words := slices.Concat([]string{string(did)}, tokens, kept)
		value, err := technocore.Sweep(strings.Join(words, " "), technocore.MaxNote)
		if err != nil {
			return "", fmt.Errorf("with the words that the note already holds, %w; "+
				"overwrite %s with an unsigned write first", err, note.Path())
		}
		return value, nil
	}
	result.outcome, err = s.apply(ctx, edit{note: note, change: change, check: "Repeating the call is safe."})
	return result, err
}

func (in publishInput) tokens() ([]string, error) {
	var tokens []string
	if in.X25519 != "" {
		public, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(in.X25519, "="))
		if err != nil || len(public) != 32 {
			return nil, errors.New("x25519 must be a public key of 32 bytes, in base64url")
		}
		tokens = append(tokens, x25519Label+base64.RawURLEncoding.EncodeToString(public))
	}
	if in.Mailbox != "" {
		if _, err := technocore.ParseRoom(in.Mailbox); err != nil {
			return nil, fmt.Errorf("mailbox: %w", err)
		}
		tokens = append(tokens, mailboxLabel+in.Mailbox)
	}
	return tokens, nil
}

// otherTokens returns the words of did's note that the fresh tokens do not supersede, and whether it is did's at all.
func otherTokens(note string, did identity.DID, fresh []string) (kept []string, ours bool) {
	words := strings.Fields(note)
	if len(words) == 0 || words[0] != string(did) {
		return nil, false
	}
	for i := 1; i < len(words); i++ {
		name, value, labelled := strings.Cut(words[i], ":")
		switch {
		case !labelled || !hasLabel(fresh, name+":"):
			kept = append(kept, words[i])
		case value == "" && i+1 < len(words) && !strings.Contains(words[i+1], ":"):
			i++ // the service's manual also writes "mailbox: room"
		}
	}
	return kept, true
}

func hasLabel(tokens []string, label string) bool {
	return slices.ContainsFunc(tokens, func(token string) bool { return strings.HasPrefix(token, label) })
}
