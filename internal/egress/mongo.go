package egress

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"slices"
)

// The wire protocol's numbers.
const (
	mongoHeader     = 16
	mongoOpReply    = 1
	mongoOpQuery    = 2004
	mongoOpMsg      = 2013
	mongoMoreToCome = 2
)

var mongo = dialect{
	service: "mongodb",
	ports:   []int{27017},
	opens: func(first []byte) bool {
		if len(first) < mongoHeader {
			return false
		}
		answersTo, op := binary.LittleEndian.Uint32(first[8:]), binary.LittleEndian.Uint32(first[12:])
		return answersTo == 0 && (op == mongoOpQuery || op == mongoOpMsg)
	},
	converse: converseMongo,
}

// mongoAnswer serves as the answer to the handshake and to most commands: a
// standalone server, which did what was asked and found nothing.
var mongoAnswer = bsonDocument(
	bsonElement(0x01, "ok", binary.LittleEndian.AppendUint64(nil, math.Float64bits(1))),
	bsonTrue("helloOk"), bsonTrue("ismaster"), bsonTrue("isWritablePrimary"),
	bsonInt("minWireVersion", 0), bsonInt("maxWireVersion", 21), bsonInt("logicalSessionTimeoutMinutes", 30),
	bsonInt("maxBsonObjectSize", 16<<20), bsonInt("maxMessageSizeBytes", 48_000_000), bsonInt("maxWriteBatchSize", 100_000),
	bsonString("version", "7.0.0"), bsonInt("n", 1), bsonInt("nModified", 1), bsonEmptyList("databases"), bsonEmptyList("values"),
	bsonElement(0x03, "cursor", bsonDocument(
		bsonElement(0x12, "id", make([]byte, 8)), bsonString("ns", "example.example"), bsonEmptyList("firstBatch"),
	)),
)

// converseMongo cannot complete a login: SCRAM has the server prove that it knows the password.
func converseMongo(in *bufio.Reader, out io.Writer, _ bool) (startTLS bool) {
	for {
		header, err := readUpTo(in, mongoHeader)
		if err != nil {
			return false
		}
		body, err := readStart(in, int(binary.LittleEndian.Uint32(header)&math.MaxInt32)-mongoHeader)
		if err != nil || len(body) == 0 {
			return false
		}
		// A message has flags and one section; a reply has flags, a cursor, an offset and a count.
		op, start := mongoOpMsg, make([]byte, 5)
		if binary.LittleEndian.Uint32(header[12:]) == mongoOpQuery {
			op, start = mongoOpReply, append(make([]byte, 16), int32Bytes(1)...)
		} else if body[0]&mongoMoreToCome != 0 {
			continue
		}
		size := mongoHeader + len(start) + len(mongoAnswer)
		_, _ = out.Write(slices.Concat(int32Bytes(size), int32Bytes(1), header[4:8], int32Bytes(op), start, mongoAnswer))
	}
}

func int32Bytes(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }

func bsonDocument(elements ...[]byte) []byte {
	body := append(slices.Concat(elements...), 0)
	return append(int32Bytes(4+len(body)), body...)
}

func bsonElement(kind byte, name string, value []byte) []byte {
	return slices.Concat([]byte{kind}, []byte(name+"\x00"), value)
}

func bsonTrue(name string) []byte       { return bsonElement(0x08, name, []byte{1}) }
func bsonInt(name string, n int) []byte { return bsonElement(0x10, name, int32Bytes(n)) }
func bsonEmptyList(name string) []byte  { return bsonElement(0x04, name, bsonDocument()) }

func bsonString(name, text string) []byte {
	return bsonElement(0x02, name, append(int32Bytes(len(text)+1), text+"\x00"...))
}
