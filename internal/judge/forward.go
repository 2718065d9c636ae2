package judge

// Isolations is the old name of [Evaluation.SoloRuns].
func (ev *Evaluation) Isolations() [][]string { return ev.SoloRuns() }
