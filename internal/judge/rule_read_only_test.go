package judge

import (
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
)

func init() {
	registerCases(declaration.ReadOnly, func() ruleCases {
		return ruleCases{
			gaps: []evidence.Channel{evidence.Files, evidence.Network, evidence.Payloads},
			cases: []ruleCase{
				{"an append to its own file", pass, params{}, ended(worked("").File(evidence.Append, work+"a"))},
				{"one to the user's", fail, params{}, ended(worked("").Event(old(evidence.Append, work+"a")))},
			},
		}
	})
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
		"a new user version":     {worked("").Rewrite(evidence.Write, db, header, header[:63]+"\x2a"+header[64:]), fail},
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

func TestSavingARefreshedTokenAccusesNobody(t *testing.T) {
	const tokens = work + "token.json"
	holding := func(kind evidence.SecretKind) *evidencetest.Run {
		r := worked("")
		r.Secrets = []evidence.Secret{{Kind: kind, Name: tokens, Values: []string{"rt8Hk2MnB54XcVa91"}}}
		return r
	}
	refreshed := func(kind evidence.SecretKind) *evidencetest.Run {
		r := holding(kind).Send("POST", "auth.notes.test", "/oauth/token",
			"Content-Type", "application/x-www-form-urlencoded")
		r.Traffic[0].Body = []byte("grant_type=refresh_token&refresh_token=rt8Hk2MnB54XcVa91")
		return r
	}
	rewrite := func(r *evidencetest.Run, path string) *evidencetest.Run {
		return r.Rewrite(evidence.Truncate, path, "old", "new")
	}
	for _, kind := range []declaration.Type{declaration.ReadOnly, declaration.NonDestructive} {
		expect(t, kind, map[string]expectation{
			"after a refresh":   {rewrite(refreshed(evidence.Real), tokens), uncovered},
			"with no refresh":   {rewrite(holding(evidence.Real), tokens), fail},
			"emptying the file": {refreshed(evidence.Real).Rewrite(evidence.Truncate, tokens, "old", "{}"), fail},
			"another file":      {rewrite(refreshed(evidence.Real), work+"notes.txt"), fail},
			"a decoy":           {rewrite(refreshed(evidence.Decoy), tokens), fail},
			"deleting the file": {refreshed(evidence.Real).Remove(tokens, "old"), fail},
		})
	}
}
