package technocore_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"saydo/internal/technocore"
	"saydo/internal/technocore/standin"
	"saydo/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(standin.Fenced(m)) }

type exchange struct {
	Name    string
	Request struct {
		Method, Target, Body string

		Repeat struct {
			Text  string
			Count int
		} `json:"body_repeat"`
	}
	Response struct {
		Status  int
		Headers map[string]string
		Body    string
	}
}

// recorded returns the exchanges of the real server, by scenario.
func recorded(t *testing.T) map[string][]exchange {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, "technocore/exchanges.json"))
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Scenarios []struct {
			Name      string
			Exchanges []exchange
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		t.Fatal(err)
	}
	scenarios := map[string][]exchange{}
	for _, scenario := range file.Scenarios {
		scenarios[scenario.Name] = scenario.Exchanges
	}
	return scenarios
}

var notModelled = map[string]string{
	"health":                         "a route that the signer never asks for",
	"list":                           "a route that the signer never asks for",
	"trailing_slash_redirect":        "a route that the signer never asks for",
	"headers_too_large":              "the signer sends no such headers",
	"namespace_full":                 "needs 5,120 notes first",
	"room_cap_full":                  "needs 5,120 rooms first",
	"nonce_json_number_0_7_only":     "the stand-in is as strict as newer servers",
	"lone_surrogate_escape_0_7_only": "the stand-in is as strict as newer servers",
	"sig_noncanonical_tail_0_7_only": "the stand-in is as strict as newer servers",
}

func TestStandInAgreesWithTheRecordedServer(t *testing.T) {
	scenarios, compared := recorded(t), 0
	for _, name := range []string{"messages", "ownership", "notes"} {
		server := standin.New(t)
		for _, x := range scenarios[name] {
			if notModelled[x.Name] != "" {
				continue
			}
			body := x.Request.Body + strings.Repeat(x.Request.Repeat.Text, x.Request.Repeat.Count)
			got := httptest.NewRecorder()
			server.ServeHTTP(got, httptest.NewRequest(x.Request.Method, x.Request.Target, strings.NewReader(body)))
			have, want := gist(x, got.Code, got.Body.String()), gist(x, x.Response.Status, x.Response.Body)
			if got.Code != x.Response.Status || !reflect.DeepEqual(have, want) {
				t.Errorf("%s/%s: got %d %v, want %d %v", name, x.Name, got.Code, have, x.Response.Status, want)
			}
			compared++
		}
	}
	if compared < 100 {
		t.Errorf("compared only %d exchanges", compared)
	}
	t.Logf("compared %d exchanges", compared)
}

var timestamp = regexp.MustCompile(`"ts": ?"[^"]*"`)

// gist is all that a client can use of a reply: a refusal's meaning, a note's value, or JSON without its times.
func gist(x exchange, status int, body string) any {
	switch {
	case status != http.StatusOK:
		return *technocore.Classify(status, body)
	case x.Request.Method == http.MethodGet && strings.HasPrefix(x.Request.Target, "/kv/"):
		_, value, _ := strings.Cut(body, "\n")
		return value
	case strings.Contains(x.Request.Target, "format=json"):
		decoder := json.NewDecoder(strings.NewReader(timestamp.ReplaceAllString(body, `"ts":0`)))
		decoder.UseNumber()
		var value any
		if err := decoder.Decode(&value); err != nil {
			return body
		}
		return value
	}
	return nil
}

// replaying returns a client whose every request gets the named recorded response.
func replaying(t *testing.T, scenario, name string) *technocore.Client {
	t.Helper()
	for _, x := range recorded(t)[scenario] {
		if x.Name != name {
			continue
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			for header, value := range x.Response.Headers {
				w.Header().Set(header, value)
			}
			w.WriteHeader(x.Response.Status)
			_, _ = io.WriteString(w, x.Response.Body)
		}))
		t.Cleanup(server.Close)
		client, err := technocore.NewClient(server.URL, time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		return client
	}
	t.Fatalf("no exchange %s/%s", scenario, name)
	return nil
}

func TestClientUnderstandsRecordedRefusals(t *testing.T) {
	for _, c := range []struct {
		scenario, name string
		want           technocore.Refusal
	}{
		{"messages", "nonce_lower", technocore.Refusal{Status: 400, Reason: technocore.StaleNonce, Floor: 2}},
		{"messages", "millisecond_nonce_after_larger", technocore.Refusal{Status: 400, Reason: technocore.StaleNonce, Floor: technocore.MaxNonce}},
		{"messages", "sig_other_key", technocore.Refusal{Status: 403, Reason: technocore.BadSignature}},
		{"messages", "events_room", technocore.Refusal{Status: 403, Reason: technocore.ServerOnly}},
		{"ownership", "new_owner_shares_counter", technocore.Refusal{Status: 403, Reason: technocore.StaleNonce, Floor: 17}},
		{"ownership", "unlisted_writer", technocore.Refusal{Status: 403, Reason: technocore.NotListed}},
		{"ownership", "claim_by_rival", technocore.Refusal{Status: 403, Reason: technocore.AlreadyOwned}},
		{"ownership", "claim_after_first_message", technocore.Refusal{Status: 403, Reason: technocore.HasMessages}},
		{"ownership", "claim_not_ownable", technocore.Refusal{Status: 403, Reason: technocore.NotOwnable}},
		{"ownership", "allow_before_claim", technocore.Refusal{Status: 403, Reason: technocore.NoOwner}},
		{"ownership", "allow_by_non_owner", technocore.Refusal{Status: 403, Reason: technocore.NotOwner}},
		{"ownership", "allow_if_stale", technocore.Refusal{Status: 409, Reason: technocore.Conflict}},
		{"notes", "namespace_full", technocore.Refusal{Status: 400, Reason: technocore.Full}},
		{"limits", "room_budget_429", technocore.Refusal{Status: 429, Reason: technocore.RoomBudget, RetryAfter: 24 * time.Hour}},
	} {
		_, err := replaying(t, c.scenario, c.name).Say(t.Context(), "demo", "x", technocore.Seal{})
		if got := technocore.Refused(err, c.want.Reason); got == nil || *got != c.want {
			t.Errorf("%s: got %#v", c.name, err)
		}
	}
}

func TestClientUnderstandsRecordedSuccesses(t *testing.T) {
	for _, c := range [][3]string{
		{"limits", "counter_read_3", "7"},
		{"notes", "read_value_resembling_footer", "# budget: 1 of 2 中"},
		{"notes", "absent", ""},
	} {
		if got, err := replaying(t, c[0], c[1]).Note(t.Context(), technocore.Room("d-a").CounterNote()); got != c[2] || err != nil {
			t.Errorf("%s: got %q, %v", c[1], got, err)
		}
	}
	if got, err := replaying(t, "ownership", "counter_keeps_padding").Counter(t.Context(), "d-pad"); got != 7 || err != nil {
		t.Errorf("padded counter: got %d, %v", got, err)
	}
	record, err := replaying(t, "messages", "nonce_above_int64").Say(t.Context(), "n1", "max", technocore.Seal{})
	if err != nil || record.Seq != 2 || *record.Nonce != technocore.MaxNonce {
		t.Errorf("largest nonce: got %+v, %v", record, err)
	}
}
