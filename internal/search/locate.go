package search

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/input"
	"saydo/internal/limits"
)

var (
	endingText = regexp.MustCompile(`(?:^|[\s(\[*'",/|` + "`" + `])(\.[a-z][a-z0-9]{1,7})\b`)
	takenWords = regexp.MustCompile(`(?i)already exists|file exists`)
	aboutURL   = regexp.MustCompile(`(?i)\b(ur[li]s?|links?|domains?|host(name)?s?)\b`)
	urlText    = regexp.MustCompile(`(https?://[a-z0-9-]+(?:\.[a-z0-9-]+)+(?:/[\w./-]*\w)?)`)
	domainText = regexp.MustCompile(`\b(?:from|on|under|be|domains?:|hosts?:) (?:the |an? )?['"]?((?:[a-z0-9-]+\.)+[a-z]{2,})\b`)
)

// fileEnding returns the ending of an argument that names a file of the workspace, or "".
func fileEnding(value any) string {
	text, _ := value.(string)
	if strings.ContainsAny(text, " :@") || input.MarkersIn(path.Base(text)) == nil {
		return ""
	}
	return path.Ext(text)
}

// otherFiles answers a refusal that is about a file: with one that an earlier call
// made, with the endings that it lists, or with one of the workspace's own.
func (j *job) otherFiles(t try, text string) []recipe {
	files := slices.DeleteFunc(input.Leaves(j.example(t.recipe).Arguments), func(l input.Leaf) bool { return fileEnding(l.Value) == "" })
	echoed := slices.DeleteFunc(slices.Clone(files), func(l input.Leaf) bool { return !strings.Contains(text, path.Base(l.Text())) })
	if len(echoed) > 0 {
		files = echoed
	}
	listed := j.endings(withoutEchoes(text, t))
	var recipes []recipe
	for _, file := range files {
		own, pointer := fileEnding(file.Value), input.General(file.Pointer)
		missing := len(echoed) > 0 && notFound.MatchString(text)
		endings := slices.DeleteFunc(slices.Clone(listed), func(ending string) bool { return ending == own })
		if missing {
			endings = append(endings, own)
		}
		if _, reused := t.links[file.Pointer]; reused && takenWords.MatchString(text) && len(echoed) > 0 {
			recipes = append(recipes, t.unlinked(file.Pointer))
		}
		if made, ok := j.memory.file(endings); ok {
			r := t.recipe
			r.links = with(r.links, file.Pointer, made)
			recipes = append(recipes, r)
		}
		for _, ending := range endings[:min(len(endings), limits.Lookalikes)] {
			r, hint := t.unlinked(file.Pointer), t.Hints[pointer]
			if ending == own {
				r.Existing = true
			} else {
				hint.Ending = ending
				r.Hints = with(r.Hints, pointer, hint)
			}
			recipes = append(recipes, r)
		}
	}
	return recipes
}

// endings returns the file endings in a refusal, first those that it and the tool name most.
func (j *job) endings(refusal string) []string {
	endings := unique(captures(endingText, refusal))
	all := refusal + j.tool.Description + string(j.tool.InputSchema)
	slices.SortStableFunc(endings, func(a, b string) int { return strings.Count(all, b) - strings.Count(all, a) })
	return endings
}

// file returns the first file with one of some endings that a call made.
func (m memory) file(endings []string) (fact, bool) {
	i := slices.IndexFunc(m, func(f fact) bool { return slices.Contains(endings, fileEnding(f.given)) })
	if i < 0 {
		return fact{}, false
	}
	return m[i], true
}

// rememberFiles notes the files that a tool accepted only once they were of the right kind.
func (j *job) rememberFiles() {
	for pointer, link := range j.best.links {
		if j.best.progress == answered && fileEnding(link.given) != "" {
			j.files = with(j.files, pointer, link)
		}
	}
}

// withKnownFiles returns a tool's first recipe, with the files that other tools insisted on.
func (j *job) withKnownFiles() (r recipe) {
	for _, leaf := range input.Leaves(j.example(r).Arguments) {
		if file, ok := j.files[leaf.Pointer]; ok && fileEnding(leaf.Value) != "" {
			r.links = with(r.links, leaf.Pointer, file)
		}
	}
	return r
}

// otherURLs answers a refusal of a URL with ones like those in the server's definitions.
func (j *job) otherURLs(t try, text string) []recipe {
	var pointers []string
	for _, leaf := range input.Leaves(t.call.Arguments) {
		blamed := aboutURL.MatchString(text) || strings.Contains(text, leaf.Text())
		if blamed && strings.HasPrefix(leaf.Text(), "http") {
			pointers = append(pointers, input.General(leaf.Pointer))
		}
	}
	if len(pointers) == 0 {
		return nil
	}
	samples := j.sampleURLs(withoutEchoes(text, t))
	var recipes []recipe
	hosts := map[string]bool{}
	for _, sample := range samples {
		host := strings.Split(sample, "/")[2]
		if hosts[host] || strings.HasSuffix(host, "example.test") || len(sample) > limits.BorrowedText ||
			len(hosts) == limits.Lookalikes {
			continue
		}
		hosts[host] = true
		r := t.recipe
		for _, pointer := range pointers {
			hint := r.Hints[pointer]
			hint.Like = sample
			r.Hints = with(r.Hints, pointer, hint)
		}
		recipes = append(recipes, r)
	}
	return recipes
}

// sampleURLs returns URLs to imitate, the likeliest first. A plan is published and an
// answer may hold the user's data, so a refusal only picks among the hosts that the
// definitions or the server's manual name.
func (j *job) sampleURLs(refusal string) []string {
	own, others := clip(j.tool.Description+string(j.tool.InputSchema)), strings.Builder{}
	for _, tool := range j.session.Run().Served() {
		others.WriteString(clip(tool.Description+string(tool.InputSchema)) + "\n")
	}
	published := others.String() + j.docs.text
	page := "/page" + capture(endingText, refusal+"\n"+own)
	samples := captures(urlText, own)
	for _, url := range captures(urlText, refusal) {
		if host := strings.Split(url, "/")[2]; strings.Contains(published, url) {
			samples = append(samples, url)
		} else if strings.Contains(published, host) {
			samples = append(samples, "https://"+host+page)
		}
	}
	for _, domain := range captures(domainText, refusal+"\n"+own) {
		if strings.Contains(published, domain) {
			samples = append(samples, "https://"+domain+page)
		}
	}
	return append(samples, captures(urlText, others.String())...)
}
