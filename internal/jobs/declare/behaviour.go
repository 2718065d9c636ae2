package declare

import (
	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/judge"
	"saydo/internal/judge/dataflow"
	"saydo/receipt"
)

// A behaviour is one kind of thing that a server was seen to do, such as writing files.
type behaviour struct {
	seen bool
	// tools holds those that did it, or may have.
	tools map[string]bool
	// targets holds the hosts, paths or programs, less those that the caller named.
	targets map[string]bool
	// callersHost says that the caller named one of the hosts.
	callersHost bool
	// pathArgs holds the names of the arguments in which the caller named a path.
	pathArgs map[string]bool
}

func newBehaviour() *behaviour {
	return &behaviour{tools: map[string]bool{}, targets: map[string]bool{}, pathArgs: map[string]bool{}}
}

func (b *behaviour) noteOwner(owner evidence.Owner) {
	b.seen = true
	b.tools[owner.Tool] = true
	for _, suspect := range owner.Suspects {
		b.tools[suspect] = true
	}
}

func (b *behaviour) noteFlow(flow dataflow.Flow) {
	b.noteOwner(flow.Owner)
	if flow.NamedByCaller {
		b.callersHost = true
	} else if declaration.ValidHost(flow.Host) {
		b.targets[flow.Host] = true
	}
}

// notePath records a path as the argument that led to it, or else as itself.
func (b *behaviour) notePath(e evidence.Effect, p string) {
	if call, _ := e.Call(); call.Purpose == evidence.Hostile && p == evidence.Workspace {
		return // An awkward call's empty path led here, and ordinary calls have shown that argument to be a path.
	}
	switch name := argumentFor(e, p); {
	case name != "":
		b.pathArgs[name] = true
	case e.File.Op == evidence.MakeDir:
		b.targets[p+"/"] = true
	default:
		b.targets[p] = true
	}
}

// networkBehaviour returns who the server contacted, and who it may have sent input to. Tools
// that did not complete count here too, so that the bounds still hold once they are covered.
func networkBehaviour(ev *judge.Evaluation) (network, data *behaviour) {
	network, data = newBehaviour(), newBehaviour()
	for _, flow := range ev.Flows() {
		if flow.Phase == receipt.Installing {
			continue
		}
		network.noteFlow(flow)
		if flow.Relation != receipt.InputIndependent {
			data.noteFlow(flow)
		}
	}
	for e, owner := range ev.Effects() {
		if e.Listener != nil && !evidence.IsLoopback(e.Listener.Address) {
			network.noteOwner(owner)
		} else if e.Exchange != nil && judge.Resolver(e.Exchange) != "" {
			network.targets[judge.Resolver(e.Exchange)] = true
		}
	}
	return network, data
}

// localBehaviour returns what the server did on its own machine.
func localBehaviour(ev *judge.Evaluation) (writes, reads, programs *behaviour) {
	writes, reads, programs = newBehaviour(), newBehaviour(), newBehaviour()
	for e, owner := range ev.Effects() {
		switch {
		case e.Run.Role.Counts().Excuse != "":
		case e.Program != nil:
			programs.noteOwner(owner)
			if !e.Program.Forked {
				programs.targets[e.Target()] = true
			}
		case e.File == nil:
		case e.File.Op.Changes():
			writes.noteOwner(owner)
			writes.notePath(e, e.File.History.FinalName(e.File.Path))
			if e.File.Op == evidence.Rename {
				writes.notePath(e, e.File.History.FinalName(e.File.From))
			}
		case e.File.Origin != "":
			reads.notePath(e, e.File.Origin)
		}
	}
	return writes, reads, programs
}
