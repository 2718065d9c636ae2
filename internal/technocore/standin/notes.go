package standin

import (
	"cmp"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"saydo/identity"
	"saydo/internal/technocore"
)

// Note returns a note's value, or "".
func (s *Server) Note(name technocore.NoteName) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.notes[name]
}

// SetNote stores a note with none of the service's checks.
func (s *Server) SetNote(name technocore.NoteName, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes[name] = value
}

func (s *Server) readNote(name technocore.NoteName) reply {
	if s.notes[name] == "" {
		return refuse(http.StatusNotFound, "no note")
	}
	return reply{http.StatusOK, "!! UNTRUSTED CONTENT\n\n" + s.notes[name] + "\n"}
}

func (s *Server) writeNote(name technocore.NoteName, write Write) reply {
	value, err := technocore.Sweep(write.Value, technocore.MaxNote)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	var nonce technocore.Nonce
	var objection reply
	if write.DID != "" {
		nonce, objection = verify(write, name.Namespace+"|"+name.Key, value)
	}
	objection = cmp.Or(objection, s.mayWrite(name, write.DID, value))
	if objection.status != 0 {
		return objection
	}
	// The nonce is spent even if the condition then fails.
	if counter := technocore.Room(name.Key).CounterNote(); write.DID != "" {
		if last, err := technocore.ParseNonce(s.notes[counter]); err == nil && nonce <= last {
			return refuse(http.StatusForbidden, "nonce %s was already used here (last %s)",
				write.Nonce, s.notes[counter])
		}
		s.notes[counter] = write.Nonce
	}
	if current := s.notes[name]; write.IfAbsent && current != "" || write.If != nil && *write.If != current {
		return refuse(http.StatusConflict, "condition failed\ncurrent value follows (%d chars):\n%s",
			utf8.RuneCountInString(current), current)
	}
	s.notes[name] = value
	return jsonReply(struct {
		Namespace string    `json:"ns"`
		Key       string    `json:"key"`
		Bytes     int       `json:"bytes"`
		Time      time.Time `json:"ts"`
	}{name.Namespace, name.Key, len(value), time.Now().UTC()})
}

func (s *Server) mayWrite(name technocore.NoteName, signer, value string) reply {
	switch room := technocore.Room(name.Key); {
	case name == room.CounterNote():
		return refuse(http.StatusForbidden, "written by the server only")
	case name == room.OwnerNote():
		return s.maySetOwner(room, signer, value)
	case name == room.WritersNote():
		return s.maySetWriters(room, signer, value)
	case signer != "":
		return refuse(http.StatusBadRequest, "this namespace takes no signed notes")
	}
	return reply{}
}

func (s *Server) maySetOwner(room technocore.Room, signer, value string) reply {
	switch owner := s.notes[room.OwnerNote()]; {
	case !room.Is(technocore.Ownable):
		return refuse(http.StatusForbidden, "this room cannot be owned")
	case identity.DID(value).PublicKey() == nil:
		return refuse(http.StatusBadRequest, "an owner is a did:key")
	case owner != "" && signer != owner:
		return refuse(http.StatusForbidden, "this room is already owned")
	case owner == "" && signer != value:
		return refuse(http.StatusForbidden, "a claim is signed by the key that it names")
	case owner == "" && len(s.rooms[room]) > 0:
		return refuse(http.StatusForbidden, "this room already has messages")
	}
	return reply{}
}

func (s *Server) maySetWriters(room technocore.Room, signer, value string) reply {
	switch owner := s.notes[room.OwnerNote()]; {
	case owner == "":
		return refuse(http.StatusForbidden, "this room has no owner")
	case signer != owner:
		return refuse(http.StatusForbidden, "only the owner lists writers")
	}
	for token := range strings.FieldsSeq(value) {
		if identity.DID(token).PublicKey() == nil {
			return refuse(http.StatusBadRequest, "writers are did:keys")
		}
	}
	return reply{}
}
