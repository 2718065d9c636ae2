package simulate

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/simulate/wire"
)

// The codes that follow the length of a first message.
const (
	pgVersion3   = 3 << 16
	pgSSLRequest = 1234<<16 | 5679
	pgGSSRequest = 1234<<16 | 5680
)

// postgres is the backend for PostgreSQL's protocol, version 3.
type postgres struct{}

func (postgres) Greeting() string { return "" }

func (postgres) Recognises(first []byte, _ bool) bool {
	if len(first) < 8 || binary.BigEndian.Uint32(first) > math.MaxUint16 {
		return false
	}
	code := binary.BigEndian.Uint32(first[4:])
	return code&^0xff == pgVersion3 || code == pgSSLRequest || code == pgGSSRequest
}

const pgTextType = 25

var (
	pgPlaceholder = regexp.MustCompile(`\$(\d{1,4})`)
	pgTags        = map[string]string{
		"BEGIN": "BEGIN", "START": "START TRANSACTION", "COMMIT": "COMMIT", "ROLLBACK": "ROLLBACK",
		"SET": "SET", "INSERT": "INSERT 0 1", "DELETE": "DELETE 1",
	}
	pgSettings = [][2]string{
		{"server_version", "16.0"}, {"server_encoding", "UTF8"}, {"client_encoding", "UTF8"}, {"DateStyle", "ISO, MDY"},
		{"TimeZone", "UTC"}, {"integer_datetimes", "on"}, {"standard_conforming_strings", "on"},
	}
	pgColumns = &pgproto3.RowDescription{Fields: []pgproto3.FieldDescription{
		{Name: []byte("result"), DataTypeOID: pgTextType, DataTypeSize: -1, TypeModifier: -1},
	}}
)

// Serve lets anyone in, and answers every query with one row of text.
func (postgres) Serve(c *Conn) (startTLS bool) {
	for {
		first, _, err := readPostgres(c.In)
		if err != nil || len(first) < 4 {
			return false
		}
		c.endMessage()
		switch binary.BigEndian.Uint32(first) {
		case pgSSLRequest:
			c.say("S")
			return true
		case pgGSSRequest:
			c.say("N")
		default:
			if settings := strings.TrimRight(validText(first[4:]), "\x00"); settings != "" {
				c.Record(evidence.Command{Settings: strings.Split(settings, "\x00")})
			}
			session := pgSession{Conn: c, client: pgproto3.NewBackend(c.In, c.Out), status: 'I'}
			session.serve()
			return false
		}
	}
}

// readPostgres reads a length, which counts itself, and the body.
func readPostgres(in *bufio.Reader) (body []byte, cut bool, err error) {
	length, err := wire.ReadUpTo(in, 4)
	if err != nil {
		return nil, false, err
	}
	return wire.ReadStart(in, int(binary.BigEndian.Uint32(length)&math.MaxInt32)-4)
}

// A pgSession is a connection after its login.
type pgSession struct {
	*Conn
	client *pgproto3.Backend
	// A portal is a statement with values for its parameters.
	statements, portals statementStore
	// status is 'T' in a transaction, and else 'I'. Drivers send COMMIT only if told that they are in one.
	status byte
}

func (s *pgSession) serve() {
	s.client.Send(&pgproto3.AuthenticationOk{})
	for _, setting := range pgSettings {
		s.client.Send(&pgproto3.ParameterStatus{Name: setting[0], Value: setting[1]})
	}
	s.client.Send(&pgproto3.BackendKeyData{ProcessID: 1, SecretKey: make([]byte, 4)})
	s.client.Send(&pgproto3.ReadyForQuery{TxStatus: s.status})
	for s.client.Flush() == nil {
		kind, _ := s.In.ReadByte() // After an error the next read fails too.
		body, cut, err := readPostgres(s.In)
		if err != nil {
			return
		}
		s.answer(kind, body, cut)
		s.endMessage()
		if kind == 'X' { // Terminate.
			return
		}
	}
}

func (s *pgSession) answer(kind byte, body []byte, cut bool) {
	first, rest, _ := bytes.Cut(body, []byte{0})
	second, _, _ := bytes.Cut(rest, []byte{0})
	switch kind {
	case 'Q': // A simple query.
		query := newStatement(evidence.Command{SQL: validText(first), Incomplete: cut})
		if query.returnsRows {
			s.client.Send(pgColumns)
		}
		s.execute(query)
		s.client.Send(&pgproto3.ReadyForQuery{TxStatus: s.status})
	case 'P': // Parse.
		parsed := newStatement(evidence.Command{SQL: validText(second), Prepared: true, Incomplete: cut})
		parsed.parameters = countPgParameters(parsed.SQL)
		s.statements.put(string(first), parsed)
		s.client.Send(&pgproto3.ParseComplete{})
	case 'B': // Bind.
		s.portals.put(string(first), s.statements.get(string(second)))
		s.client.Send(&pgproto3.BindComplete{})
	case 'D': // Describe.
		s.describe(first)
	case 'E': // Execute.
		s.execute(s.portals.get(string(first)))
	case 'C': // Close.
		store, name := s.storeOf(first)
		store.remove(name)
		s.client.Send(&pgproto3.CloseComplete{})
	case 'S': // Sync.
		s.client.Send(&pgproto3.ReadyForQuery{TxStatus: s.status})
	case 'H', 'X', 'p', 'd', 'c', 'f': // Flush, terminate, a password, and the data of a COPY.
	default:
		s.Record(evidence.Command{Incomplete: true})
	}
}

// storeOf reads a reference: 'S' or 'P', and the name of a statement or a portal.
func (s *pgSession) storeOf(reference []byte) (store *statementStore, name string) {
	if name, ok := bytes.CutPrefix(reference, []byte("S")); ok {
		return &s.statements, string(name)
	}
	return &s.portals, string(bytes.TrimPrefix(reference, []byte("P")))
}

func (s *pgSession) describe(reference []byte) {
	store, name := s.storeOf(reference)
	described := store.get(name)
	if store == &s.statements {
		types := slices.Repeat([]uint32{pgTextType}, described.parameters)
		s.client.Send(&pgproto3.ParameterDescription{ParameterOIDs: types})
	}
	if described.returnsRows {
		s.client.Send(pgColumns)
	} else {
		s.client.Send(&pgproto3.NoData{})
	}
}

func (s *pgSession) execute(st statement) {
	s.Record(st.Command)
	if st.begins {
		s.status = 'T'
	} else if st.ends {
		s.status = 'I'
	}
	tag, known := pgTags[st.verb]
	switch {
	case st.returnsRows && st.asksTypes:
		tag = "SELECT 0"
	case st.returnsRows:
		tag = "SELECT 1"
		value := "1"
		if st.asksVersion {
			value = "PostgreSQL 16.0"
		}
		s.client.Send(&pgproto3.DataRow{Values: [][]byte{[]byte(value)}})
	case !known:
		tag = "UPDATE 1"
	}
	s.client.Send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
}

func countPgParameters(sql string) (count int) {
	for _, placeholder := range pgPlaceholder.FindAllStringSubmatch(sql, -1) {
		number, _ := strconv.Atoi(placeholder[1]) // The pattern admits only digits.
		count = max(count, number)
	}
	return count
}
