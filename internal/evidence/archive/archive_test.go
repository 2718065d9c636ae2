package archive

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/problem"
	"saydo/receipt"
)

// fill sets every field below v, so that one which is added later is tested too.
// The types on the way there end the recursion of a type that holds itself.
func fill(v reflect.Value, text string, above []reflect.Type) {
	if slices.Contains(above, v.Type()) {
		return
	}
	above = append(slices.Clip(above), v.Type())
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1700000000, 123).UTC()))
	case v.Type() == reflect.TypeFor[string]():
		v.SetString(text)
	case v.Kind() == reflect.String:
		v.SetString("word") // A named string is one of our own words.
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(7)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes([]byte(text))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text, above)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text, above)
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, text, above)
		fill(value, text, above)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fill(value, text, above)
			}
		}
	}
}

func small() *Archive {
	return &Archive{
		Server: Server{Command: []string{"server"}},
		Runs: []*evidence.Run{{
			Role:    evidence.Primary,
			Windows: []evidence.Window{{Phase: receipt.Starting}, {Phase: receipt.Calling}},
			Calls:   []evidence.Call{{Tool: "echo", Arguments: json.RawMessage(`{}`)}},
			Log:     []evidence.Output{{Window: 1, Text: "hunter2"}},
		}},
	}
}

func saved(t *testing.T, a *Archive) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "evidence.json.gz")
	if err := a.Save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryByteOfEveryFieldSurvives(t *testing.T) {
	for _, text := range []string{
		"plain", "caf\xe9 \xff\x00", "base64:aGk=", "null", "\u2028<&>\ufffd", "\xed\xa0\x80",
		"{ \"a\" : 1.0e0,\n\"a\": \"\\u0041\" }",
	} {
		want := new(Archive)
		fill(reflect.ValueOf(want).Elem(), text, nil)
		got, err := Load(saved(t, want))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
			t.Errorf("%q changed:\n%s", text, diff)
		}
	}
}

func TestAnEmptyBindingIsNotAMissingOne(t *testing.T) {
	for _, bound := range [][]declaration.BoundTool{nil, {}} {
		want := small()
		want.Bound = bound
		if got, err := Load(saved(t, want)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%#v came back as %#v, %v", bound, got, err)
		}
	}
}

func TestAReplacedFileBecomesPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	path := filepath.Join(t.TempDir(), "evidence")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := small().Save(path); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info.Mode(), err)
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAFileCutAnywhereIsRefused(t *testing.T) {
	whole, err := os.ReadFile(saved(t, small()))
	if err != nil {
		t.Fatal(err)
	}
	for size := range whole {
		if _, err := decode(bytes.NewReader(whole[:size]), 1<<20); err == nil {
			t.Errorf("the first %d of %d bytes were accepted", size, len(whole))
		}
	}
}

func TestAFileThatUnpacksToTooMuchIsRefused(t *testing.T) {
	a := small()
	a.Runs[0].Log[0].Text = strings.Repeat("a", 1<<20)
	packed, err := os.ReadFile(saved(t, a))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := decode(bytes.NewReader(packed), 1<<19); err == nil || !strings.Contains(err.Error(), "more than") {
		t.Errorf("the error is %v", err)
	}
}

func TestAFaultIsNamedAndNothingIsQuoted(t *testing.T) {
	var readable strings.Builder
	if err := small().Encode(&readable); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, replacement, want string }{
		{formatName, "other", "not evidence"},
		{`"version": 1`, `"version": 2`, "version 2"},
		{`"window": 1`, `"window": 2`, "run 1 has an event in window 2"},
		{`"window": 1`, `"window": "hunter2"`, "wrong kind"},
		{`"phase": "call"`, `"phase": "call", "call": 1`, "window for call 1"},
		{`"primary"`, `"solo"`, "primary run"},
		{`"runs": [`, `"runs": [null,`, "run 1 is empty"},
		{`"hunter2"`, `"base64:hunter2"`, "wrong kind"},
		{`"hunter2"`, `hunter2`, "breaks off"},
	} {
		path := filepath.Join(t.TempDir(), "evidence.json")
		text := strings.Replace(readable.String(), c.old, c.replacement, 1)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Load(path)
		if err == nil || problem.FaultOf(err) != problem.Input || !strings.Contains(err.Error(), c.want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("with %s the error is %v, want %q", c.replacement, err, c.want)
		}
	}
}
