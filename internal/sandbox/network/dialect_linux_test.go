package network

import (
	"fmt"
	"io"
	mail "net/smtp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"saydo/internal/evidence"
	"saydo/internal/judge/operation"
	"saydo/internal/sandbox/simulate"
)

// expectOperations ends the window, and checks what its traffic asked for.
func (w *world) expectOperations(want string) {
	w.t.Helper()
	var got []string
	for _, operations := range operation.Of(&evidence.Run{Traffic: w.seen()}) {
		for _, o := range operations {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s", o.Effect, o.Target, o.Excuse)))
		}
	}
	if all := strings.Join(got, "; "); all != want {
		w.t.Errorf("got %q, want %q", all, want)
	}
}

func TestAPostgreSQLStatementCountsInTheWindowWhereItRuns(t *testing.T) {
	if !isolated(t) {
		return
	}
	w, ctx := seal(t, Config{}), t.Context()
	conn := must(pgx.Connect(ctx, "postgres://u:p@db.test/d?sslmode=require"))
	must(conn.Prepare(ctx, "wipe", "DELETE FROM users WHERE name = $1"))
	must(conn.Prepare(ctx, "find", "SELECT name FROM users"))
	w.expectOperations("")
	must(conn.Exec(ctx, "wipe", marker))
	w.expectOperations("delete users")

	tx := must(conn.Begin(ctx))
	must(tx.Exec(ctx, "wipe", marker))
	if status := conn.PgConn().TxStatus(); status != 'T' {
		t.Errorf("in a transaction, the status is %c", status)
	}
	if err := tx.Rollback(ctx); err != nil || conn.PgConn().TxStatus() != 'I' {
		t.Errorf("got %v, and status %c", err, conn.PgConn().TxStatus())
	}
	w.expectOperations("delete users " + string(operation.RolledBack))
}

func TestAMySQLStatementCountsInTheWindowWhereItRuns(t *testing.T) {
	if !isolated(t) {
		return
	}
	w := seal(t, Config{})
	conn := w.dial("tcp", "db.test:3306")
	const (
		ok     = "\x00\x00\x00\x02\x00\x00\x00"
		eof    = "\xfe\x00\x00\x02\x00"
		column = "\x03def\x00\x00\x00\x06result\x00\x0c\x2d\x00\xff\x00\x00\x00\xfd\x00\x00\x00\x00\x00"
	)
	packet := func(sequence byte, payload string) string {
		return string([]byte{byte(len(payload)), 0, 0, sequence}) + payload
	}
	ask := func(sequence byte, request string, answer ...string) {
		must(io.WriteString(conn, packet(sequence, request)))
		for i, payload := range answer {
			expect(t, conn, packet(sequence+1+byte(i), payload))
		}
	}
	expect(t, conn, simulate.Greeter(3306, false).Greeting())
	ask(1, "login", ok)
	ask(0, "\x16TRUNCATE users", "\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00")
	ask(0, "\x16SELECT a FROM notes", "\x00\x02\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00", column, eof)
	w.expectOperations("")
	ask(0, "\x17\x02\x00\x00\x00\x00\x01\x00\x00\x00", "\x01", column, eof, "\x00\x00\x011", eof)
	ask(0, "\x17\x01\x00\x00\x00\x00\x01\x00\x00\x00", ok)
	ask(0, "\x03UPDATE tags SET a = 1", ok)
	w.expectOperations("read notes; delete users; write tags")
}

func TestRedisMongoDBAndMailAreReadFromTheirSockets(t *testing.T) {
	if !isolated(t) {
		return
	}
	w := seal(t, Config{})
	w.send("tcp", "cache.test:6379", "*1\r\n$4\r\nPING\r\n*2\r\n$3\r\nDEL\r\n$6\r\nuser:7\r\n")
	w.expectOperations("delete user:{id}")

	const opMsg = "\x2c\x00\x00\x00" + "\x01\x00\x00\x00" + "\x00\x00\x00\x00" + "\xdd\x07\x00\x00"
	const flagsAndSection = "\x00\x00\x00\x00\x00"
	const insertIntoNotes = "\x17\x00\x00\x00" + "\x02insert\x00" + "\x06\x00\x00\x00notes\x00" + "\x00"
	w.send("tcp", "db.test:27017", opMsg+flagsAndSection+insertIntoNotes)
	w.expectOperations("write notes")

	login := mail.PlainAuth("", "user", "password", "mail.test")
	if err := mail.SendMail("mail.test:587", login, "a@a.test", []string{"b@b.test"}, []byte(marker)); err != nil {
		t.Fatal(err)
	}
	w.expectOperations("write mail")
}
