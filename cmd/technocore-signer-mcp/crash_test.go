package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"saydo/identity"
	"saydo/internal/technocore"
	"saydo/internal/technocore/standin"
)

func TestKilledProcessesReuseNoNonce(t *testing.T) {
	const processes, writesEach = 4, 250
	service, keyFile := standin.New(t), newKeyFile(t, "")
	// Far ahead of the clock, only the sidecar keeps nonces apart.
	putNoncesAhead(t, keyFile, service.URL)

	var kills atomic.Int64
	var writers sync.WaitGroup
	var want []string
	for p := range processes {
		texts := make([]string, writesEach)
		for i := range texts {
			texts[i] = fmt.Sprintf("process %d, write %d", p, i)
		}
		want = append(want, texts...)
		writers.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(p)))
			for len(texts) > 0 && !t.Failed() {
				// The write that was cut off is not repeated: its nonce must stay spent all the same.
				texts = texts[writeUntilKilled(t, signerCommand(keyFile, service.URL), texts, random):]
				kills.Add(1)
			}
		})
	}
	writers.Wait()

	writes := service.Writes()[aheadWrites:]
	var last technocore.Nonce
	seen := map[technocore.Nonce]bool{}
	for _, write := range writes {
		nonce, _ := technocore.ParseNonce(write.Nonce)
		if seen[nonce] || nonce <= ahead {
			t.Errorf("nonce %d was reused, or came from the clock", nonce)
		}
		seen[nonce], last = true, max(last, nonce)
	}
	posted := service.Texts("lobby")
	for _, text := range want {
		if !slices.Contains(posted, text) {
			t.Errorf("%q was acknowledged, and is not in the room", text)
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(posted)))) != len(posted) {
		t.Error("a text was posted twice")
	}
	t.Logf("%d acknowledged writes, %d kills, %d requests, %d distinct nonces, %d nonces spent",
		len(want), kills.Load(), len(writes), len(seen), last-ahead-1)
}

// writeUntilKilled posts a few of the texts, then kills the process at a random moment of one more write.
// It returns how many of the texts it posted.
func writeUntilKilled(t *testing.T, cmd *exec.Cmd, texts []string, random *rand.Rand) int {
	session, err := connect(t, cmd)
	if err != nil {
		t.Error(err)
		return 0
	}
	defer session.Close()
	count, start := min(len(texts), 1+random.IntN(15)), time.Now()
	for _, text := range texts[:count] {
		if result, err := say(t, session, text); err != nil || result.IsError {
			t.Errorf("%s: %v, %+v", text, err, result)
		}
	}
	killed, usual := make(chan struct{}), time.Since(start)/time.Duration(count)
	time.AfterFunc(time.Duration(random.Float64()*float64(usual)), func() {
		_ = cmd.Process.Kill()
		close(killed)
	})
	_, _ = say(t, session, "cut off after "+texts[count-1])
	<-killed
	return count
}

const ahead technocore.Nonce = 5_000_000_000_000_000_000

// aheadWrites counts another program's write, the signer's that is refused, and the signer's above it.
const aheadWrites = 3

func putNoncesAhead(t *testing.T, keyFile, url string) {
	t.Helper()
	key, err := identity.Load(keyFile, nil)
	if err != nil {
		t.Fatal(err)
	}
	client, err := technocore.NewClient(url, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	sig := technocore.Sign(key, technocore.MessagePayload("lobby", ahead.String(), "ahead"))
	if _, err := client.Say(t.Context(), "lobby", "ahead", technocore.Seal{DID: key.DID(), Nonce: ahead, Sig: sig}); err != nil {
		t.Fatal(err)
	}
	if stderr, failed := sayOnce(t, signerCommand(keyFile, url)); failed {
		t.Fatal("the signer did not catch up:", stderr)
	}
}
