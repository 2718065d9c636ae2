package harness

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence"
)

// resolve returns the surface that an example names, if a client could call it now.
// What is not listed is not called: an error for it would be the harness's doing.
func (s *Session) resolve(ctx context.Context, name string) (evidence.Tool, bool) {
	s.followNotices(ctx)
	if surface, ok := s.lookUp(name); ok {
		return surface, true
	}
	s.Review(ctx)
	return s.lookUp(name)
}

func (s *Session) lookUp(name string) (evidence.Tool, bool) {
	if surface, ok := s.Offered(name); ok {
		return surface, true
	}
	if _, chosen := s.counterparts[name]; !chosen {
		if counterpart := s.counterpart(name); counterpart != "" {
			s.counterparts[name] = counterpart
		}
	}
	return s.Offered(s.counterparts[name])
}

// counterpart returns the resource that a replay reads in place of one whose URI
// held a marker or a random id, and so is another in each run. It is the most
// similar of those that the plan does not name, or "" if there is none.
func (s *Session) counterpart(name string) string {
	// The examples of these runs may be a publisher's, and then nothing else may be called.
	declared := s.run.Role == evidence.Primary || s.run.Role == evidence.Live
	_, withdrawn := s.offer.wasTool[name]
	if declared || withdrawn || !strings.HasPrefix(name, evidence.Resource.Qualify("")) {
		return ""
	}
	taken := map[string]bool{}
	for _, example := range s.plan.Examples {
		taken[example.Tool] = true
	}
	for _, counterpart := range s.counterparts {
		taken[counterpart] = true
	}
	// Every candidate shares "resource", and must share its scheme too.
	best, mostShared := "", 1
	for _, surface := range s.run.Listings[len(s.run.Listings)-1].Others {
		if surface.Kind != evidence.Resource || taken[surface.Name] {
			continue
		}
		if shared := sharedWords(name, surface.Name); shared > mostShared {
			best, mostShared = surface.Name, shared
		}
	}
	return best
}

var uriWord = regexp.MustCompile(`[\pL\pN]+`)

// sharedWords counts the places at which two texts have the same word. It is 0
// unless they have the same punctuation.
func sharedWords(a, b string) int {
	word := uriWord
	if !slices.Equal(word.Split(a, -1), word.Split(b, -1)) {
		return 0
	}
	shared, others := 0, word.FindAllString(b, -1)
	for i, w := range word.FindAllString(a, len(others)) {
		if w == others[i] {
			shared++
		}
	}
	return shared
}
