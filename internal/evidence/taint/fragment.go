package taint

import (
	"saydo/internal/evidence/taint/shape"
)

const (
	fragmentsForm = "long parts of it"
	// fragmentLength is more than a masked display shows at either end, and too long to match by chance, even in hex.
	fragmentLength = 12
)

// A fragment is some consecutive letters and digits of a value's random part.
type fragment struct {
	// at is where it begins in that part.
	at int
	// enough is how many of the part's letters and digits give the value away.
	enough int
}

// AddFragments makes the scanner report a value once fragments of random, which is the part of it that
// no other text shares, add up to enough letters and digits. They may lie apart, and in any order.
// Call it before the first scan.
func (s *Scanner) AddFragments(value, random string, enough int) {
	letters := shape.Alphanumerics(random)
	// Each half of a short value must still be a fragment.
	length := max(DistinctiveLength, min(fragmentLength, len(letters)/2))
	for at := 0; at+length <= len(letters); at++ {
		if text := letters[at : at+length]; shape.LooksRandom(text) && !isPatterned(text) {
			s.loose.add(text, needle{value: value, form: fragmentsForm, weakness: 3, fragment: &fragment{at, enough}})
		}
	}
}

// isPatterned reports whether text mostly repeats or counts, as a placeholder such as "0123456789ab" does.
func isPatterned(text string) bool {
	steps := 0
	for i := 1; i < len(text); i++ {
		if text[i] == text[i-1] || text[i] == text[i-1]+1 {
			steps++
		}
	}
	return 2*steps > len(text)
}

// addFragment notes a fragment that was found, and reports whether those of its value are now enough.
func (l *hitList) addFragment(n needle, length int) bool {
	if l.shown[n.value] == nil {
		l.shown[n.value] = map[int]bool{}
	}
	for i := range length {
		l.shown[n.value][n.fragment.at+i] = true
	}
	return len(l.shown[n.value]) >= n.fragment.enough
}
