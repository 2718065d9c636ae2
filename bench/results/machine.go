package results

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

// A Machine is what a benchmark ran on. It has no name or path that would identify one.
type Machine struct {
	Processor string
	Cores     int
	Platform  string
	Runtimes  []string
}

var (
	processorName = regexp.MustCompile(`(?m)^model name\s*: (.+)$`)
	majorAndMinor = regexp.MustCompile(`\d+\.\d+`)
)

// ThisMachine describes the one that runs the benchmark.
func ThisMachine() Machine {
	m := Machine{Cores: runtime.NumCPU(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	info, _ := os.ReadFile("/proc/cpuinfo") // Not every system names its processor.
	if found := processorName.FindSubmatch(info); found != nil {
		m.Processor = string(found[1])
	}
	m.Runtimes = []string{"Go " + majorAndMinor.FindString(runtime.Version())}
	for _, r := range []struct{ name, program string }{{"Node", "node"}, {"Python", "python3"}} {
		if out, err := exec.Command(r.program, "--version").Output(); err == nil {
			m.Runtimes = append(m.Runtimes, r.name+" "+string(majorAndMinor.Find(out)))
		}
	}
	return m
}

func (m Machine) String() string {
	return fmt.Sprintf("%d × %s, %s, %s",
		m.Cores, cmp.Or(m.Processor, "an unnamed processor"), m.Platform, strings.Join(m.Runtimes, ", "))
}
