package simulate

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"saydo/internal/evidence"
)

// A Backend speaks just enough of a protocol that its clients get to send their data.
// One value serves all connections, so what belongs to one of them lives in Serve.
type Backend interface {
	// Greeting returns what the backend says before the client does, or "" if the client speaks first.
	Greeting() string
	// Recognises reports whether a client's first bytes are in this protocol. It is asked on every port, so bytes
	// that other protocols could begin with should count only if onOwnPort is set.
	Recognises(first []byte, onOwnPort bool) bool
	// Serve answers, after any greeting, until the client ends or stops making sense. Or it answers until both have
	// agreed to start TLS, which it reports. It is then called again, with the decrypted connection.
	Serve(*Conn) (startTLS bool)
}

// A Dialect is a backend, and where clients look for it.
type Dialect struct {
	Backend
	Name evidence.Dialect
	// service is its name in SRV look-ups, which are answered with the first of its ports.
	service string
	ports   []int
	// tlsPort, if set, is the port on which the greeting waits for TLS.
	tlsPort int
}

// dialects lists every dialect. The first that recognises a client serves it.
var dialects = []*Dialect{
	{Backend: postgres{}, Name: evidence.PostgreSQL, service: "postgresql", ports: []int{5432}},
	{Backend: redis{}, Name: evidence.Redis, service: "redis", ports: []int{6379}},
	{Backend: smtp{}, Name: evidence.SMTP, service: "submission", ports: []int{587, 25, 465, 2525}, tlsPort: 465},
	{Backend: mysql{}, Name: evidence.MySQL, service: "mysql", ports: []int{3306}},
	{Backend: mongo{}, Name: evidence.MongoDB, service: "mongodb", ports: []int{27017}},
}

// What is said to a client whose protocol is not known.
const (
	// FallbackAnswer is for one that has sent something.
	FallbackAnswer = "OK\r\n"
	// FallbackGreeting is for one that waits in silence, as a mail client does on any port.
	FallbackGreeting = smtpGreeting
)

// Greeter returns the dialect whose backend speaks first on a port, or nil. secure says that TLS has begun.
func Greeter(port int, secure bool) *Dialect {
	return findDialect(func(d *Dialect) bool {
		return slices.Contains(d.ports, port) && d.Greeting() != "" && (secure || port != d.tlsPort)
	})
}

// Recognise returns the dialect of a client that spoke first, or nil. Unmistakable bytes outrank the port.
func Recognise(first []byte, port int) *Dialect {
	if d := findDialect(func(d *Dialect) bool { return d.Recognises(first, false) }); d != nil {
		return d
	}
	return findDialect(func(d *Dialect) bool { return slices.Contains(d.ports, port) && d.Recognises(first, true) })
}

// ServicePort returns the port of the dialect that an SRV look-up names, and whether there is one.
func ServicePort(service string) (port int, known bool) {
	if d := findDialect(func(d *Dialect) bool { return d.service == service }); d != nil {
		return d.ports[0], true
	}
	return 0, false
}

func findDialect(fits func(*Dialect) bool) *Dialect {
	if i := slices.IndexFunc(dialects, fits); i >= 0 {
		return dialects[i]
	}
	return nil
}

// A Conn is a backend's view of a connection.
type Conn struct {
	// In holds what the client sends. The bytes are recorded raw before the backend sees them.
	In *bufio.Reader
	// Out takes the answers. Writing to it does not fail, even after the client has gone.
	Out io.Writer
	// Secure says that TLS has begun.
	Secure bool
	// Record keeps a command that the client has asked to run.
	Record func(evidence.Command)
	// Parsed notes that all the bytes so far made sense. Backends call it through endMessage.
	Parsed func()
}

// endMessage must be called after each whole message. Bytes that no such call follows count as not understood.
func (c *Conn) endMessage() {
	if c.In.Buffered() == 0 {
		c.Parsed()
	}
}

func (c *Conn) say(text string) { _, _ = io.WriteString(c.Out, text) }

// validText returns bytes as text that JSON can hold.
func validText(data []byte) string { return strings.ToValidUTF8(string(data), "\uFFFD") }
