package technocore

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"saydo/identity"
)

// A NoteName says where a note is kept.
type NoteName struct{ Namespace, Key string }

// Path returns the note's address on an instance.
func (n NoteName) Path() string { return "/kv/" + n.Namespace + "/" + n.Key }

// OwnerNote holds the DID of the room's owner.
func (r Room) OwnerNote() NoteName { return NoteName{"room-owners", string(r)} }

// WritersNote holds the DIDs that may post beside the owner.
func (r Room) WritersNote() NoteName { return NoteName{"room-allow", string(r)} }

// CounterNote holds the last nonce that anyone spent on the room's other two notes.
func (r Room) CounterNote() NoteName { return NoteName{"room-nonce", string(r)} }

// MaxWriters is how many DIDs of 56 characters fit in a note, with spaces between.
const MaxWriters = (MaxNote + 1) / 57

// Writers returns the DIDs in an allow-list, once each. Like the service, it ignores anything else.
func Writers(list string) []identity.DID {
	writers := []identity.DID{}
	for token := range strings.FieldsSeq(list) {
		if did, err := identity.ParseDID(token); err == nil && !slices.Contains(writers, did) {
			writers = append(writers, did)
		}
	}
	return writers
}

// Fingerprint returns the 16 hex digits under which a DID's note is filed.
func Fingerprint(did identity.DID) string {
	sum := sha256.Sum256([]byte(did))
	return hex.EncodeToString(sum[:8])
}

// IdentityNote returns where, by convention, a DID describes itself. Anyone can overwrite that note.
func IdentityNote(did identity.DID) NoteName {
	fingerprint := Fingerprint(did)
	return NoteName{"did-" + fingerprint[:2], fingerprint[2:]}
}

// LegacyIdentityNote returns where readers look when there is no [IdentityNote].
func LegacyIdentityNote(did identity.DID) NoteName { return NoteName{"did", Fingerprint(did)} }
