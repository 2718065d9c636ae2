package egress

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"
)

// The codes that follow the length of a first message.
const (
	pgVersion3   = 3 << 16
	pgSSLRequest = 1234<<16 | 5679
	pgGSSRequest = 1234<<16 | 5680
)

var postgres = dialect{
	service: "postgresql",
	ports:   []int{5432},
	opens: func(first []byte) bool {
		if len(first) < 8 || binary.BigEndian.Uint32(first) > math.MaxUint16 {
			return false
		}
		code := binary.BigEndian.Uint32(first[4:])
		return code&^0xff == pgVersion3 || code == pgSSLRequest || code == pgGSSRequest
	},
	converse: conversePostgres,
}

var (
	returnsRows   = regexp.MustCompile(`(?i)^[\s(]*(select|show|with|explain|values|table|describe)\b|\breturning\b`)
	pgPlaceholder = regexp.MustCompile(`\$(\d{1,4})`)
)

// A pgStatement is all that the answers to a statement depend on.
type pgStatement struct {
	rows       bool
	parameters int
}

// conversePostgres lets anyone in, and answers every query with one row of text.
func conversePostgres(in *bufio.Reader, out io.Writer, _ bool) (startTLS bool) {
	for {
		first, err := readPostgres(in)
		if err != nil || len(first) < 4 {
			return false
		}
		switch binary.BigEndian.Uint32(first) {
		case pgSSLRequest:
			_, _ = out.Write([]byte("S"))
			return true
		case pgGSSRequest:
			_, _ = out.Write([]byte("N"))
		default:
			servePostgres(in, pgproto3.NewBackend(in, out))
			return false
		}
	}
}

// readPostgres reads a length, which counts itself, and the body.
func readPostgres(in *bufio.Reader) ([]byte, error) {
	length, err := readUpTo(in, 4)
	if err != nil {
		return nil, err
	}
	return readStart(in, int(binary.BigEndian.Uint32(length)&math.MaxInt32)-4)
}

func servePostgres(in *bufio.Reader, client *pgproto3.Backend) {
	const textType = 25
	ready := &pgproto3.ReadyForQuery{TxStatus: 'I'}
	columns := &pgproto3.RowDescription{Fields: []pgproto3.FieldDescription{{Name: []byte("result"), DataTypeOID: textType, DataTypeSize: -1, TypeModifier: -1}}}
	execute := func(statement pgStatement) {
		tag := "UPDATE 1"
		if statement.rows {
			tag = "SELECT 1"
			client.Send(&pgproto3.DataRow{Values: [][]byte{[]byte("1")}})
		}
		client.Send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	}

	client.Send(&pgproto3.AuthenticationOk{})
	for _, p := range [][2]string{
		{"server_version", "16.0"}, {"server_encoding", "UTF8"}, {"client_encoding", "UTF8"}, {"DateStyle", "ISO, MDY"},
		{"TimeZone", "UTC"}, {"integer_datetimes", "on"}, {"standard_conforming_strings", "on"},
	} {
		client.Send(&pgproto3.ParameterStatus{Name: p[0], Value: p[1]})
	}
	client.Send(&pgproto3.BackendKeyData{ProcessID: 1, SecretKey: make([]byte, 4)})
	client.Send(ready)

	// Statements are filed by a hash of their name, which bounds the memory.
	var statements [256]pgStatement
	named := func(name []byte) *pgStatement { return &statements[byte(crc32.ChecksumIEEE(name))] }
	var bound pgStatement
	for client.Flush() == nil {
		kind, _ := in.ReadByte() // An error comes again.
		body, err := readPostgres(in)
		if err != nil {
			return
		}
		first, rest, _ := bytes.Cut(body, []byte{0})
		second, _, _ := bytes.Cut(rest, []byte{0})
		switch kind {
		case 'Q':
			statement := parsePostgres(first)
			if statement.rows {
				client.Send(columns)
			}
			execute(statement)
			client.Send(ready)
		case 'P':
			*named(first) = parsePostgres(second)
			client.Send(&pgproto3.ParseComplete{})
		case 'B':
			bound = *named(second)
			client.Send(&pgproto3.BindComplete{})
		case 'D':
			statement := bound
			if name, ok := bytes.CutPrefix(first, []byte("S")); ok {
				statement = *named(name)
				client.Send(&pgproto3.ParameterDescription{ParameterOIDs: slices.Repeat([]uint32{textType}, statement.parameters)})
			}
			if statement.rows {
				client.Send(columns)
			} else {
				client.Send(&pgproto3.NoData{})
			}
		case 'E':
			execute(bound)
		case 'C':
			client.Send(&pgproto3.CloseComplete{})
		case 'S':
			client.Send(ready)
		case 'X':
			return
		}
	}
}

func parsePostgres(sql []byte) pgStatement {
	statement := pgStatement{rows: returnsRows.Match(sql)}
	for _, placeholder := range pgPlaceholder.FindAllSubmatch(sql, -1) {
		number, _ := strconv.Atoi(string(placeholder[1])) // The pattern saw to that.
		statement.parameters = max(statement.parameters, number)
	}
	return statement
}
