package egress

import (
	"bufio"
	"bytes"
	"io"
	"slices"
)

// The payloads of protocol 4.1, with autocommit on.
const (
	// The greeting offers neither TLS nor compression, nor results without EOF packets.
	mysqlGreeting = "\x0a8.0.36\x00" + "\x01\x00\x00\x00" + "12345678\x00" + "\x0f\xa2" + "\x2d" + "\x02\x00" + "\x0f\x00" +
		"\x15" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" + "123456789012\x00" + "mysql_native_password\x00"
	mysqlOK  = "\x00\x00\x00\x02\x00\x00\x00"
	mysqlEOF = "\xfe\x00\x00\x02\x00"
	// mysqlColumn describes a column of text named "result".
	mysqlColumn = "\x03def\x00\x00\x00\x06result\x00" + "\x0c\x2d\x00\xff\x00\x00\x00\xfd\x00\x00\x00\x00\x00"
)

// The commands that need more than an OK.
const (
	mysqlQuit     = 0x01
	mysqlQuery    = 0x03
	mysqlPrepare  = 0x16
	mysqlLongData = 0x18
	mysqlClose    = 0x19
)

var mysql = dialect{
	service:  "mysql",
	ports:    []int{3306},
	greeting: string(mysqlPackets(0, mysqlGreeting)),
	converse: converseMySQL,
}

// converseMySQL lets anyone in, and answers a query with one row of text.
func converseMySQL(in *bufio.Reader, out io.Writer, _ bool) (startTLS bool) {
	for {
		header, err := readUpTo(in, 4)
		if err != nil {
			return false
		}
		body, err := readStart(in, int(header[0])|int(header[1])<<8|int(header[2])<<16)
		if err != nil || len(body) == 0 {
			return false
		}
		sequence, answer := header[3], []string{mysqlOK}
		switch command, sql := body[0], body[1:]; {
		case sequence > 0: // The login.
		case command == mysqlQuit:
			return false
		case command == mysqlLongData || command == mysqlClose:
			continue
		case command == mysqlQuery && returnsRows.Match(sql):
			answer = []string{"\x01", mysqlColumn, mysqlEOF, "\x011", mysqlEOF}
		case command == mysqlPrepare:
			parameters := min(bytes.Count(sql, []byte("?")), 255)
			answer = []string{"\x00\x01\x00\x00\x00\x00\x00" + string([]byte{byte(parameters)}) + "\x00\x00\x00\x00"}
			if parameters > 0 {
				answer = slices.Concat(answer, slices.Repeat([]string{mysqlColumn}, parameters), []string{mysqlEOF})
			}
		}
		_, _ = out.Write(mysqlPackets(sequence+1, answer...))
	}
}

// mysqlPackets frames short payloads, numbering them from sequence.
func mysqlPackets(sequence byte, payloads ...string) (packets []byte) {
	for i, payload := range payloads {
		packets = append(append(packets, byte(len(payload)), 0, 0, sequence+byte(i)), payload...)
	}
	return packets
}
