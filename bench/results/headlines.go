package results

import (
	"errors"
	"fmt"
	"regexp"
)

// A headline is a figure that the README may quote. It stands in the text of a link to the section of the
// page that has it, as in [a mean of 72%](docs/results.md#untuned-servers), and its unit says which it is.
type headline struct{ section, unit string }

// headlines returns the value of each. It is empty where there is no data.
func headlines(a all) map[headline]string {
	values := map[headline]string{}
	for section, c := range map[string]*Coverage{
		"untuned-servers": a.Untuned, "tuned-servers": a.First, "harder-tuned-servers": a.Second,
	} {
		values[headline{section, "%"}] = figure(c, "%.0f", Coverage.Percent)
		values[headline{section, "servers"}] = figure(c, "%d", func(c Coverage) int { return len(c.Servers) })
	}
	const verify, run = "how-long-a-verification-takes", "what-saydo-run-adds"
	values[headline{verify, "times"}] = figure(a.Speed, "%.0f", Speed.MedianRatio)
	values[headline{verify, "seconds"}] = figure(a.Speed, "%.1f", Speed.MedianSeconds)
	values[headline{verify, "servers"}] = figure(a.Speed, "%d", func(s Speed) int { return len(s.Servers) })
	values[headline{run, "times"}] = figure(a.Run, "%.2f", func(r Run) float64 { return r.Call.Ratio })
	values[headline{run, "MiB"}] = figure(a.Run, "%.0f", func(r Run) float64 { return r.Memory.PeakMiB })
	return values
}

func figure[R Result, N int | float64](r *R, format string, of func(R) N) string {
	if r == nil {
		return ""
	}
	return fmt.Sprintf(format, of(*r))
}

var (
	linkToPage    = regexp.MustCompile(`\[([^\]]*)\]\(docs/results\.md#?([^)]*)\)`)
	numberAndUnit = regexp.MustCompile(`(\d+(?:\.\d+)?)(\s*)(%|[A-Za-z]*)`)
	// measurement is what must not stand outside such a link or a block of code, where nothing would check it.
	measurement = regexp.MustCompile(`\d\s*(%|×|(times|ms|seconds|MB|MiB)\b)`)
	code        = regexp.MustCompile("(?s:```.*?```)|`[^`]*`|(?m:^    .*$)")
)

// withHeadlines returns the README with the saved figures in its links to the page.
func withHeadlines(readme string, a all) (string, error) {
	values := headlines(a)
	var faults []error
	prose := code.ReplaceAllString(linkToPage.ReplaceAllString(readme, ""), "")
	for _, at := range measurement.FindAllStringIndex(prose, -1) {
		faults = append(faults, fmt.Errorf("README.md: link the figure in %q to its section of docs/results.md",
			prose[max(at[0]-30, 0):at[1]]))
	}
	readme = linkToPage.ReplaceAllStringFunc(readme, func(link string) string {
		parts := linkToPage.FindStringSubmatch(link)
		text, section := parts[1], parts[2]
		filled := numberAndUnit.ReplaceAllStringFunc(text, func(quoted string) string {
			parts := numberAndUnit.FindStringSubmatch(quoted)
			space, unit := parts[2], parts[3]
			value, known := values[headline{section, unit}]
			if !known {
				faults = append(faults, fmt.Errorf("README.md: %q in %s is none of those in bench/results/headlines.go",
					quoted, link))
			}
			if value == "" {
				return quoted
			}
			return value + space + unit
		})
		return "[" + filled + link[len("["+text):]
	})
	return readme, errors.Join(faults...)
}
