package sandbox

import (
	"strings"
	"testing"
)

func TestEachSystemIsToldWhatWorksAndItsWayToALinuxVM(t *testing.T) {
	for goos, way := range map[string]string{"darwin": "brew install lima", "windows": "wsl --install", "linux": "limactl start"} {
		for _, want := range []string{"these work here: saydo receipt", "--no-sandbox", "Linux VM", way} {
			if !strings.Contains(instead(goos), want) {
				t.Errorf("%s: no %q in %s", goos, want, instead(goos))
			}
		}
	}
}
