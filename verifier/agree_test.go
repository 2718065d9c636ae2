package verifier_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/edwards25519"

	"saydo/internal/jsontree"
	"saydo/internal/report/reporttest"
	"saydo/internal/testenv"
	"saydo/receipt"
)

func vector(name string) string { return filepath.Join(testenv.Root(), "spec", "vectors", name) }

func (b tab) vectorFiles(name string) receipt.Files {
	b.Helper()
	files, err := receipt.ReadFiles(vector(name+receipt.ReceiptSuffix), "")
	b.Must(err)
	return files
}

type testVector struct {
	Name, Receipt, Anchor, Result, Broken, Outcome, Signer string
	Row                                                    int
}

func vectors(t *testing.T) (all []testVector) {
	t.Helper()
	index, err := os.ReadFile(vector("index.json"))
	if err == nil {
		err = json.Unmarshal(index, &all)
	}
	if err != nil || len(all) == 0 {
		t.Fatalf("%d vectors: %v", len(all), err)
	}
	return all
}

func TestThePageGivesEveryVectorItsResult(t *testing.T) {
	b := newTab(t)
	b.Open("index.html")
	for _, v := range vectors(t) {
		// With half of the pair missing, there is nothing to blame. Nor may the last vector supply it.
		half := v.Name == "empty" || v.Anchor == ""
		if half {
			b.Open("index.html")
		}
		paths := []string{vector(v.Receipt)}
		if v.Anchor != "" {
			paths = append(paths, vector(v.Anchor))
		}
		b.choose(paths...)
		if v.Result != "invalid" {
			outcome := strings.ReplaceAll(strings.ToLower(b.Text(".hero h1")), " ", "-")
			if signer := b.Text("#signed.good code"); outcome != v.Outcome || signer != v.Signer || b.Count("#intact.good") != 1 {
				t.Errorf("%s: the page says %s, signed by %q: %s", v.Name, outcome, signer, b.Text(".hero .lead"))
			}
			continue
		}
		want := "The " + v.Broken + ": "
		if v.Broken == "row" {
			want = fmt.Sprintf("Row %d: ", v.Row)
		}
		if half {
			want = ""
			b.says("Not checked yet")
		}
		if got := b.Text(".hero strong"); got != want {
			t.Errorf("%s: the page blames %q, not %q", v.Name, got, want)
		}
		if b.Count("main > :not([hidden]) .good, #run *") > 0 {
			t.Errorf("%s: the page shows green, or the run", v.Name)
		}
	}
}

// An answer is what the two verifiers must agree on.
type answer struct {
	Part, Head, Signer, Outcome string
	Row, Established            int
}

const answerInJS = `async (receipt, anchor) => {
	const { part, row, head, signer, content } = await verify(receipt, anchor);
	return { part, row, head, signer, outcome: content?.outcome, established: content?.established };
}`

func answerInGo(f receipt.Files) answer {
	r, err := receipt.Verify(f)
	if invalid, ok := errors.AsType[*receipt.Invalid](err); ok {
		return answer{Part: string(invalid.Part), Row: invalid.Row}
	}
	return answer{Head: r.Head, Signer: string(r.Signer), Outcome: string(r.Outcome), Established: r.Established}
}

// openToCompare opens the page for thousands of receipts that differ in a row. It has two pure
// functions remember their answers, so that the rows which are the same are not parsed and hashed again.
func (b tab) openToCompare() {
	b.Helper()
	b.Open("index.html")
	eval[bool](b, `["sha256", "parseJSON"].every((name) => {
		const pure = window[name], known = new Map();
		return window[name] = (text, ...more) =>
			more.length > 0 ? pure(text, ...more) : known.get(text) ?? known.set(text, pure(text)).get(text);
	})`)
}

// agree gives both verifiers each pair of files, and returns their answers.
func (b tab) agree(cases []receipt.Files, name func(int) string) (answers []answer) {
	b.Helper()
	for batch := range slices.Chunk(cases, 200) {
		answers = append(answers, eval[[]answer](b,
			`Promise.all(%s.map((f) => (`+answerInJS+`)(fromBase64(f.Receipt), fromBase64(f.Anchor))))`, batch)...)
	}
	for i, files := range cases {
		if want := answerInGo(files); answers[i] != want {
			b.Errorf("%s: the page says %+v, Go %+v", name(i), answers[i], want)
		}
	}
	return answers
}

func TestBothVerifiersCatchAFlipOfAnyByte(t *testing.T) {
	b := newTab(t)
	b.openToCompare()
	for _, name := range []string{"conformant", "legacy"} {
		original := b.vectorFiles(name)
		whole, cut, untouched := slices.Concat(original.Receipt, original.Anchor), len(original.Receipt), answerInGo(original)
		answers := eval[[]answer](b, `(async (whole, cut) => {
			const answers = [];
			for (let start = 0; start < whole.length; start += 64) {
				answers.push(...await Promise.all([...whole.subarray(start, start + 64)].map((byte, n) => {
					const flipped = whole.with(start + n, byte ^ (1 << ((start + n) & 7)));
					return (`+answerInJS+`)(flipped.subarray(0, cut), flipped.subarray(cut));
				})));
			}
			return answers;
		})(fromBase64(%s), %v)`, whole, cut)
		unnoticed := 0
		for i := range whole {
			flipped := bytes.Clone(whole)
			flipped[i] ^= 1 << (i & 7)
			want := answerInGo(receipt.Files{Receipt: flipped[:cut], Anchor: flipped[cut:]})
			if answers[i] != want {
				t.Errorf("%s, byte %d: the page says %+v, Go %+v", name, i, answers[i], want)
			}
			// An anchor has bytes that say nothing: the name of a null member, and 0.1.0's labels, which are not shown.
			// 0.1.0 names no issuer either, so without the member "signature" it is an unsigned receipt.
			if want.Part == "" {
				unnoticed++
				if name == "legacy" && want.Signer == "" {
					want.Signer = untouched.Signer
				}
				if i < cut || want != untouched {
					t.Errorf("%s, byte %d: the change was accepted", name, i)
				}
			}
		}
		t.Logf("%s: %d flips, of which %d are accepted", name, len(whole), unnoticed)
	}
}

func sum(text string) string {
	digest := sha256.Sum256([]byte(text))
	return hex.EncodeToString(digest[:])
}

// A forger can make the hashes right, so the rules after them must agree too.
func TestBothVerifiersJudgeARehashedForgeryAlike(t *testing.T) {
	b := newTab(t)
	b.openToCompare()
	parse := func(data []byte) *jsontree.Node {
		node, err := jsontree.Parse(data)
		b.Must(err)
		return node
	}
	var cases []receipt.Files
	var names []string
	for _, original := range []receipt.Files{sealed(t, reporttest.Failing(), nil), b.vectorFiles("legacy")} {
		var rows []*jsontree.Node
		for line := range bytes.Lines(original.Receipt) {
			rows = append(rows, parse(line).Without("prev_hash").Without("row_hash"))
		}
		anchor := parse(original.Anchor)
		anchor.Set("signature", parse([]byte("null")))
		forge := func() (f receipt.Files) {
			head := sum(anchor.Member("genesis").Str())
			for _, row := range rows {
				linked := row.Without("")
				linked.Set("prev_hash", jsontree.String(head))
				head = sum(head + string(row.Canonical()))
				linked.Set("row_hash", jsontree.String(head))
				f.Receipt = append(append(f.Receipt, linked.Canonical()...), '\n')
			}
			relinked := anchor.Without("head")
			relinked.Set("head", jsontree.String(head))
			f.Anchor = relinked.Compact()
			return f
		}
		var mutate func(parent *jsontree.Node, path string)
		mutate = func(parent *jsontree.Node, path string) {
			for i, member := range parent.Children {
				for _, value := range []string{`null`, `"__proto__"`, `false`, `0`, `6.0`, `[null]`, `{}`} {
					parent.Children[i] = parse([]byte(value))
					parent.Children[i].Name = member.Name
					cases, names = append(cases, forge()), append(names, path+"/"+member.Name+" = "+value)
				}
				parent.Children[i] = member
				mutate(member, path+"/"+member.Name)
			}
		}
		seen := map[string]bool{}
		for _, row := range append(rows, anchor) {
			if kind := row.Member("type").Str(); !seen[kind] {
				seen[kind] = true
				mutate(row, kind)
			}
		}
	}
	answers := b.agree(cases, func(i int) string { return names[i] })
	valid := len(slices.DeleteFunc(answers, func(a answer) bool { return a.Part != "" }))
	t.Logf("%d forgeries, of which %d are valid unsigned receipts", len(cases), valid)
	if valid == 0 || valid == len(cases) {
		t.Error("the forgeries do not reach the rules")
	}
}

func TestBothVerifiersRefuseAKeyThatAnyoneCanSignFor(t *testing.T) {
	b := newTab(t)
	b.Open("index.html")
	legacy := b.vectorFiles("legacy")
	anchor, err := jsontree.Parse(legacy.Anchor)
	b.Must(err)
	encoded, _ := hex.DecodeString("c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a")
	generator, err := new(edwards25519.Point).SetBytes(encoded)
	b.Must(err)
	var points [][]byte
	for p := edwards25519.NewIdentityPoint(); len(points) < 8; p.Add(p, generator) {
		points = append(points, p.Bytes())
	}
	// With s = 0, about one pair of these points in eight satisfies the equation.
	var cases []receipt.Files
	for _, key := range points {
		for _, r := range points {
			anchor.Member("signature").Set("publicKey", jsontree.String(base64.RawURLEncoding.EncodeToString(key)))
			anchor.Member("signature").Set("value", jsontree.String(base64.RawURLEncoding.EncodeToString(slices.Concat(r, make([]byte, 32)))))
			cases = append(cases, receipt.Files{Receipt: legacy.Receipt, Anchor: anchor.Compact()})
		}
	}
	for i, a := range b.agree(cases, func(i int) string { return fmt.Sprint("key ", i/8) }) {
		if a.Part != "signature" {
			t.Errorf("key %d: %+v", i/8, a)
		}
	}
}
