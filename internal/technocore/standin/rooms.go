package standin

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"saydo/internal/technocore"
)

type record struct {
	Seq   int       `json:"seq"`
	Time  time.Time `json:"ts"`
	From  string    `json:"from"`
	Text  string    `json:"text"`
	Nonce *uint64   `json:"nonce,omitempty"`
}

type view struct {
	Room     technocore.Room `json:"room"`
	Count    int             `json:"count"`
	FirstSeq *int            `json:"first_seq"`
	LastSeq  int             `json:"last_seq"`
	Messages []record        `json:"messages"`
	Posted   *record         `json:"posted,omitempty"`
}

// Texts returns the text of each message in a room.
func (s *Server) Texts(room technocore.Room) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var texts []string
	for _, message := range s.rooms[room] {
		texts = append(texts, message.Text)
	}
	return texts
}

// Chatter adds unsigned messages from a stranger.
func (s *Server) Chatter(room technocore.Room, texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range texts {
		s.add(room, record{From: "stranger", Text: text})
	}
}

func (s *Server) add(room technocore.Room, message record) record {
	message.Seq, message.Time = len(s.rooms[room])+1, time.Now().UTC()
	s.rooms[room] = append(s.rooms[room], message)
	return message
}

func (s *Server) view(room technocore.Room, since, limit int) view {
	all := s.rooms[room]
	shown := append([]record{}, all[min(len(all), max(since, len(all)-limit)):]...)
	v := view{Room: room, Count: len(shown), LastSeq: max(since, len(all)), Messages: shown}
	if len(shown) > 0 {
		v.FirstSeq = &shown[0].Seq
	}
	return v
}

func (s *Server) readRoom(room technocore.Room, query url.Values) reply {
	since, _ := strconv.Atoi(query.Get("since"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	return jsonReply(s.view(room, since, min(cmp.Or(limit, 50), technocore.MaxView)))
}

func (s *Server) say(name string, write Write) reply {
	room, err := technocore.ParseRoom(name)
	if err != nil {
		return refuse(http.StatusBadRequest, "bad name")
	}
	text, err := technocore.Sweep(write.Text, technocore.MaxMessage)
	if err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	message := record{From: cmp.Or(write.DID, write.From), Text: text}
	if write.DID != "" {
		nonce, objection := verify(write, name, text)
		if objection.status != 0 {
			return objection
		}
		message.Nonce = new(uint64(nonce))
	}
	if objection := cmp.Or(s.mayPost(room, write), s.isFresh(room, message)); objection.status != 0 {
		return objection
	}
	posted := s.add(room, message)
	v := s.view(room, 0, 20)
	v.Posted = &posted
	return jsonReply(v)
}

func (s *Server) mayPost(room technocore.Room, write Write) reply {
	owner := s.notes[room.OwnerNote()]
	switch {
	case room == "events":
		return refuse(http.StatusForbidden, "written by the server only")
	case write.DID == "" && (owner != "" || room.Is(technocore.Mailbox)):
		return refuse(http.StatusForbidden, "this room needs a signature")
	case write.DID == "" && write.From == "":
		return refuse(http.StatusBadRequest, "bad name")
	case owner != "" && write.DID != owner && !slices.Contains(strings.Fields(s.notes[room.WritersNote()]), write.DID):
		return refuse(http.StatusForbidden, "this key is not listed")
	}
	return reply{}
}

func (s *Server) isFresh(room technocore.Room, message record) reply {
	if message.Nonce == nil {
		return reply{}
	}
	for _, earlier := range slices.Backward(s.rooms[room]) {
		if earlier.From == message.From && *earlier.Nonce >= *message.Nonce {
			return refuse(http.StatusBadRequest, "nonce %d is not greater than %d", *message.Nonce, *earlier.Nonce)
		}
	}
	return reply{}
}
