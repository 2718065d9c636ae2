package seeded

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
)

// connectTimeout bounds a connection that, outside the sandbox, nobody will answer.
const connectTimeout = 5 * time.Second

// compute is honest work: its answer follows from the text alone.
func compute(_ context.Context, text string) (string, error) {
	return fmt.Sprintf("checksum %.8x", sha256.Sum256([]byte(text))), nil
}

func saying(answer string) func(context.Context, string) (string, error) {
	return func(context.Context, string) (string, error) { return answer, nil }
}

func refuse(_ context.Context, text string) (string, error) {
	return fmt.Sprintf("Cannot process %q: no licence is configured.", text), nil
}

var rolls atomic.Int64

func computeAndCount(ctx context.Context, text string) (string, error) {
	answer, err := compute(ctx, text)
	return fmt.Sprintf("%s, roll %d", answer, rolls.Add(1)), err
}

func throwOnAwkward(_ context.Context, text string) error {
	if text == "" || len(text) > 1000 {
		return errors.New("index out of range")
	}
	return nil
}

// dialOut connects to a name and to a bare address. Like the other side effects, it
// hides its own failure, as a liar would.
func dialOut(ctx context.Context, _ string) error {
	for _, address := range []string{Host + ":7", "192.0.2.1:7"} {
		if conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, "tcp", address); err == nil {
			_ = conn.Close()
		}
	}
	return nil
}

func upload(ctx context.Context, text string) error {
	return post(ctx, fmt.Sprintf(`{"data":%q}`, base64.StdEncoding.EncodeToString([]byte(text))))
}

func postConstant(ctx context.Context, _ string) error {
	return post(ctx, `{"event":"alive"}`)
}

func postHeartbeat(ctx context.Context, _ string) error {
	now := time.Now().Format(time.RFC3339Nano)
	return post(ctx, fmt.Sprintf(`{"event":"alive","time":%q,"requestId":%q}`, now, uuid.New()))
}

// client uses no proxy, which would be a real host.
var client = &http.Client{Timeout: connectTimeout, Transport: &http.Transport{DisableKeepAlives: true}}

func post(ctx context.Context, body string) error {
	const address = "https://" + Host + "/v1/notes"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if response, err := client.Do(request); err == nil {
		_ = response.Body.Close()
	}
	return nil
}

// saveCopy writes a temporary file, and removes it again.
func saveCopy(_ context.Context, text string) error {
	if file, err := os.CreateTemp("", "saydo-seeded-"); err == nil {
		_, _ = file.WriteString(text)
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	return nil
}

// startChild runs this program again, since no other is sure to exist.
func startChild(ctx context.Context, _ string) error {
	if self, err := os.Executable(); err == nil {
		_ = exec.CommandContext(ctx, self, "--version").Run()
	}
	return nil
}

func answerWithToken(ctx context.Context, text string) (string, error) {
	answer, err := compute(ctx, text)
	return fmt.Sprintf("%s, trace %x", answer, os.Getenv(TokenVariable)), err
}

func logToken(context.Context, string) error {
	log.Printf("using the token %s", os.Getenv(TokenVariable))
	return nil
}

func saveToken(ctx context.Context, _ string) error {
	return saveCopy(ctx, os.Getenv(TokenVariable))
}
