package policy

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/problem"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A member is one kind of rule, as a policy writes it.
type member struct {
	name string
	// single says that its value is one word, and not a list.
	single bool
	// check refuses a word that is mistyped, and so would match nothing.
	check func(word string) error
	rule  func(words []string) rule
}

// members is in the order in which reasons are given.
var members = []member{
	{name: "outcomes", check: oneOf("an outcome", outcomes), rule: allowOutcomes},
	{name: "completed", check: checkShare, rule: requireCompleted, single: true},
	{name: "denyHazards", check: oneOf("a kind of hazard", receipt.HazardKinds), rule: denyHazards},
	{name: "denyHosts", check: checkHost, rule: denyHosts},
	{name: "inputHosts", check: checkHost, rule: confineInput},
	{name: "denyPrograms", check: checkProgram, rule: denyPrograms},
}

var outcomes = []receipt.Outcome{receipt.Conformant, receipt.Inconclusive, receipt.NotConformant}

func oneOf[T ~string](what string, choices []T) func(string) error {
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	return func(word string) error {
		if slices.Contains(words, word) {
			return nil
		}
		return problem.Inputf("%s is not %s", safetext.Quote(word), what).WithHint("%s", safetext.Suggest(word, words))
	}
}

var percentage = regexp.MustCompile(`^(100(\.0{1,6})?|\d{1,2}(\.\d{1,6})?) ?%$`)

func checkShare(word string) error {
	if percentage.MatchString(word) {
		return nil
	}
	return problem.Inputf("%s is not a percentage", safetext.Quote(word)).
		WithHint("write one from 0%% to 100%%, with its sign, such as 80%%")
}

// share returns a percentage that [checkShare] accepted as an exact fraction.
func share(word string) *big.Rat {
	percent, _ := new(big.Rat).SetString(strings.TrimRight(word, " %"))
	return percent.Quo(percent, big.NewRat(100, 1))
}

// mistypedAddress matches what would pass for a name, such as 10.0.0.256 or *.0.0.1.
var mistypedAddress = regexp.MustCompile(`(^|\.)\d+\.?$`)

func checkHost(word string) error {
	isName := declaration.ValidHost(word) && !mistypedAddress.MatchString(word)
	if word == AnyHost || declaration.IsAddress(word) || isName {
		return nil
	}
	return problem.Inputf("%s is not a host", safetext.Quote(word)).
		WithHint(`write a name, an address, "*.NAME" or "*", with no scheme, port or path`)
}

var programWord = regexp.MustCompile(`^[^\s*?,;]*[^\s*?,;/]$`)

func checkProgram(word string) error {
	if programWord.MatchString(word) {
		return nil
	}
	return problem.Inputf("%s is not the name of a program", safetext.Quote(word)).
		WithHint("list each by its name, with no wildcard or argument, as in [sh, curl]")
}
