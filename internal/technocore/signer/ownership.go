package signer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saydo/identity"
	"saydo/internal/technocore"
)

const checkRoomStatus = "room_status shows whether it did, and repeating the call is safe."

var (
	errNotOwnable = errors.New("only a room whose name starts with d- can be owned; p-, mb- and e- may come before it")
	errOwned      = errors.New(string(technocore.AlreadyOwned))
)

// sealOwnership signs for one of a room's two ownership notes, above the counter that all its owners share.
func (t *turn) sealOwnership(
	ctx context.Context, room technocore.Room, note technocore.NoteName, value string,
) (*technocore.Seal, error) {
	counter, err := t.client.Counter(ctx, room)
	if err != nil {
		return nil, err
	}
	nonce, err := t.nextNonce(kindOwnership, room, counter)
	if err != nil {
		return nil, err
	}
	if nonce == technocore.MaxNonce {
		return nil, errors.New("the room's counter has one nonce left, " +
			"and spending it would freeze the room for ever; choose another room")
	}
	payload := technocore.NotePayload(note, nonce, value)
	seal, err := t.sign(entry{Kind: kindOwnership, Room: room, Nonce: nonce, Payload: payload})
	return &seal, err
}

// editOwnership applies change to one of a room's ownership notes.
func (s *Signer) editOwnership(
	ctx context.Context, key *identity.Key, room technocore.Room, note technocore.NoteName,
	change func(current string) (string, error),
) (outcome, error) {
	if !room.Is(technocore.Ownable) {
		return outcome{}, errNotOwnable
	}
	t, err := s.takeTurn(ctx, key)
	if err != nil {
		return outcome{}, err
	}
	defer t.end()
	return s.apply(ctx, edit{
		note:   note,
		change: change,
		seal:   func(value string) (*technocore.Seal, error) { return t.sealOwnership(ctx, room, note, value) },
		check:  checkRoomStatus,
	})
}

type roomInput struct {
	Room string `json:"room" jsonschema:"Room name, such as d-team"`
}

type claimResult struct {
	outcome
	Room             technocore.Room `json:"room"`
	DID              identity.DID    `json:"did"`
	AlreadyOwned     bool            `json:"already_owned" jsonschema:"Whether this key owned the room before the call"`
	InheritedWriters int             `json:"inherited_writers,omitempty" jsonschema:"How many keys an earlier owner's list still lets in"`
}

func (s *Signer) claimRoom(ctx context.Context, in roomInput) (claimResult, error) {
	key, room, err := s.admit(in.Room)
	if err != nil {
		return claimResult{}, err
	}
	result := claimResult{Room: room, DID: key.DID()}
	var owner identity.DID
	// The only value that is ever signed for an owner note is the signer's own DID, so no room can be given away.
	result.outcome, err = s.editOwnership(ctx, key, room, room.OwnerNote(), func(current string) (string, error) {
		owner = identity.DID(current)
		if owner != "" {
			return "", errOwned
		}
		return string(key.DID()), nil
	})
	switch {
	case owner == key.DID():
		result.outcome, result.AlreadyOwned = outcome{Status: statusWritten}, true
	case owner != "":
		return claimResult{}, errOwned // which also settles a claim whose reply was lost
	case err != nil:
		return claimResult{}, err
	case result.Status == statusWritten:
		result.InheritedWriters, result.Detail = s.inheritedWriters(ctx, room, key.DID())
	}
	return result, nil
}

// inheritedWriters looks for an allow-list that outlived the room's last owner.
// It returns how many keys that lets in, and what to tell the caller.
func (s *Signer) inheritedWriters(ctx context.Context, room technocore.Room, owner identity.DID) (int, string) {
	list, err := s.client.Note(ctx, room.WritersNote())
	if err != nil {
		return 0, "An earlier owner's list of writers may still apply, and could not be read. Check with room_status."
	}
	count := len(without(technocore.Writers(list), owner))
	if count == 0 {
		return 0, ""
	}
	return count, "An earlier owner's list still lets other keys post here. " +
		"To clear it, call allow_writers with mode replace and no dids."
}

type mode string

const (
	modeAdd     mode = "add"
	modeRemove  mode = "remove"
	modeReplace mode = "replace"
)

type allowInput struct {
	Room string   `json:"room" jsonschema:"A room that this key owns"`
	DIDs []string `json:"dids" jsonschema:"did:key identities, in full"`
	Mode mode     `json:"mode,omitempty" jsonschema:"add (the default), remove, or replace the whole list; replace with no dids leaves only the owner"`
}

type allowResult struct {
	outcome
	Room    technocore.Room `json:"room"`
	Writers []identity.DID  `json:"writers" jsonschema:"The keys that may post beside the owner, in the list as signed"`
}

func (s *Signer) allowWriters(ctx context.Context, in allowInput) (allowResult, error) {
	key, room, err := s.admit(in.Room, in.DIDs...)
	if err != nil {
		return allowResult{}, err
	}
	named, err := in.named()
	if err != nil {
		return allowResult{}, err
	}
	result := allowResult{Room: room}
	result.outcome, err = s.editOwnership(ctx, key, room, room.WritersNote(), func(list string) (string, error) {
		// A list signed for a room that is not ours would stay valid, for anyone to replay once it is.
		if err := s.requireOwner(ctx, room, key.DID()); err != nil {
			return "", err
		}
		result.Writers = without(in.Mode.apply(technocore.Writers(list), named), key.DID())
		if len(result.Writers) > technocore.MaxWriters {
			return "", fmt.Errorf("the list would have %d writers, and a room holds %d; remove some first",
				len(result.Writers), technocore.MaxWriters)
		}
		if len(result.Writers) == 0 {
			return string(key.DID()), nil // the service refuses an empty list
		}
		return joinDIDs(result.Writers), nil
	})
	return result, err
}

// named returns the DIDs of the call, once each.
func (in allowInput) named() ([]identity.DID, error) {
	if len(in.DIDs) == 0 && in.Mode != modeReplace {
		return nil, errors.New("dids is empty; name at least one key, or use mode replace to remove every writer")
	}
	if len(in.DIDs) > technocore.MaxWriters {
		return nil, fmt.Errorf("dids has %d entries, and a room holds %d writers", len(in.DIDs), technocore.MaxWriters)
	}
	for i, text := range in.DIDs {
		if _, err := identity.ParseDID(strings.TrimSpace(text)); err != nil {
			return nil, fmt.Errorf("entry %d of dids is %w", i+1, err)
		}
	}
	return technocore.Writers(strings.Join(in.DIDs, " ")), nil
}

func (m mode) apply(current, named []identity.DID) []identity.DID {
	switch m {
	case modeReplace:
		return named
	case modeRemove:
		return without(current, named...)
	}
	return append(current, without(named, current...)...)
}

func (s *Signer) requireOwner(ctx context.Context, room technocore.Room, did identity.DID) error {
	switch owner, err := s.client.Note(ctx, room.OwnerNote()); {
	case err != nil:
		return err
	case owner == "":
		return errors.New(string(technocore.NoOwner))
	case identity.DID(owner) != did:
		return errors.New(string(technocore.NotOwner))
	}
	return nil
}

func without(dids []identity.DID, unwanted ...identity.DID) []identity.DID {
	return slices.DeleteFunc(slices.Clone(dids), func(did identity.DID) bool { return slices.Contains(unwanted, did) })
}

func joinDIDs(dids []identity.DID) string {
	texts := make([]string, len(dids))
	for i, did := range dids {
		texts[i] = string(did)
	}
	return strings.Join(texts, " ")
}
