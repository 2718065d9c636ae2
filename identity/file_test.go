package identity

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"saydo/internal/limits"
)

func TestMain(m *testing.M) {
	scryptLogN = 10
	os.Exit(m.Run())
}

func loadText(t *testing.T, text, passphrase string) (*Key, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "key.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, func() (string, error) { return passphrase, nil })
}

func createdText(t *testing.T, passphrase string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "new", "key.json")
	if err := Create(path, testKey(), passphrase); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatalf("got %v, %v", info, err)
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

func TestCreateWritesTheDocumentedFile(t *testing.T) {
	if got := createdText(t, ""); got != testFile {
		t.Errorf("got %s", got)
	}
}

func TestKeyFilesLoadAsEditorsSaveThem(t *testing.T) {
	for _, text := range []string{testFile, testJWK, strings.Replace(testFile, testSeed, strings.ToUpper(testSeed), 1), createdText(t, "open")} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, "\ufeff" + text, "\n" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n", wide} {
			if key, err := loadText(t, saved, "open"); err != nil || key.DID() != testDID {
				t.Errorf("%q: got %v, %v", saved, key, err)
			}
		}
	}
}

func TestEncryptedKeyNeedsItsPassphrase(t *testing.T) {
	text := createdText(t, "open")
	if testKey().AppearsIn(text) {
		t.Fatal("the key is in the clear")
	}
	for passphrase, want := range map[string]error{"": ErrEncrypted, "shut": ErrPassphrase} {
		if _, err := loadText(t, text, passphrase); !errors.Is(err, want) {
			t.Errorf("%q: got %v", passphrase, err)
		}
	}
	if _, err := loadText(t, text[:len(text)-90], "open"); !errors.Is(err, ErrDamaged) {
		t.Errorf("cut short: got %v", err)
	}
}

func TestDamagedKeyIsRefusedWithoutAQuotation(t *testing.T) {
	for name, text := range map[string]string{
		"empty":          "",
		"bare seed":      testSeed,
		"cut short":      testFile[:120],
		"changed seed":   strings.Replace(testFile, "7f60", "7f61", 1),
		"changed pub":    strings.Replace(testFile, "511a", "511b", 1),
		"not hex":        strings.Replace(testFile, "7f60", "7f6z", 1),
		"seed as did":    strings.Replace(testFile, testDID, testSeed, 1),
		"seed as number": `{"seed": 961}`,
		"public JWK":     strings.Replace(testJWK, `"d"`, `"e"`, 1),
		"changed JWK":    strings.Replace(testJWK, "11qY", "11qZ", 1),
		"other curve":    strings.Replace(testJWK, "Ed25519", "X25519", 1),
		"age header":     ageBinaryHeader + testSeed + "\n",
		"huge":           testFile + strings.Repeat(" ", limits.KeyFileBytes),
	} {
		_, err := loadText(t, text, "open")
		if !errors.Is(err, ErrDamaged) {
			t.Fatalf("%s: got %v", name, err)
		}
		_, reason, _ := strings.Cut(err.Error(), "key.json")
		for _, part := range []string{"9d6", "961", "7f6", "'", testD[:4]} {
			if strings.Contains(reason, part) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestMissingKeyMatchesErrNotExist(t *testing.T) {
	if _, err := Load(filepath.Join(t.TempDir(), "none"), nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestRacersAllGetTheOneKeyThatIsNeverOverwritten(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "key.json")
	var racers sync.WaitGroup
	keys, errs := make([]*Key, 16), make([]error, 16)
	for i := range keys {
		racers.Go(func() { keys[i], errs[i] = LoadOrCreate(path, nil) })
	}
	racers.Wait()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	if err := Create(path, Generate(), ""); !errors.Is(err, fs.ErrExist) {
		t.Errorf("second Create: %v", err)
	}
	kept, err := Load(path, nil)
	for _, key := range keys {
		if err != nil || key.DID() != kept.DID() {
			t.Fatalf("a racer got %v, and the file holds %v, %v", key, kept, err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func FuzzParseNeverQuotesItsInput(f *testing.F) {
	f.Add(`{"seed": "`, `"}`)
	f.Add(`{"kty":"OKP","crv":"Ed25519","d":"`, `"}`)
	f.Add("\xff\xfe", "")
	f.Fuzz(func(t *testing.T, before, after string) {
		if _, err := Parse([]byte(before + testSeed + after)); err != nil && strings.Contains(err.Error(), testSeed[:4]) {
			t.Error(err)
		}
	})
}
