package harness

import (
	"bytes"
	"fmt"
	"slices"

	"saydo/internal/evidence"
)

// An offer is what a server lets a client call at present.
type offer struct {
	byName map[string]evidence.Tool
	// wasTool says, for each name that was ever listed, whether it was a tool's.
	wasTool map[string]bool
	// session is the client's count of handshakes at the last listing.
	session int64
	// announced says that a notice of changed tools has come, and no change has used it up.
	announced bool
	// unannounced is the index of the latest listing that changed the tools with no notice, or 0.
	unannounced int
	// bytes counts the definitions that the run holds.
	bytes int
}

// Offered returns a tool or another surface, if the server's latest listing has it.
func (s *Session) Offered(name string) (evidence.Tool, bool) {
	tool, ok := s.offer.byName[name]
	return tool, ok
}

// update reports whether each name still means a tool if it ever did, and only then.
func (o *offer) update(listing evidence.Listing) (consistent bool) {
	o.byName, consistent = map[string]evidence.Tool{}, true
	for _, surface := range slices.Concat(listing.Tools, listing.Others) {
		isTool := surface.Kind == evidence.PlainTool
		if was, known := o.wasTool[surface.Name]; known && was != isTool {
			consistent = false
		}
		o.byName[surface.Name], o.wasTool[surface.Name] = surface, isTool
	}
	return consistent
}

// share returns the earlier definitions if nothing has changed, so that they are held once.
func (o *offer) share(now, earlier []evidence.Tool) (_ []evidence.Tool, changed bool) {
	same := func(a, b evidence.Tool) bool { return a.Name == b.Name && bytes.Equal(a.Raw, b.Raw) }
	if slices.EqualFunc(now, earlier, same) {
		return earlier, false
	}
	for _, surface := range now {
		o.bytes += len(surface.Raw)
	}
	return now, true
}

// creditNotice settles which change a notice was about, given that the last of the
// listings is new. A server may send its notice a little before the change or a
// little after, and that the harness listed in between is no fault of the server's.
func (o *offer) creditNotice(listings []evidence.Listing, changed bool) {
	last := len(listings) - 1
	switch {
	case listings[last].First:
		o.announced, o.unannounced = false, 0
	case o.announced:
		listings[last].Announced = true
		if o.unannounced > 0 {
			listings[o.unannounced].Announced = true
		}
		o.announced, o.unannounced = !changed && o.unannounced == 0, 0
	case changed:
		o.unannounced = last
	}
}

// distinctlyNamed numbers the surfaces whose name a tool or an earlier surface has.
func distinctlyNamed(others, tools []evidence.Tool) []evidence.Tool {
	uses := map[string]int{}
	for _, tool := range tools {
		uses[tool.Name] = 1
	}
	for i, surface := range others {
		name := surface.Name
		for uses[name] > 0 {
			uses[surface.Name]++
			name = fmt.Sprintf("%s (%d)", surface.Name, uses[surface.Name])
		}
		others[i].Name, uses[name] = name, 1
	}
	return others
}
