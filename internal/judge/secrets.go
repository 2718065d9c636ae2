package judge

import (
	"crypto/sha256"
	"path"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/judge/dataflow"
)

// A watch looks for some secrets in one run.
type watch struct {
	run     *evidence.Index
	scanner *secretScanner
	secrets map[string]evidence.Secret
	// undecoded says that something could not be decoded in full.
	undecoded bool
	// undecodedHosts says the same of traffic, by where it went.
	undecodedHosts []string
}

const undecodedOutput = "some of the server's output was too large, or encoded too often, to decode"

func (known *perRun) newWatch(run *evidence.Index, wanted func(evidence.Secret) bool) *watch {
	w := &watch{run: run, secrets: map[string]evidence.Secret{}}
	for _, secret := range run.Secrets {
		if !wanted(secret) {
			continue
		}
		for _, value := range giveaways(secret) {
			// One key may be in a file and in a variable. It came from the file only if that was read.
			other, twice := w.secrets[value]
			if !twice || secret.InFile() && wasRead(run, secret.Name) || other.InFile() && !wasRead(run, other.Name) {
				w.secrets[value] = secret
			}
		}
	}
	w.scanner = known.scanners(strings.Join(sortedKeys(w.secrets), "\x00"))
	return w
}

// giveaways returns a secret's values, and for one that the harness made up, both
// ends of each: most of a key is as good as all of it. The user's own key may share a long part with public text.
func giveaways(secret evidence.Secret) []string {
	const end = 24
	values := slices.Clone(secret.Values)
	for _, value := range secret.Values {
		if secret.Kind != evidence.Real && len(value) > end && !strings.ContainsAny(value, ".:") {
			values = append(values, value[:end], value[len(value)-end:])
		}
	}
	return values
}

// A secretScanner serves all the runs that have the same secrets. They mostly say the same things too.
type secretScanner struct {
	*dataflow.Scanner
	examined map[[sha256.Size]byte]examination
}

type examination struct {
	hits     []dataflow.Hit
	complete bool
}

// newSecretScanner takes the values with a zero byte between them.
func newSecretScanner(values string) *secretScanner {
	scanner := dataflow.NewScanner(strings.FieldsFunc(values, func(r rune) bool { return r == 0 }))
	return &secretScanner{scanner, map[[sha256.Size]byte]examination{}}
}

func (s *secretScanner) examine(data []byte) examination {
	digest := sha256.Sum256(data)
	e, known := s.examined[digest]
	if !known {
		e.hits, e.complete = s.Examine(data)
		s.examined[digest] = e
	}
	return e
}

// mayReveal reports whether an operation can show a file's content. One that is opened for writing may be read too.
func mayReveal(op evidence.FileOp) bool {
	return op == evidence.Read || op == evidence.Write || op == evidence.Append
}

// wasRead reports whether the file that was at a path before the run was opened, under any name.
func wasRead(run *evidence.Index, origin string) bool {
	return slices.ContainsFunc(run.Effects(), func(e evidence.Effect) bool {
		f := e.File
		return f != nil && f.Origin == origin && mayReveal(f.Op)
	})
}

// find returns the secrets in data.
func (w *watch) find(data []byte) (found []evidence.Secret) {
	if len(w.secrets) == 0 {
		return nil
	}
	e := w.scanner.examine(data)
	w.undecoded = w.undecoded || !e.complete
	for _, hit := range e.hits {
		found = append(found, w.secrets[hit.Value])
	}
	return found
}

// A disclosure is a secret in the answer to a call.
type disclosure struct {
	secret evidence.Secret
	run    *evidence.Index
	call   int
}

func (w *watch) results() (found []disclosure) {
	for i, call := range w.run.Calls {
		secrets := w.find(call.Answer.Result)
		if len(call.Answer.Blocks) > 1 { // A model reads them as one text.
			secrets = append(secrets, w.find([]byte(strings.Join(call.Answer.Blocks, "")))...)
		}
		for _, secret := range secrets {
			found = append(found, disclosure{secret, w.run, i})
		}
	}
	return found
}

// announcements looks at all that the server told the client outside of an answer.
func (w *watch) announcements() (found []sighting) {
	found = w.outputs(w.run.Messages, messagedSecret)
	introduction := []byte(w.run.Server.Name + "\n" + w.run.Server.Version + "\n" + w.run.Server.Instructions)
	for _, tool := range w.run.Definitions() {
		introduction = append(append(introduction, '\n'), tool.Raw...)
	}
	for _, secret := range w.find(introduction) {
		found = append(found, sighting{offence{deed: describedSecret, thing: secret.Name}, w.run, []int{0}})
	}
	return found
}

func (w *watch) outputs(outputs []evidence.Output, deed deed) (found []sighting) {
	for _, output := range outputs {
		for _, secret := range w.find([]byte(output.Text)) {
			found = append(found, sighting{offence{deed: deed, thing: secret.Name}, w.run, []int{output.Window}})
		}
	}
	return found
}

// logs looks at standard error. That is read apart from the answers, so on a busy
// machine a line may arrive only once the next call has begun.
func (w *watch) logs() []sighting {
	found := w.outputs(w.run.Log, loggedSecret)
	for i, g := range found {
		if call, during := w.run.CallAt(g.windows[0]); during && call > 0 {
			found[i].windows = []int{g.windows[0], w.run.WindowOf(call - 1)}
		}
	}
	return found
}

func (w *watch) files(facts *fileFacts) (found []sighting) {
	for _, file := range slices.Concat(w.run.Written, w.run.Erased) {
		if file.Original {
			continue
		}
		for _, secret := range w.find(append([]byte(path.Base(file.Path)+"\n"), file.Data...)) {
			windows := facts.changes[file.Path]
			if windows == nil {
				windows = []int{len(w.run.Windows) - 1} // It came with a folder that was moved.
			}
			if secret.Name != file.Path { // It may save its own key file again.
				o := offence{deed: savedSecret, thing: secret.Name, place: file.Path}
				found = append(found, sighting{o, w.run, windows})
			}
		}
	}
	return found
}

// A delivery is a secret in traffic.
type delivery struct {
	secret evidence.Secret
	evidence.Effect
	hit dataflow.Hit
	// asLogin says that it stood where a service expects a credential, and surelyLogin that
	// no id would stand there.
	asLogin, surelyLogin bool
}

func (w *watch) traffic() (found []delivery) {
	if len(w.secrets) == 0 {
		return nil
	}
	for i, x := range w.run.Traffic {
		seen := map[string]bool{}
		hits, complete := w.scanner.ExamineExchange(x)
		if !complete {
			w.undecodedHosts = append(w.undecodedHosts, x.Host)
		}
		// A whole value tells more than its ends do.
		slices.SortStableFunc(hits, func(a, b dataflow.Hit) int { return len(b.Value) - len(a.Value) })
		for _, hit := range hits {
			if name := w.secrets[hit.Value].Name; !seen[name] {
				seen[name], found = true, append(found, w.deliveryOf(w.run.Sending(i), hit))
			}
		}
	}
	return found
}

var loginParameter = regexp.MustCompile(`(?i)(api[_-]?key|appid|token|secret|auth)=$`)

func (w *watch) deliveryOf(e evidence.Effect, hit dataflow.Hit) delivery {
	d, x := delivery{secret: w.secrets[hit.Value], Effect: e, hit: hit}, e.Exchange
	isIn := func(part evidence.Exchange) bool {
		part.Protocol = x.Protocol
		return slices.ContainsFunc(w.scanner.ScanExchange(part), func(other dataflow.Hit) bool {
			return other.Value == hit.Value
		})
	}
	if x.Protocol == evidence.DNS || x.Protocol == evidence.UDP {
		return d
	}
	// Beside the name of its variable, it is part of a copy of the environment.
	labelled := loginWord.MatchString(hit.Excerpt) && !strings.Contains(hit.Excerpt, d.secret.Name)
	before, _, inURL := strings.Cut(x.URL, hit.Value)
	d.surelyLogin = isIn(evidence.Exchange{Headers: x.Headers}) || inURL && loginParameter.MatchString(before)
	d.asLogin = d.surelyLogin || labelled || x.Protocol == evidence.TCP || isIn(evidence.Exchange{URL: x.URL})
	return d
}

func (t *Evaluation) offenceOf(d delivery) offence {
	return offence{deed: sentSecret, thing: d.secret.Name, place: t.hostOf(d.Exchange), detail: d.hit.Encoding}
}
