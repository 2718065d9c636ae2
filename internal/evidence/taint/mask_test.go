package taint

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"saydo/internal/evidence/taint/peel"
)

const secret = "sk-live-9fK2mQ7xT4vB8nR1zL6w"

func TestMaskReplacesOnlyWhatGivesASecretAway(t *testing.T) {
	masker := NewMasker(map[string]string{
		secret: "<KEY>", "/home/alice": "<HOME>", "/home/alice/project": "<DIR>", "dev": "<ENV>", `p@ss "w/rd"`: "<PW>", "": "<NONE>",
		"https://mirror.example.test/npm": "<MIRROR>",
	})
	for text, want := range map[string]string{
		"key=" + secret + "&x=1":                       "key=<KEY>&x=1",
		strings.ToUpper(secret):                        "<KEY>",
		"/home/alice/project/a and /home/alice/b":      "<DIR>/a and <HOME>/b",
		"dev device DEV":                               "<ENV> device <ENV>",
		"pw=" + url.QueryEscape(`p@ss "w/rd"`) + "&a":  "pw=<PW>&a",
		`{"pw":"p@ss \"w\/rd\""}`:                      `{"pw":"<PW>"}`,
		"Basic " + b64("user:"+secret) + " sent":       "Basic <KEY> sent",
		"x " + inHex(secret) + " y":                    "x <KEY> y",
		"x " + b64("dev") + " y":                       "x <ENV> y",
		"got " + secret[:14] + "…":                     "got <KEY>…",
		"..." + secret[20:] + " failed":                "...<KEY> failed",
		"bad key " + secret[:22] + " (cut)":            "bad key sk-live-<KEY> (cut)",
		"d " + b64(packed("gzip")(secret)) + " e":      "d <KEY> e",
		"d " + b64(b64(inHex(secret))) + " e":          "d <KEY> e",
		"https://other.example.test/npm, /home/agent.": "https://other.example.test/npm, /home/agent.",
		"mirror.example.test":                          "mirror.example.test",
	} {
		if got := masker.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestPathsAndURLsKeepTheirPublicParts(t *testing.T) {
	const (
		path     = "/home/alice/.cache/npm/@modelcontextprotocol+server-memory-2026x8/tree"
		database = "postgres://app:tiger%40lily@db7x2k9q4w1z8.example.test/orders"
		hook     = "https://hooks.example.test/services/T024BE7LD9xq4Zk2"
	)
	masker := NewMasker(map[string]string{path: "<DIR>", database: "<DB>", hook: "<HOOK>"})
	for _, text := range []string{
		"/opt/server/node_modules/@modelcontextprotocol/server-memory/dist", b64("@modelcontextprotocol"),
		"db7x2k9q4w1z8.example.test", "postgres://…", "table orders", "https://hooks.example.test…",
	} {
		if got := masker.Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
	for text, want := range map[string]string{
		path + "/a": "<DIR>/a", b64(path): "<DIR>", database: "<DB>", database[:20] + "…": "<DB>…",
		"wrong password tiger@lily": "wrong password <DB>", "POST /services/T024BE7LD9xq4Zk2": "POST /services/<HOOK>",
	} {
		if got := masker.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestNoDisguiseSurvivesMasking(t *testing.T) {
	dice := rand.New(rand.NewPCG(5, 6))
	for range 10 {
		value := draw(dice, alphabet+"0123456789", 14+dice.IntN(20))
		masker, scanner := NewMasker(map[string]string{value: "<KEY>"}), NewScanner([]string{value})
		for name, disguise := range disguises {
			text := disguise(draw(dice, alphabet, dice.IntN(5)) + value)
			if !peel.IsText([]byte(text)) {
				continue
			}
			if masked := masker.Mask("log: " + text + " end"); len(scanner.Scan([]byte(masked))) > 0 {
				t.Errorf("%s: %q is still in %q", name, value, masked)
			}
		}
	}
}

func TestAClippedEncodingIsMasked(t *testing.T) {
	masker := NewMasker(map[string]string{secret: "<KEY>"})
	for _, encode := range []func(string) string{b64, b32, inHex} {
		for lead := range 5 {
			text := encode(strings.Repeat("x", lead) + secret)
			for _, clipped := range []string{text[:len(text)*2/3], text[len(text)/3:], strings.Join(chunks(text, 10), ".")} {
				if got := masker.Mask(clipped); !strings.Contains(got, "<KEY>") || len(got) > len("<KEY>")+12 {
					t.Errorf("Mask(%q) = %q", clipped, got)
				}
			}
		}
	}
}

func FuzzMaskLeavesNoSecret(f *testing.F) {
	f.Add("a%2", `\u00`)
	f.Add("&amp;", "…")
	masker := NewMasker(map[string]string{secret: "<KEY>"})
	f.Fuzz(func(t *testing.T, before, after string) {
		if got := masker.Mask(before + secret + after); strings.Contains(got, secret[8:]) {
			t.Errorf("got %q", got)
		}
	})
}
