// Package standin is a technocore instance for tests. It verifies signatures, keeps the nonce and ownership rules, and
// lets a test break any exchange. It has only what the signer uses: POST for writes, and JSON for room reads.
//
// Call [Fenced] from TestMain, and [New] in each test.
package standin

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"saydo/identity"
	"saydo/internal/technocore"
)

// A Write is the body of a POST, with its path.
type Write struct {
	Path     string  `json:"-"`
	DID      string  `json:"did"`
	Sig      string  `json:"sig"`
	Nonce    string  `json:"nonce"`
	From     string  `json:"from"`
	Text     string  `json:"text"`
	Value    string  `json:"value"`
	If       *string `json:"if"`
	IfAbsent bool    `json:"if_absent"`
}

// A Fault stands between a request and the service. It may call serve any number of times, with any writer.
type Fault func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter))

// A Server is an empty instance on loopback.
type Server struct {
	URL string

	mu     sync.Mutex
	fault  Fault
	rooms  map[technocore.Room][]record
	notes  map[technocore.NoteName]string
	writes []Write
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	s := &Server{rooms: map[technocore.Room][]record{}, notes: map[technocore.NoteName]string{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Break passes every later request through fault. Nil removes the fault.
func (s *Server) Break(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Writes returns every POST that arrived, whatever became of it.
func (s *Server) Writes() []Write {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var write Write
	if r.Method == http.MethodPost {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 256<<10))
		if err != nil {
			refuse(http.StatusRequestEntityTooLarge, "body too large").send(w)
			return
		}
		if json.Unmarshal(body, &write) != nil {
			refuse(http.StatusBadRequest, "body must be a JSON object, with its nonce as a string").send(w)
			return
		}
		write.Path = r.URL.Path
	}
	s.mu.Lock()
	if r.Method == http.MethodPost {
		s.writes = append(s.writes, write)
	}
	fault := s.fault
	s.mu.Unlock()

	serve := func(w http.ResponseWriter) { s.route(r, write).ServeHTTP(w, r) }
	if fault == nil {
		serve(w)
		return
	}
	fault(w, r, serve)
}

func (s *Server) route(r *http.Request, write Write) http.Handler {
	note := func() technocore.NoteName {
		return technocore.NoteName{Namespace: r.PathValue("ns"), Key: r.PathValue("key")}
	}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func() reply{
		"GET /r/{room}":       func() reply { return s.readRoom(technocore.Room(r.PathValue("room")), r.URL.Query()) },
		"POST /r/{room}":      func() reply { return s.say(r.PathValue("room"), write) },
		"GET /kv/{ns}/{key}":  func() reply { return s.readNote(note()) },
		"POST /kv/{ns}/{key}": func() reply { return s.writeNote(note(), write) },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			s.mu.Lock()
			answer := handle()
			s.mu.Unlock()
			answer.send(w)
		})
	}
	return mux
}

// A reply is an answer to a request. A check that passes returns the zero value.
type reply struct {
	status int
	body   string
}

func (r reply) send(w http.ResponseWriter) {
	w.WriteHeader(r.status)
	_, _ = io.WriteString(w, r.body)
}

func refuse(status int, format string, args ...any) reply {
	return reply{status, fmt.Sprintf("%d %s\n", status, fmt.Sprintf(format, args...))}
}

func jsonReply(v any) reply {
	body, _ := json.Marshal(v)
	return reply{http.StatusOK, string(body)}
}

// verify builds the payload itself, so that it does not share a mistake with the client.
func verify(write Write, place, swept string) (technocore.Nonce, reply) {
	nonce, err := technocore.ParseNonce(write.Nonce)
	if err != nil {
		return 0, refuse(http.StatusBadRequest, "bad nonce")
	}
	did, err := identity.ParseDID(write.DID)
	if err != nil {
		return 0, refuse(http.StatusBadRequest, "bad did:key")
	}
	signature, err := base64.RawURLEncoding.Strict().DecodeString(write.Sig)
	if err != nil || len(write.Sig) != 86 {
		return 0, refuse(http.StatusBadRequest, "bad signature encoding")
	}
	if payload := place + "|" + write.Nonce + "|" + swept; !did.Verify([]byte(payload), signature) {
		return 0, refuse(http.StatusForbidden, "signature does not verify\n%s", payload)
	}
	return nonce, reply{}
}
