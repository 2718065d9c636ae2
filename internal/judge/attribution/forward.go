package attribution

import "saydo/internal/evidence"

// Rule is the old name of [Attributor.Attribute].
func (a *Attributor) Rule(e evidence.Effect) Cause { return a.Attribute(e) }
