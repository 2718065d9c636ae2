package network

import (
	"bufio"
	"encoding/binary"
	"net"

	"saydo/internal/limits"
)

// The size of a TLS record's header, and two of its types (RFC 8446, section 5.1).
const (
	recordHeaderSize = 5
	handshakeRecord  = 22
	// protectedRecord is application data. In TLS 1.3 it is also any other record that is encrypted.
	protectedRecord = 23
)

// An underlay is the connection beneath TLS. Package tls drops what it has read when a connection ends
// early, so the underlay gives it one record at a time, and keeps track of what has come to nothing yet.
type underlay struct {
	net.Conn
	in *bufio.Reader
	// seen holds the latest bytes, which are the only record of them if they cannot be decrypted.
	seen []byte
	// header is as much of the next record's as has come, and left is what remains of the present record.
	header []byte
	left   int
	// These say which types of record have begun since [underlay.explained].
	sawHandshake, sawProtected bool
	// ended says that the connection itself is over, and not just its TLS.
	ended bool
}

func (u *underlay) Read(p []byte) (int, error) {
	inHeader, most := u.left == 0, u.left
	if inHeader {
		most = recordHeaderSize - len(u.header)
	}
	n, err := u.in.Read(p[:min(len(p), most)])
	u.ended = err != nil && !isQuiet(err)
	if len(u.seen) < limits.ParsedBytes {
		u.seen = append(u.seen, p[:n]...)
	}
	if !inHeader {
		u.left -= n
		return n, err
	}
	u.header = append(u.header, p[:n]...)
	if len(u.header) == recordHeaderSize {
		u.sawHandshake = u.sawHandshake || u.header[0] == handshakeRecord
		u.sawProtected = u.sawProtected || u.header[0] == protectedRecord
		u.left, u.header = int(binary.BigEndian.Uint16(u.header[3:])), u.header[:0]
	}
	return n, err
}

// explained notes that the records so far came to something: a hello, a finished handshake, or plain text.
func (u *underlay) explained() { u.sawHandshake, u.sawProtected = false, false }

// hidesNothing reports, once TLS has ended, whether all that came since then was a change of cipher or an
// alert. If the connection outlives its TLS, package tls has made sure that any protected record was one.
func (u *underlay) hidesNothing() bool {
	isWhole := u.left == 0 && len(u.header) == 0
	return isWhole && !u.sawHandshake && (!u.sawProtected || !u.ended)
}

// goesOn waits to see whether a client that is done with TLS sends more on the connection.
func (u *underlay) goesOn() bool {
	_, err := u.in.Peek(1)
	return err == nil
}
