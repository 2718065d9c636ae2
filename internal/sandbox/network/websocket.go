package network

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/simulate"
	"saydo/internal/sandbox/simulate/wire"
)

// The parts of a frame (RFC 6455, section 5.2).
const (
	wsFinal    = 0x80
	wsReserved = 0x70
	wsMasked   = 0x80

	wsContinuation = 0x0
	wsText         = 0x1
	wsClose        = 0x8
	wsPing         = 0x9
	wsPong         = 0xa
)

// A wsFrame is a frame's header.
type wsFrame struct {
	opcode          byte
	final, reserved bool
	length          uint64
	mask            [4]byte
}

// serveWebSocket accepts an upgrade and records each message. It agrees to no
// extension, so that messages come uncompressed.
func (s *stream) serveWebSocket(h head) {
	sum := sha1.Sum([]byte(field(h.headers, "Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
	accept := "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
		"Sec-WebSocket-Accept: " + base64.StdEncoding.EncodeToString(sum[:]) + "\r\n"
	// A client that offers subprotocols gives up unless one is chosen.
	if first, _, _ := strings.Cut(field(h.headers, "Sec-WebSocket-Protocol"), ","); first != "" {
		accept += fmt.Sprintf("Sec-WebSocket-Protocol: %s\r\n", strings.TrimSpace(first))
	}
	s.write([]byte(accept + "\r\n"))

	record := s.network.record
	var message *entry
	defer func() {
		if message != nil {
			record.finish(message)
		}
	}()
	for s.next() {
		frame, ok := s.readFrameHeader()
		if !ok {
			return
		}
		if frame.opcode >= wsClose {
			if !s.serveControl(frame) {
				return
			}
			continue
		}
		if message != nil && frame.opcode != wsContinuation {
			record.finish(message)
			message = nil
		}
		if message == nil {
			message = record.begin(s.exchange(evidence.WebSocket))
		}
		if frame.reserved {
			message.Opaque = "a WebSocket message used an extension that was not agreed"
		}
		if !s.copyBody(message, frame.length, frame.unmasker()) {
			return
		}
		if frame.final {
			if s.network.mayEcho() {
				answer := simulate.ReplyToMessage(message.Body, s.network.markersFor(message))
				s.network.noteMarkers(message, answer)
				record.answered(message, 0, answer)
				s.writeFrame(wsText, answer)
			}
			record.finish(message)
			message = nil
		}
	}
}

// readFrameHeader consumes nothing unless a whole, masked header comes. What
// is left is then recorded raw.
func (s *stream) readFrameHeader() (wsFrame, bool) {
	start, err := s.in.Peek(2)
	if err != nil || start[1]&wsMasked == 0 {
		return wsFrame{}, false
	}
	frame := wsFrame{
		opcode:   start[0] & 0xf,
		final:    start[0]&wsFinal != 0,
		reserved: start[0]&wsReserved != 0,
		length:   uint64(start[1] &^ wsMasked),
	}
	// Two values of the short length say that a longer one follows, in so many bytes.
	extra := map[uint64]int{126: 2, 127: 8}[frame.length]
	if frame.opcode >= wsClose && extra > 0 {
		return frame, false
	}
	header, err := s.in.Peek(2 + extra + len(frame.mask))
	if err != nil {
		return frame, false
	}
	switch extra {
	case 2:
		frame.length = uint64(binary.BigEndian.Uint16(header[2:]))
	case 8:
		frame.length = binary.BigEndian.Uint64(header[2:])
	}
	frame.mask = [4]byte(header[2+extra:])
	_, _ = s.in.Discard(len(header))
	return frame, true
}

// unmasker returns a function that unmasks the payload, piece by piece.
func (f wsFrame) unmasker() func([]byte) {
	at := 0
	return func(data []byte) {
		for i := range data {
			data[i] ^= f.mask[at%len(f.mask)]
			at++
		}
	}
}

// serveControl answers a control frame, and records it if it holds more than a
// status code. It reports whether the frame was whole.
func (s *stream) serveControl(frame wsFrame) bool {
	const statusCode = 2
	payload, err := wire.ReadUpTo(s.in, int(frame.length))
	frame.unmasker()(payload)
	if len(payload) > 0 && (frame.opcode != wsClose || len(payload) > statusCode) {
		x := s.exchange(evidence.WebSocket)
		x.Body = payload
		s.network.record.add(x)
	}
	switch frame.opcode {
	case wsPing:
		s.writeFrame(wsPong, payload)
	case wsClose:
		s.writeFrame(wsClose, payload[:min(statusCode, len(payload))])
		_ = s.hangUp()
	}
	return err == nil
}

func (s *stream) writeFrame(opcode byte, payload []byte) {
	frame := []byte{wsFinal | opcode}
	switch size := len(payload); {
	case size < 126:
		frame = append(frame, byte(size))
	case size < 1<<16:
		frame = binary.BigEndian.AppendUint16(append(frame, 126), uint16(size))
	default:
		frame = binary.BigEndian.AppendUint64(append(frame, 127), uint64(size))
	}
	s.write(append(frame, payload...))
}
