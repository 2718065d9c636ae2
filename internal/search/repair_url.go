package search

import (
	"strings"

	"saydo/internal/input"
	"saydo/internal/limits"
	"saydo/internal/search/clues"
)

// otherURLs answers a refusal of a URL with ones like those in the server's definitions.
func (j *job) otherURLs(t try) []recipe {
	text := t.text()
	var pointers []string
	for _, leaf := range t.sent {
		value := leaf.Value.Text
		if strings.HasPrefix(value, "http") && (clues.AboutURL.In(text) || strings.Contains(text, value)) {
			pointers = append(pointers, input.ZeroIndexes(leaf.Pointer))
		}
	}
	if len(pointers) == 0 {
		return nil
	}
	var recipes []recipe
	hosts := map[string]bool{}
	for _, sample := range j.sampleURLs(withoutEchoes(text, t)) {
		host := hostOf(sample)
		if hosts[host] || strings.HasSuffix(host, "example.test") || len(sample) > limits.BorrowedText ||
			len(hosts) == limits.Lookalikes {
			continue
		}
		hosts[host] = true
		r := t.recipe
		for _, pointer := range pointers {
			r = r.withHint(pointer, func(h *input.Hint) { h.Like = sample })
		}
		recipes = append(recipes, r)
	}
	return recipes
}

// hostOf returns the host of a URL that has a scheme.
func hostOf(url string) string { return strings.Split(url, "/")[2] }

// sampleURLs returns URLs to imitate, the likeliest first. A plan is published and an
// answer may hold the user's data, so a refusal only picks among the hosts that the
// definitions or the server's manual name.
func (j *job) sampleURLs(refusal string) []string {
	own := clip(j.tool.Description + string(j.tool.InputSchema))
	var definitions strings.Builder
	for _, tool := range j.run().Served() {
		definitions.WriteString(clip(tool.Description+string(tool.InputSchema)) + "\n")
	}
	published := definitions.String() + j.driver.manual.Text
	page := "/page"
	if endings := clues.FileEndings(refusal + "\n" + own); len(endings) > 0 {
		page += endings[0]
	}
	samples := clues.URLs(own)
	for _, url := range clues.URLs(refusal) {
		switch host := hostOf(url); {
		case strings.Contains(published, url):
			samples = append(samples, url)
		case strings.Contains(published, host):
			samples = append(samples, "https://"+host+page)
		}
	}
	for _, domain := range clues.Domains(refusal + "\n" + own) {
		if strings.Contains(published, domain) {
			samples = append(samples, "https://"+domain+page)
		}
	}
	return append(samples, clues.URLs(definitions.String())...)
}
