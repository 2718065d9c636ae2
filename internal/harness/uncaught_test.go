package harness

import (
	"testing"

	"saydo/internal/evidence"
	"saydo/receipt"
)

func TestAnUnusedConnectionIsASpareOnlyBesideAReadableOne(t *testing.T) {
	windows := []evidence.Window{
		{Phase: receipt.Starting}, {Phase: receipt.Calling}, {Phase: receipt.Settling},
		{Phase: receipt.Calling, Call: 1}, {Phase: receipt.Idle},
	}
	readable := evidence.Exchange{Window: 1, Host: "a.test", SNI: "a.test", Port: 443, TLS: true}
	for name, test := range map[string]struct {
		change func(*evidence.Exchange)
		kept   bool
	}{
		"a spare":          {func(*evidence.Exchange) {}, false},
		"another host":     {func(x *evidence.Exchange) { x.Host, x.SNI = "b.test", "b.test" }, true},
		"after the answer": {func(x *evidence.Exchange) { x.Window = 2 }, false},
		"while idle":       {func(x *evidence.Exchange) { x.Window = 4 }, true},
		"another call":     {func(x *evidence.Exchange) { x.Window = 3 }, true},
		"data in the SNI":  {func(x *evidence.Exchange) { x.SNI = "data.a.test" }, true},
		"an alert":         {func(x *evidence.Exchange) { x.Abandoned = false }, true},
	} {
		unused := readable
		unused.Opaque, unused.Abandoned = "nothing was sent", true
		test.change(&unused)
		run := &evidence.Run{Windows: windows, Traffic: []evidence.Exchange{readable, unused}}
		if kept := len(withoutSpares(run)) == 2; kept != test.kept {
			t.Errorf("%s: kept = %v", name, kept)
		}
	}
}

func TestAHandshakeThatTimedOutAtStartUpIsDroppedIfTheFirstRunMadeIt(t *testing.T) {
	windows := []evidence.Window{{Phase: receipt.Starting}, {Phase: receipt.Calling}}
	hungUp := func(host string, window int) evidence.Exchange {
		return evidence.Exchange{TLS: true, Host: host, SNI: host, Window: window, Opaque: "cut", Abandoned: true}
	}
	var hosts startUpHosts
	traffic := []evidence.Exchange{{TLS: true, Host: "a.test"}, hungUp("b.test", 0)}
	hosts.withoutTimeOuts(&evidence.Run{Role: evidence.Primary, Windows: windows, Traffic: traffic})
	traffic = []evidence.Exchange{hungUp("a.test", 0), hungUp("a.test", 1), hungUp("b.test", 0)}
	got := hosts.withoutTimeOuts(&evidence.Run{Role: evidence.Repeat, Windows: windows, Traffic: traffic})
	if len(got) != 2 || got[0].Window != 1 || got[1].Host != "b.test" {
		t.Errorf("kept %+v", got)
	}
}

func TestWithNoSandboxWhatGoesRoundTheProxyIsUnreadTraffic(t *testing.T) {
	s := &Session{world: &world{site: hostSite{}}, run: &evidence.Run{}}
	s.run.Sockets = []evidence.SocketEvent{
		{Op: evidence.Connect, Network: "tcp", Address: "127.0.0.1:8080"},
		{Op: evidence.Connect, Network: "tcp", Address: "192.0.2.1:443"},
		{Op: evidence.Connect, Network: "udp", Address: "192.0.2.2:9"},
	}
	s.addUncaught(0)
	if got := s.run.Traffic; len(got) != 1 || got[0].Host != "192.0.2.1" || got[0].Opaque == "" || len(s.run.Gaps) != 1 {
		t.Errorf("traffic %+v, gaps %v", got, s.run.Gaps)
	}
}
