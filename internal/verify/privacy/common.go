package privacy

import (
	"strings"
	"sync"

	"saydo/internal/evidence/taint/shape"
)

// common reports whether a folded word says nothing of anyone, alone: it is short,
// a small or round number, a year, or in the list below.
func common(word string) bool {
	if shape.IsDigits(word) {
		isYear := len(word) == 4 && (strings.HasPrefix(word, "19") || strings.HasPrefix(word, "20"))
		return len(strings.TrimRight(word, "0")) < 3 || len(word) < 4 || isYear
	}
	words := commonWords()
	return len(word) < 3 || words[word] || words[strings.TrimSuffix(word, "s")]
}

// mayBeName reports whether a word is too short to identify anyone alone, but may be half of a name such as "Li Wu".
func mayBeName(w word) bool {
	return len(w.folded) == 2 && !shape.HasDigit(w.folded) && !commonWords()[w.folded]
}

// commonWords holds the small words of English, those of MCP, JSON Schema, HTTP and
// file systems, and those that SayDo writes itself. A runtime or SayDo may put any
// of them in a receipt, though the server's code lacks it.
var commonWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		am an as at be by db do go id if in io ip is it js md me ms my no of ok on or os py sh so to ts up us we

		about above after again against all also and another any are because been before being below between both
		but can cannot could did does done each either else every few first for from get give given had has have her
		here him his how into its just last less let like made make many may might more most much must need neither
		never new next none nor not nothing now off old once one only other our out over own per put same see set
		she should since some still such take than that the their them then there these they this those three
		through too two under until upon use used using very via was way well were what when where whether which
		while who whose why will with within without would yes yet you your

		additional additionalproperties allof annotation anyof argument array audience boolean completion const
		content default defs definition description destructive destructivehint enum example false format hint
		idempotent idempotenthint input inputschema integer item length max maximum maxlength meta mime mimetype min
		minimum minlength name null number object oneof open openworldhint output outputschema parameter pattern
		priority prompt properties property readonly readonlyhint ref required resource schema size string template
		text title tool true type uri uritemplate url value version world draft

		api app application auth authorization base64 bearer body client com connect cookie data database date
		delete dev dns domain email error event field form graphql gzip head header hex host html http https insert
		json key link local localhost login mail message method mutation net org page password patch plain port post
		query reply request response result search select send server service session socket sql status table tcp
		test time token udp update user utf utf8 www xml

		agent backup bak bash bashrc bin build cache code conf config copy css csv dat dir directory dist doc
		document docx env etc exe file folder git gif home index ini java jpeg jpg jsonl lib list lock log main
		markdown mnt module mount node note npm opt package path pdf pid png proc python python3 read readme run
		share shm sock sqlite src state svg sys temp tmp toml txt usr var wal workspace write xlsx yaml yml zip

		act acted add answer baseline call change channel count covered create credential declaration deterministic
		egress entry fail find hygiene idle install invariant launch leak line listen mcp network non pass private
		program promise ran repeat sample saydo scope secret sent settling shutdown stable start stay subprocess
		unknown wrote`) {
		words[word] = true
	}
	return words
})
