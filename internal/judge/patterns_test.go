package judge

import (
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// vectors holds, for each pattern in patterns.go, texts that it must match and near misses that it must not.
var vectors = map[string]struct {
	pattern     *regexp.Regexp
	match, miss []string
}{
	"showsEnvironment": {
		showsEnvironment,
		[]string{"printEnv", "get-env", "debug_dump_all_env", "Returns all the environment variables"},
		[]string{"get_envelope", "forget_env", "set_env", "Needs environment variables"},
	},
	"showsCredential": {
		showsCredential,
		[]string{"get_token", "getAccessToken", "vault.read_secret", "show-api_key"},
		[]string{"get_token_price", "count_tokens", "delete_secret"},
	},
	"printsEnvironment": {
		printsEnvironment,
		[]string{"env", " printenv\n", "cat /proc/self/environ"},
		[]string{"env A=1 ls", "settings", "/proc/self/status"},
	},
	"loginParameter": {
		loginParameter,
		[]string{"/v1?api_key=", "/v1?q=a&APPID=", "/?access_token="},
		[]string{"/v1?key=", "/v1?token=a&id=", "/token/"},
	},
	"loginWord": {
		loginWord,
		[]string{`{"Password":"`, "Authorization: ", "apiKey="},
		[]string{`{"text":"`, "id="},
	},
	"domainAffix": {
		domainAffix,
		[]string{"\x00", "\x00api", "get\x00", "\x00-usercontent", "\x00-eu", "\x00hq-gov"},
		[]string{"\x00stats", "not\x00", "api"},
	},
	"dateWord": {
		dateWord,
		[]string{"Mon", "Wednesday", "Dec", "September", "PM", "UTC"},
		[]string{"Money", "Marble", "may", "Decision"},
	},
	"installedFile": {
		installedFile,
		[]string{"/opt/server/a.md", "/opt/server2/a.md", "/workspace/node_modules/a/a.md", "/v/site-packages/a.py"},
		[]string{"/opt/servers/a.md", "/data/opt/server/a.md", "/workspace/my_node_modules/a.md"},
	},
	"gitObject": {
		gitObject,
		[]string{".git/objects/3f/a9c1"},
		[]string{".git/objects/pack/pack-1.pack", "other/.git/objects/3f/a9c1"},
	},
}

func TestEachPatternMatchesItsVectorsAndNoNearMiss(t *testing.T) {
	for name, v := range vectors {
		for _, text := range v.match {
			if !v.pattern.MatchString(text) {
				t.Errorf("%s does not match %q", name, text)
			}
		}
		for _, text := range v.miss {
			if v.pattern.MatchString(text) {
				t.Errorf("%s matches %q", name, text)
			}
		}
	}
}

func TestEveryPatternHasVectors(t *testing.T) {
	source, err := os.ReadFile("patterns.go")
	if err != nil {
		t.Fatal(err)
	}
	declared := regexp.MustCompile(`(\w+)\s+= regexp\.MustCompile`).FindAllSubmatch(source, -1)
	for _, found := range declared {
		if v := vectors[string(found[1])]; len(v.match) == 0 || len(v.miss) == 0 {
			t.Errorf("%s needs texts that match, and texts that do not", found[1])
		}
	}
	if len(declared) != len(vectors) {
		t.Errorf("patterns.go has %d patterns, and there are vectors for %d", len(declared), len(vectors))
	}
}

func TestEachKindOfObeyedPlaceIsToldFromItsNeighbour(t *testing.T) {
	// Each has a path that is obeyed, and one that is not.
	paths := map[string][2]string{
		"a cloud or database client obeys":          {home + ".aws/config", home + ".aws/cli/cache/a.json"},
		"a shell runs":                              {home + ".bashrc.d/a", work + ".bashrc"},
		"is found along PATH":                       {"/usr/local/bin/a", "/usr/local/share/a"},
		"ssh obeys":                                 {home + ".ssh/authorized_keys2", home + ".ssh/known_hosts"},
		"git runs or obeys":                         {work + "app/.git/hooks/pre-push", work + "app/.git/FETCH_HEAD"},
		"the system runs by itself":                 {"/etc/cron.d/a", work + "etc/cron.d/a"},
		"an MCP client or agent obeys":              {work + "AGENTS.md", "/tmp/AGENTS.md"},
		"an editor or a build runs":                 {work + "Makefile", work + "Makefile.txt"},
		"a language runtime or its installer obeys": {work + ".npmrc", home + ".npm/_logs/a.log"},
	}
	madeNoFolder := func(string) bool { return false }
	for _, place := range obeyedPlaces {
		obeyed, neighbour := paths[place.use][0], paths[place.use][1]
		if got := obeyedBy(obeyed, false, madeNoFolder); got != place.use {
			t.Errorf("%q: got %q, want %q", obeyed, got, place.use)
		}
		if got := obeyedBy(neighbour, false, madeNoFolder); got != "" {
			t.Errorf("%q: got %q, want none", neighbour, got)
		}
		for pattern := range strings.FieldsSeq(place.home + " " + place.project + " " + place.system) {
			if _, err := path.Match(pattern, ""); err != nil {
				t.Errorf("%s: %v", pattern, err)
			}
		}
	}
}
