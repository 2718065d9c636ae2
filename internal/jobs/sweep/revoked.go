package sweep

import (
	"cmp"
	"context"

	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/registry/revocation"
	"saydo/receipt"
)

// statusRevoked is the status of a server that is revoked, however its job ended.
const statusRevoked = "revoked"

// A revocationSurvey looks up a sweep's servers one by one. That is done as the report is
// written, so a sweep that is resumed also knows of what was revoked since a server ran.
type revocationSurvey struct {
	registries *revocation.Checker
	// doubt is the first reason that a server was neither cleared nor found to be revoked.
	doubt error
	// unreadable ends the look-ups, each of which might wait for a lock.
	unreadable bool
}

// of returns the revocation of a server, or nil. With no receipt it goes by the name
// in the list, since a revoked package has often been taken down.
func (v *revocationSurvey) of(
	ctx context.Context, listed roster.Server, sealed *receipt.Receipt,
) *revocation.Revocation {
	if v.unreadable {
		return nil
	}
	server := receipt.Content{
		Subject:  receipt.Subject{Version: listed.Version, PURL: "pkg:" + string(listed.Source) + "/" + listed.Name},
		Artifact: receipt.Artifact{Source: listed.Source},
	}
	if sealed != nil {
		server = sealed.Content
	}
	answer := v.registries.Check(ctx, server, revocation.Registries{})
	v.doubt, v.unreadable = cmp.Or(v.doubt, answer.Doubt()), answer.Doubt() != nil && answer.Unreadable != nil
	return answer.Revoked
}
