package protect

import (
	"path/filepath"
	"slices"

	"saydo/internal/jsontree/inplace"
	"saydo/internal/problem"
	"saydo/internal/target/clientconfig"
	"saydo/internal/target/host"
)

// PrepareUndo plans to put back each entry that was protected. If the user named no
// config, that is in those of their clients, and in every other that they ever named.
func PrepareUndo(o Options) *Plan {
	configs := o.read()
	if len(o.Configs) == 0 {
		configs.Add(o.Dir, recordedConfigs(o)...)
	}
	p := newPlan(configs, o)
	p.Notes = nil // That a config lists no server is of no concern here.
	for _, entry := range configs.Entries {
		if entry.Permit == "" {
			continue
		}
		s := &Server{Entry: entry, Status: Planned}
		p.Servers = append(p.Servers, s)
		if err := s.revert(o); err != nil {
			s.fail(err)
		}
	}
	if p.Count(Planned) > 0 {
		p.Notes = []string{"The permits stay in " + o.Home.Data + ", under protect. What each server saved, " +
			"and any key that stood in its command, stays there under permits, by the id in its permit."}
	}
	return p
}

func recordedConfigs(o Options) (paths []string) {
	for _, path := range host.Glob(folder(o.Home), "*"+recordSuffix) {
		if r, _ := loadRecord(path); r != nil && host.IsFile(r.Config) { // A damaged one is reported with its entry.
			paths = host.AppendNew(paths, r.Config)
		}
	}
	return paths
}

// revert plans to put an entry back, and tries that on a copy.
func (s *Server) revert(o Options) error {
	r, err := loadRecord(recordPath(s.Permit))
	switch {
	case err != nil:
		return err
	case r == nil && filepath.Base(filepath.Dir(s.Permit)) == filepath.Base(folder(o.Home)):
		return problem.Inputf("its record %s is gone", recordPath(s.Permit)).WithHint(byHand)
	case r == nil:
		s.leave(Skipped, "it was not `saydo protect` that pointed it at `saydo run`", "")
		return nil
	case s.Fixing.Project != "" && len(o.Configs) == 0 && host.RealPath(r.Config) != host.RealPath(s.File):
		return problem.Inputf("it was protected in another config, whose secrets this project's would get").
			WithHint("if that is right, name it: saydo protect --undo %s", host.Quote(s.File))
	}
	s.Becomes = r.Shown
	if len(s.Args) > 2 || !slices.Contains(s.Args, "run") {
		s.Notes = append(s.Notes, "What you added to the command of `saydo run` goes with it.")
	}
	s.edit = func(now clientconfig.Entry, d *inplace.Document) error { return now.Revert(d, r.Changes) }
	_, trial, err := openConfig(s.File)
	if err != nil {
		return err
	}
	return s.edit(s.Entry, trial)
}
