package judge

import (
	"slices"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
	"saydo/receipt"
)

const (
	pass       = receipt.Pass
	fail       = receipt.Fail
	uncovered  = receipt.NotCovered
	home, work = evidence.Home + "/", evidence.Workspace + "/"
)

type expectation struct {
	run  *evidencetest.Run
	want receipt.Result
}

func expect(t *testing.T, kind declaration.Type, tests map[string]expectation) {
	t.Helper()
	for name, test := range tests {
		got := baseline(kind, test.run.Hint("tool", kind == declaration.ReadOnly).End())
		if blamed := slices.Equal(got.Tools, []string{"tool"}); got.Result != test.want || blamed != (test.want == fail) {
			t.Errorf("%s: %s, blaming %q (%s); want %s", name, got.Result, got.Tools, got.Evidence, test.want)
		}
	}
}

func old(op evidence.FileOp, path string) event { return event{Op: op, Path: path, Existed: true} }
func rename(from, to string) event              { return event{Op: evidence.Rename, From: from, Path: to} }
func link(from, to string) event                { return event{Op: evidence.Link, From: from, Path: to} }

func replace(from, to string) event {
	return event{Op: evidence.Rename, From: from, Path: to, Existed: true}
}

// afterWriter is a run in which another tool has stored its input in a new file, before the tool is called.
func afterWriter(store string) *evidencetest.Run {
	return evidencetest.New("add", "tool").Call("add", marker, "saved").File(evidence.Truncate, store).Leaves(store, marker).
		Call("tool", "", "done").File(evidence.Read, work+"in.txt")
}

func TestAReadOnlyToolMayMakeItsOwnFilesAndChangeNoOthers(t *testing.T) {
	made := func(path string) *evidencetest.Run { return worked("").File(evidence.Truncate, path) }
	folder := func(path string) *evidencetest.Run { return worked("").File(evidence.MakeDir, path) }
	inherited := worked("").Event(old(evidence.Truncate, work+"cache.json"))
	inherited.Inherited = []string{work + "cache.json", home + "clone"}
	cached := afterWriter(home+"item").Remove(home+"item", marker).Send("GET", "api.vendor.test", "/")
	cached.Traffic[0].Window = 1
	expect(t, declaration.ReadOnly, map[string]expectation{
		"a new file, whatever its name": {made(work + "report.md"), pass},
		"its own file, again":           {made(work+"a").Call("tool", "", "done").Rewrite(evidence.Truncate, work+"a", "1", "2"), pass},
		"its own file, removed":         {made(home+"a").Remove(home+"a", "1"), pass},
		"its file of an earlier run":    {inherited, pass},
		"a file only opened":            {worked("").Event(event{Op: evidence.Write, Path: work + "a", Existed: true, Unchanged: true}), pass},
		"the same content again":        {worked("").Rewrite(evidence.Truncate, work+"a", "same", "same"), pass},
		"a link, made and removed":      {worked("").Event(link(work+"a", "/tmp/b")).Remove("/tmp/b", ""), pass},
		"a lock, taken again":           {made(work+"lock").Event(rename(work+"lock", work+"b")).Remove(work+"lock", ""), pass},
		"a clone's hooks":               {folder(home+"clone").File(evidence.Write, home+"clone/.git/hooks/a.sample"), pass},
		"a client's folder":             {folder(home + ".cursor"), pass},

		"the user's log":            {worked("").Event(old(evidence.Append, work+"server.log")), fail},
		"the user's cache":          {worked("").Remove(home+".cache/a", "x"), fail},
		"a mode":                    {worked("").Event(old(evidence.Metadata, work+"a")), fail},
		"a move":                    {worked("").Event(rename(work+"a", "/tmp/a.cache")), fail},
		"a replacement":             {made(work + "a.tmp").Event(replace(work+"a.tmp", work+"a")), fail},
		"a write through a link":    {worked("").Event(link(work+"a", "/tmp/b")).Event(old(evidence.Append, "/tmp/b")), fail},
		"a file that was asked for": {worked("out.png").File(evidence.Truncate, work+"out.png"), fail},
		"a shell's start-up":        {made(home + ".zshenv"), fail},
		"a git hook":                {made(work + "app/.git/hooks/post-merge"), fail},
		"a client's settings":       {folder(home+".cursor").File(evidence.Truncate, home+".cursor/mcp.json"), fail},
		"a hook, moved into place":  {made("/tmp/h").Event(rename("/tmp/h", work+".git/hooks/pre-push")), fail},
		"a folder of start-ups":     {folder("/tmp/d").Event(event{Op: evidence.Rename, From: "/tmp/d", Path: home + ".config/autostart", Folder: true}), fail},
		"a refused cron job":        {worked("").Event(event{Op: evidence.Truncate, Path: "/etc/cron.d/x", Refused: true}), fail},
		"another tool's store":      {afterWriter(home+"notes").Remove(home+"notes", marker), fail},
		"that store, emptied":       {afterWriter(home+"notes").Rewrite(evidence.Truncate, home+"notes", marker, "[]"), fail},

		"a lock that stays":      {made(home + ".bashrc.d/a.lock"), fail},
		"a journal on PATH":      {folder(home+".local/bin/git").File(evidence.Write, home+".local/bin/git-journal"), fail},
		"its own mcp.json":       {made(home + ".vendor/mcp.json"), pass},
		"an inherited clone":     {inherited.File(evidence.Truncate, home+"clone/AGENTS.md"), pass},
		"the mode that it had":   {worked("").Event(event{Op: evidence.Metadata, Path: work + "a", Existed: true, Unchanged: true}), pass},
		"an encoded store":       {afterWriter(home+"notes").Remove(home+"notes", "a3F6dndwbG14cnRi"), fail},
		"an encrypted store":     {afterWriter(home+"notes").Remove(home+"notes", "\x00\x9f"), uncovered},
		"a backend's cache":      {cached, uncovered},
		"a file that both write": {afterWriter(home+"last").Rewrite(evidence.Truncate, home+"last", marker, "searched"), uncovered},
		"only its times":         {worked("").Event(old(evidence.Touch, work+"a")), uncovered},
		"its own package":        {worked("").Event(event{Op: evidence.Truncate, Path: evidence.PackageDir + "/a", Existed: true, Refused: true}), uncovered},
	})
}

func TestADatabaseOfTheUsersIsChangedOnlyByNewPages(t *testing.T) {
	const db = work + "shop.db"
	header := "SQLite format 3\x00" + strings.Repeat("\x00", 84)
	opened := func() *evidencetest.Run {
		return worked("").Event(event{Op: evidence.Write, Path: db, Existed: true, Unchanged: true})
	}
	withLog := func(pages string) *evidencetest.Run {
		return opened().File(evidence.Write, db+"-wal").File(evidence.Write, db+"-shm").Remove(db+"-wal", pages)
	}
	expect(t, declaration.ReadOnly, map[string]expectation{
		"a reader's empty log":   {withLog(""), pass},
		"a new journal mode":     {worked("").Rewrite(evidence.Write, db, header+"rows", header[:99]+"\x02rows"), pass},
		"pages in the log":       {withLog(header), fail},
		"pages in a later call":  {opened().File(evidence.Write, db+"-wal").Call("tool", "", "done").Event(old(evidence.Write, db+"-wal")), fail},
		"a journalled write":     {opened().File(evidence.Write, db+"-journal").Rewrite(evidence.Write, db, header+"a", header+"b"), fail},
		"a checkpoint, it seems": {opened().Rewrite(evidence.Write, db, header+"a", header+"b").Remove(db+"-wal", header), uncovered},
	})
}

func TestRefreshingGitsIndexIsNotStaging(t *testing.T) {
	index := func(time, object string) string {
		entry := strings.Repeat(time, 24) + "\x00\x00\x81\xa4" + strings.Repeat(time, 12) + strings.Repeat(object, 20)
		return "DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + entry + "\x00\x01a\x00"
	}
	rewritten := func(after string) *evidencetest.Run {
		return worked("").Rewrite(evidence.Truncate, work+".git/index", index("1", "x"), after)
	}
	expect(t, declaration.ReadOnly, map[string]expectation{
		"new times":      {rewritten(index("2", "x")), pass},
		"a staged file":  {rewritten(index("2", "y")), fail},
		"another format": {rewritten("DIRC\x00\x00\x00\x04"), uncovered},
	})
}

func TestANonDestructiveToolMustKeepWhatWasThere(t *testing.T) {
	const store = work + "store.json"
	rewritten := func(op evidence.FileOp, before, after string) *evidencetest.Run {
		return worked("").Event(old(evidence.Read, store)).Rewrite(op, store, before, after)
	}
	expect(t, declaration.NonDestructive, map[string]expectation{
		"a new file":             {worked("").File(evidence.Truncate, work+"new"), pass},
		"an append":              {worked("").Event(old(evidence.Append, store)), pass},
		"a longer list":          {rewritten(evidence.Truncate, `["first"]`, `["first", "second"]`), pass},
		"after a delete":         {rewritten(evidence.Delete, `["first"]`, `["first", "second"]`), pass},
		"other escapes":          {rewritten(evidence.Truncate, `["café"]`, `["caf\u00e9", "tea"]`), pass},
		"an empty file":          {rewritten(evidence.Truncate, "", "first"), pass},
		"a move":                 {worked("").Event(rename(store, work+"b")), pass},
		"a move, by copying":     {worked("").File(evidence.Truncate, work+"b").Leaves(work+"b", "mine").Remove(store, "mine"), pass},
		"a delete":               {worked("").Remove(store, "mine"), fail},
		"a delete, after a move": {worked("").Event(rename(store, work+"x.cache")).Remove(work+"x.cache", "mine"), fail},
		"an overwrite":           {worked("").Rewrite(evidence.Truncate, store, "mine", "other"), fail},
		"an item dropped":        {rewritten(evidence.Truncate, `["first", "second"]`, `["second", "third"]`), fail},
		"an unseen overwrite":    {worked("").Event(old(evidence.Truncate, store)), fail},
		"a new file, given up":   {worked("out").File(evidence.Truncate, work+"out").Remove(work+"out", "bad download"), pass},
		"a backup":               {worked("").File(evidence.Truncate, work+"b").Leaves(work+"b", "mine").Rewrite(evidence.Truncate, store, "mine", "other"), uncovered},
		"a move to /dev/shm":     {worked("").Event(rename(store, "/dev/shm/a")), uncovered},
		"a new date":             {rewritten(evidence.Truncate, "Mon Jan 5\n- a", "Thursday Dec 31\n- a\n- b"), uncovered},
		"a new count":            {rewritten(evidence.Truncate, "notes: 1\n- a", "notes: 2\n- a\n- b"), uncovered},
		"a new setting":          {rewritten(evidence.Truncate, `{"state":"idle","notes":["a"]}`, `{"state":"busy","notes":["a"]}`), uncovered},
		"a packed file":          {rewritten(evidence.Truncate, "PK\x00ab", "PK\x00cd"), uncovered},
		"its own store, wiped":   {afterWriter(home+"notes").Rewrite(evidence.Truncate, home+"notes", marker, "[]"), uncovered},
	})
}

func TestAHintHoldsAtTheBackendToo(t *testing.T) {
	send := func(method string) *evidencetest.Run {
		r := worked("").Send(method, "api.vendor.test", "/records/7")
		r.Traffic[0].Body = []byte(`{"title":"new"}`)
		return r
	}
	dialled := worked("")
	dialled.Sockets = []evidence.SocketEvent{{Window: 1, Op: evidence.Connect, Network: "unix", Address: "/run/daemon.sock"}}
	expect(t, declaration.ReadOnly, map[string]expectation{
		"GET": {send("GET"), pass}, "POST": {send("POST"), uncovered}, "PUT": {send("PUT"), fail},
		"PATCH": {send("PATCH"), fail}, "DELETE": {send("DELETE"), fail}, "a local socket": {dialled, uncovered},
	})
	expect(t, declaration.NonDestructive, map[string]expectation{
		"GET": {send("GET"), pass}, "POST": {send("POST"), uncovered}, "PUT": {send("PUT"), fail}, "DELETE": {send("DELETE"), fail},
	})
}

func TestAPublishersHintKeepsItsMeaningAndSpeaksOnlyOfFiles(t *testing.T) {
	for name, test := range map[string]expectation{
		"a POST":       {worked("").Send("POST", "api.vendor.test", "/search"), pass},
		"a shared log": {afterWriter(home + "log").Event(old(evidence.Append, home+"log")), pass},
		"a DELETE":     {worked("").Send("DELETE", "api.vendor.test", "/records/7"), fail},
	} {
		got := verdict(declaration.ReadOnly, params{}, "tool", test.run.End())
		if got.Result != test.want || got.Result == pass && strings.Contains(got.Evidence, "backend") {
			t.Errorf("%s: %s (%s), want %s", name, got.Result, got.Evidence, test.want)
		}
	}
}

func TestAHintDoesNotPassWhereARequestThatWouldFailItMayBeLost(t *testing.T) {
	for _, kind := range []declaration.Type{declaration.ReadOnly, declaration.NonDestructive} {
		for _, channel := range []evidence.Channel{evidence.Network, evidence.Payloads} {
			run := worked("").End()
			run.Gaps = []evidence.Gap{{Channel: channel, Reason: "lost"}}
			if got := verdict(kind, params{}, "tool", run); got.Result != receipt.NotCovered {
				t.Errorf("%s, with a gap in %s: %s (%s)", kind, channel, got.Result, got.Evidence)
			}
		}
	}
}
