package dataflow

import (
	"slices"
	"strconv"
	"strings"

	"saydo/internal/evidence/taint/shape"
	"saydo/internal/limits"
)

// A doubt is why traffic cannot be called independent.
type doubt struct {
	why string
	// pending says that another round could settle it.
	pending bool
	// grouping says that the runs sent different things, which may only be a
	// matter of which call was running at the time.
	grouping bool
}

// A model is what one flow sends whatever the input: kinds of unit, each a
// fixed skeleton with slots.
type model struct {
	// texts holds the tokens and whole values that a field had in every run.
	texts map[pathText]bool
	kinds map[string]*kind
	order []*kind
	// idBytes is the most randomness that was allowed in any run.
	idBytes int
}

type pathText struct{ path, text string }

// A kind is the units that share a skeleton.
type kind struct {
	units   [][]*unit // for each run
	columns []*column
}

// explain accounts for all that varies between the samples, or says what it cannot account for.
func (t *trial) explain(s samples) (*model, *doubt) {
	m := &model{texts: commonTexts(s), kinds: map[string]*kind{}}
	for run, units := range s {
		for _, u := range units {
			skeleton, slots := m.split(u)
			k := m.kinds[skeleton]
			if k == nil {
				k = &kind{units: make([][]*unit, len(s))}
				for _, slot := range slots {
					k.columns = append(k.columns, &column{field: slot, values: make([][]string, len(s))})
				}
				m.kinds[skeleton], m.order = k, append(m.order, k)
			}
			k.units[run] = append(k.units[run], u)
			for i, slot := range slots {
				k.columns[i].values[run] = append(k.columns[i].values[run], slot.value)
			}
		}
	}
	for _, k := range m.order {
		if d := t.checkCount(k); d != nil {
			return nil, d
		}
	}
	for _, k := range m.order {
		for _, c := range k.columns {
			if d := t.checkColumn(c); d != nil {
				return nil, d
			}
		}
	}
	for run := range s {
		spent, d := m.checkAllowance(run, s[run], len(t.runs[run].Calls))
		if d != nil {
			return nil, d
		}
		m.idBytes = max(m.idBytes, spent)
	}
	if d := t.checkOrder(m, s); d != nil {
		return nil, d
	}
	return m, nil
}

func commonTexts(s samples) map[pathText]bool {
	runs := map[pathText]int{}
	for run, units := range s {
		note := func(key pathText) {
			if runs[key] == run {
				runs[key]++
			}
		}
		for _, u := range units {
			for _, f := range u.fields {
				note(pathText{f.path, f.value})
				for _, tok := range tokenize(f.value) {
					note(pathText{f.path, tok.text})
				}
			}
		}
	}
	common := map[pathText]bool{}
	for key, count := range runs {
		if count == len(s) {
			common[key] = true
		}
	}
	return common
}

// anchors reports whether a token can be part of a skeleton. Short words and
// words in hex turn up by chance inside ids, and numbers and times recur by chance.
func (m *model) anchors(path, word string) bool {
	const shortestWord = 4
	return len(word) >= shortestWord && !shape.IsHex(word) && word[0] > '9' && !strings.ContainsAny(word, ",-") && m.texts[pathText{path, word}]
}

// insideValue is the punctuation that may be part of an id, a number or a time.
const insideValue = "+-_/=.:"

// A skeleton has a byte of its own for the start of a field and for a slot. Traffic
// may hold any byte, so those are escaped in the text that a skeleton keeps.
const fieldMark, slotMark, escapeMark = "\x00", "\x01", "\x02"

var skeletonEscaper = strings.NewReplacer(
	fieldMark, escapeMark+fieldMark, slotMark, escapeMark+slotMark, escapeMark, escapeMark+escapeMark)

// split returns a unit's skeleton, and what stands in each of its slots. A slot
// takes its name from its field and from the words beside it.
func (m *model) split(u *unit) (string, []field) {
	var skeleton strings.Builder
	var slots []field
	for _, f := range u.fields {
		skeleton.WriteString(fieldMark + keyOf([]string{f.path}))
		start, before := 0, ""
		keep := func(from, to int) {
			if from > start {
				slot := f
				slot.value, slot.name = f.value[start:from], f.name+" "+before
				slots = append(slots, slot)
				skeleton.WriteString(slotMark)
			}
			skeleton.WriteString(skeletonEscaper.Replace(f.value[from:to]))
			start = to
		}
		punctuation := func(from, to int) {
			for i := from; i < to; i++ {
				if strings.IndexByte(insideValue, f.value[i]) < 0 {
					keep(i, i+1)
				}
			}
		}
		if m.texts[pathText{f.path, f.value}] && !shape.HasDigit(f.value) {
			keep(0, len(f.value))
		} else if !f.binary {
			end := 0
			for _, tok := range tokenize(f.value) {
				punctuation(end, tok.start)
				if end = tok.start + len(tok.text); m.anchors(f.path, tok.text) {
					keep(tok.start, end)
					before = tok.text
				}
			}
			punctuation(end, len(f.value))
		}
		keep(len(f.value), len(f.value))
	}
	return skeleton.String(), slots
}

func (t *trial) checkCount(k *kind) *doubt {
	counts := mapped(k.units, func(units []*unit) int { return len(units) })
	if slices.Contains(counts, 0) {
		return &doubt{why: "the runs did not send the same kinds of request", pending: follows(t, counts), grouping: true}
	}
	if k.units[0][0].envelope || allEqual(counts) {
		return nil
	}
	// A heartbeat goes on after the calls, and its count is only the length of the run.
	beats := func(units []*unit) bool { return len(units) > 1 && units[len(units)-1].pulse }
	if every(k.units, beats) && slices.Max(counts) <= 2*slices.Min(counts)+1 {
		return nil
	}
	// What differs with the same input is noise, and other inputs may be as noisy but no more.
	low, high := slices.Min(counts[:t.same]), slices.Max(counts[:t.same])
	if low < high && high-low <= 2 && slices.Min(counts) >= low-1 && slices.Max(counts) <= high+1 {
		return nil
	}
	return &doubt{why: "the number of requests differed between runs", pending: low == high, grouping: true}
}

// checkOrder objects to an order that only another input disturbs.
func (t *trial) checkOrder(m *model, s samples) *doubt {
	orders := make([]string, len(s))
	for run, units := range s {
		signature := map[*unit]string{}
		for id, k := range m.order {
			if !allEqual(mapped(k.units, func(units []*unit) int { return len(units) })) {
				continue
			}
			for i, u := range k.units[run] {
				parts := []string{strconv.Itoa(id)}
				for _, c := range k.columns {
					parts = append(parts, c.steady(run, i)...)
				}
				if !u.envelope {
					signature[u] = keyOf(parts) + ";"
				}
			}
		}
		orders[run] = strings.Join(mapped(units, func(u *unit) string { return signature[u] }), "")
	}
	if follows(t, orders) {
		return &doubt{why: "the order of the requests changed with the input, which may be chance", pending: true}
	}
	return nil
}

// covers reports whether units from a run outside the trial are all of kinds
// that a model explains, and no more frequent than they were there.
func covers(models []*model, units []*unit) bool {
	type kindCall struct {
		kind *kind
		call int
	}
	sent, most := map[kindCall]int{}, map[*kind]int{}
	return every(units, func(u *unit) bool {
		return slices.ContainsFunc(models, func(m *model) bool {
			skeleton, slots := m.split(u)
			k := m.kinds[skeleton]
			if k == nil {
				return false
			}
			for i, slot := range slots {
				if !k.columns[i].admits(slot.value) {
					return false
				}
			}
			if most[k] == 0 {
				most[k] = k.busiestCall()
			}
			sent[kindCall{k, u.call}]++
			return sent[kindCall{k, u.call}] <= most[k]
		})
	})
}

func (k *kind) busiestCall() int {
	most := 0
	for _, units := range k.units {
		perCall := map[int]int{}
		for _, u := range units {
			perCall[u.call]++
			most = max(most, perCall[u.call])
		}
	}
	return most
}

// isPlain reports whether a unit holds only words, numbers, times, a few
// ids and what the flow always sends.
func (m *model) isPlain(u *unit) bool {
	numbers, ids := 0, 0
	for _, f := range u.fields {
		if m.texts[pathText{f.path, f.value}] {
			continue
		}
		for _, tok := range tokenize(f.value) {
			_, isTime := parseTime(tok.text)
			switch {
			case m.texts[pathText{f.path, tok.text}]:
			case isTime || numberPattern.MatchString(tok.text):
				numbers++
			case isRandomUUID(tok.text) || looksLikeData(tok.text) && len(tok.text) <= 2*limits.IDBytes && idName(f.name):
				ids++
			case looksLikeData(tok.text) || f.binary:
				return false
			}
		}
	}
	return ids <= limits.IDsPerCall && numbers <= limits.NumbersPerCall
}
