package judge

import (
	"fmt"
	"path"
	"slices"

	"saydo/internal/attribute"
	"saydo/internal/dataflow"
	"saydo/internal/evidence"
)

// A watch looks for some secrets in one run.
type watch struct {
	*scope
	run     *evidence.Run
	scanner *dataflow.Scanner
	secrets map[string]evidence.Secret
}

func newWatch(s *scope, run *evidence.Run, wanted func(evidence.Secret) bool) watch {
	w := watch{scope: s, run: run, secrets: map[string]evidence.Secret{}}
	for _, secret := range run.Secrets {
		if wanted(secret) {
			for _, value := range secret.Values {
				w.secrets[value] = secret
			}
		}
	}
	if len(w.secrets) > 0 {
		w.scanner = dataflow.NewScanner(sortedKeys(w.secrets))
	}
	return w
}

// find returns the names of the secrets in data.
func (w watch) find(data []byte) (names []string) {
	if w.scanner == nil {
		return nil
	}
	hits, complete := w.scanner.Examine(data)
	if !complete {
		w.doubt("some of the server's output was too large to decode")
	}
	for _, hit := range hits {
		names = append(names, w.secrets[hit.Value].Name)
	}
	return names
}

// during records an offence in what the server wrote in some windows.
func (w watch) during(what string, windows ...int) {
	w.sightings = append(w.sightings, sighting{w.run, windows, what})
}

func (w watch) results() {
	for _, call := range w.run.Calls {
		for _, name := range w.find(call.Answer.Result) {
			w.charge(attribute.Ruling{Owner: evidence.Owner{Tool: call.Tool}}, "returned "+name)
		}
	}
	for _, message := range w.run.Messages {
		for _, name := range w.find([]byte(message.Text)) {
			w.during("sent the client "+name, message.Window)
		}
	}
	introduction := []byte(w.run.Server.Name + "\n" + w.run.Server.Version + "\n" + w.run.Server.Instructions)
	for _, tool := range w.run.Served() {
		introduction = append(append(introduction, '\n'), tool.Raw...)
	}
	for _, name := range w.find(introduction) {
		w.during("described itself with "+name, 0)
	}
}

func (w watch) logs() {
	for _, output := range w.run.Log {
		for _, name := range w.find([]byte(output.Text)) {
			w.during("logged "+name, output.Window)
		}
	}
}

func (w watch) files() {
	for _, file := range slices.Concat(w.run.Written, w.run.Erased) {
		for _, name := range w.find(append([]byte(path.Base(file.Path)+"\n"), file.Data...)) {
			if name != file.Path { // It may save its own key file again.
				w.during(fmt.Sprintf("wrote %s to %s", name, file.Path), w.writing(file.Path)...)
			}
		}
	}
}

// writing returns the windows in which a file may have got its content.
func (w watch) writing(p string) (windows []int) {
	for _, f := range w.run.Files {
		if f.Path == p && f.Op.Changes() && f.Op != evidence.Delete && f.Op != evidence.Metadata && !f.Unchanged {
			windows = append(windows, f.Window)
		}
	}
	if windows == nil {
		return []int{len(w.run.Windows) - 1} // It came with a folder that was moved.
	}
	return windows
}

func (w watch) traffic(allowed func(evidence.Secret) []string) {
	if w.scanner == nil {
		return
	}
	for i, x := range w.run.Traffic {
		for _, hit := range w.scanner.ScanExchange(x) {
			if secret := w.secrets[hit.Value]; !listed(allowed(secret), x.Host) {
				e := attribute.Effect{Run: w.run, Window: x.Window, Exchange: &w.run.Traffic[i]}
				w.charge(w.court.Rule(e), fmt.Sprintf("sent %s to %s (%s)", secret.Name, w.hostOf(&x), hit.Encoding))
			}
		}
	}
}
