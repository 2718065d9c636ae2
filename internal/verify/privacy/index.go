package privacy

import "bytes"

// A place is a kind of text in which a term was seen. Places combine as bits.
type place uint8

const (
	// inData is a value, a file or a file's name of the user's.
	inData place = 1 << iota
	// inMixed is a file that may as well be the server's own, such as its manual. Only its opaque words count.
	inMixed
	// inRecords is a binary file of the user's, whose strings run together.
	inRecords
	// inOwn is the server's own code, or what SayDo gave it.
	inOwn
	// inProgram is the server's compiled code, whose strings run together.
	inProgram
	// inLibrary is the code of its dependencies, where nearly any word can be found.
	inLibrary
	// inJoined is the user's data without the spaces and marks between its words, as in a slug.
	inJoined
)

// gramLength is the size of the n-grams by which a word is found inside another.
const gramLength = 6

// An index holds the terms of a text to publish, and where else each was seen. Other
// texts stream past it, so memory does not grow with the user's files.
type index struct {
	words map[string]bool
	terms map[string]*place
	grams map[uint64]place
	// filter spares most look-ups in grams.
	filter [1 << 14]uint64
}

func newIndex() *index {
	return &index{words: map[string]bool{}, terms: map[string]*place{}, grams: map[uint64]place{}}
}

// add enters the words and phrases of one text.
func (x *index) add(words []word) {
	for i, w := range words {
		x.addWord(w.folded)
		eachCamelPart([]byte(w.spelled), func(part []byte) { x.addTerm(string(bytes.ToLower(part))) })
		for n := 2; n <= longestPhrase && i+n <= len(words); n++ {
			x.addTerm(phrase(words[i : i+n]))
			if number := groupedNumber(words[i : i+n]); number != "" {
				x.addWord(number)
			}
		}
	}
}

// addWord enters a word, and the pieces by which it is found in another shape.
func (x *index) addWord(folded string) {
	if x.words[folded] {
		return
	}
	x.words[folded] = true
	x.addTerm(folded)
	eachPart(folded, x.addTerm)
	eachGram([]byte(folded), func(gram uint64) {
		x.grams[gram] = 0
		at, bit := slot(gram)
		x.filter[at] |= bit
	})
}

func (x *index) addTerm(term string) {
	if x.terms[term] == nil {
		x.terms[term] = new(place)
	}
}

// seen returns where a term was seen as a whole.
func (x *index) seen(term string) place {
	if p := x.terms[term]; p != nil {
		return *p
	}
	return 0
}

// scan notes the terms that data holds.
func (x *index) scan(data []byte, where place) {
	// recent holds the latest words, with spaces between, while all of them are terms.
	var recent, lower []byte
	count := 0
	mark := func(term []byte) bool {
		p := x.terms[string(term)]
		if p != nil {
			*p |= where
		}
		return p != nil
	}
	joined := joiner{index: x}
	eachWord(data, func(folded []byte, start, end int) {
		if where&inData != 0 {
			joined.next(data, folded, start, end)
		}
		if where&(inOwn|inLibrary) != where {
			x.scanGrams(folded, where)
		}
		eachCamelPart(data[start:end], func(part []byte) {
			lower = lower[:0]
			for _, c := range part {
				lower = append(lower, c|0x20)
			}
			mark(lower)
		})
		if !mark(folded) {
			recent, count = recent[:0], 0
			return
		}
		if count == longestPhrase {
			recent, count = append(recent[:0], recent[bytes.IndexByte(recent, ' ')+1:]...), count-1
		}
		if count > 0 {
			recent = append(recent, ' ')
		}
		recent, count = append(recent, folded...), count+1
		for tail := recent; bytes.IndexByte(tail, ' ') >= 0; tail = tail[bytes.IndexByte(tail, ' ')+1:] {
			mark(tail)
		}
	})
}

func (x *index) scanGrams(folded []byte, where place) {
	eachGram(folded, func(gram uint64) {
		if at, bit := slot(gram); x.filter[at]&bit != 0 {
			if seen, known := x.grams[gram]; known {
				x.grams[gram] = seen | where
			}
		}
	})
}

// overlap returns the length of the longest stretch of a word that was seen in one of some places.
func (x *index) overlap(folded string, where place) (longest int) {
	length := gramLength - 1
	eachGram([]byte(folded), func(gram uint64) {
		if x.grams[gram]&where == 0 {
			length = gramLength - 1
			return
		}
		length++
		longest = max(longest, length)
	})
	return longest
}

func eachGram(folded []byte, visit func(gram uint64)) {
	var gram uint64
	for i, c := range folded {
		gram = (gram<<8 | uint64(c)) & (1<<(8*gramLength) - 1)
		if i >= gramLength-1 {
			visit(gram)
		}
	}
}

func slot(gram uint64) (at int, bit uint64) {
	hash := gram * 0x9e3779b97f4a7c15 >> 44
	return int(hash / 64), 1 << (hash % 64)
}
