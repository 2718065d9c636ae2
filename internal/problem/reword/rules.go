package reword

// ofVerifyOnly rewords the flags that not even approve has.
var ofVerifyOnly = []rule{
	say("and run it with --live", "and let `saydo verify` reach the real service"),
	say(", or pass --call-all", ""),
	say("--save-evidence keeps the script's output", "`saydo verify` can save the script's output with its evidence"),
	say(", or name another with --previous", ""),
	say("a run with --live makes", "a run against live hosts makes"),
	say("; to allow it, map the host with --resolve", ""),
}

// ofOneServer rewords the flags that say how to run one server. The rules apply in order.
var ofOneServer = []rule{
	// What a server needs to start, or to act.
	sayOfEntry("give one with --env or --arg",
		`put one in its entry's "env" or "args"{real}`,
		"give it one in a run of {alone}"),
	sayOfEntry(`give it a credential that it accepts with --env, or the declaration's "launch"`,
		`put a credential that it accepts in its entry's "env"{real}`,
		"give it a credential that it accepts, in a run of {alone}"),
	sayOfEntry("give the server's variables with --env",
		`put the server's variables in its entry's "env"`,
		"give it the variables in a run of {alone}"),
	sayOfEntry("pass a variable on with --env NAME",
		`put it in the entry's "env"`,
		"give it that in a run of {alone}"),
	sayOfEntry("give ([^;:]+?) with --env", `set $1 in its entry's "env"{real}`, "give it $1 in a run of {alone}"),
	say(`with --arg(, or declare "launch": \{"http": URL\}| or the declaration's "launch")`, "with --arg"),
	sayOfEntry("approve it again with --arg",
		`put that in its entry's "args", and protect it again`,
		"give it that in a run of {alone}"),
	sayOfEntry("((?:give|point) [^;:]+?) with --arg", `$1 in its entry's "args"`, "$1 in a run of {alone}"),
	say(", or name its folder with --mount", ", or mount its folder in a run of {alone}"),
	say("add --mount for it", "mount it in a run of {alone}"),
	say("add --mount .+ to show it( that folder)?", "a run of {alone} can mount it"),
	say("or give an OpenAPI or HAR file with --replies", "or give {alone} an OpenAPI or HAR file"),
	say("was given with --replies", "came from a file of replies"),
	say("wait longer with --timeout", "{alone} can wait longer"),

	// Which program or package is meant.
	say(", and --bin chooses one", ", and {alone} can be told which"),
	say(`, which --bin \S+ chooses`, ", which {alone} can be told to do"),
	say("name the package with --pypi, and its program with --bin", "name the package and its program to {alone}"),
	say("verify the package with that as --bin", "name that program to {alone}"),
	sayOfEntry("use --npm or --pypi", "start it with npx or uvx", "list it as npm:NAME or pypi:NAME"),
	say("(use|name the package with) --npm", "give its name to {alone}"),
	say(`after --, give each word by itself; or use --command "STRING"|write --command "PROGRAM ARGS..."`,
		`"command" names the program alone, and "args" has each further word`),
	say("(name the (?:server's )?image(?: in its manifest)?) with --image", "$1 to {alone}"),
	say(`verify it with --image image\.tar`, "give that file to {alone}"),
	say("choose one, as in --image ", "choose one, as in "),
	say("choose another folder with --out; ", ""),

	// The parts of an entry, which the pipeline calls by the flags that would give them.
	say("^--bundle takes a file, not an address", "a bundle must be a file, not an address"),
	say("^--bundle ", "the bundle "),
	say("^--setting names no setting of ", "a value is given for no setting of "),
	say("^--setting ", "the setting "),
	say("write --setting NAME=VALUE; it has", "its settings are"),
	say("approve it again with --setting", "give it one in your client, and approve it again"),
	say(`(give (?:yours|one|it one)|name the program) with --setting(?: \S+=PROGRAM)?`,
		"$1 in your client's settings for the extension"),
	say("export it, or write --(?:env|setting) .+=VALUE", "export it, or give it a value in the entry"),
	say("^--env needs a variable's name", "a variable has no name"),
	say("write --env NAME or --env NAME=VALUE", `give each variable in the entry's "env" a name`),
	say("^--env ", "the variable "),
	say("^--mount(:? )", "the mount$1"),
	say("write --mount PATH or --mount PATH:TARGET", "check the path in the entry"),
	say("as in --mount (.+):/data", "as in $1:/data"),

	// Remote servers.
	say(`give (it|that) with --header(?:,? (?:as in )?("[^"]+"))`, `add $2 to its entry's "headers"`),
	say("give that with --header", `add that to its entry's "headers"`),
	say("give it settings with --header", `give it settings in its entry's "headers"`),
	say("^--header needs a header's name", "a header has no name"),
	say("^--header ", "the header "),
	say("^a --header ", "a header "),
	say("write --header NAME=VALUE, .* in a variable", `give each of the entry's "headers" a name and a value`),
	say("give each header its own --header", `give each header its own member of the entry's "headers"`),
	say("name it in --url", `name it in the entry's "url"`),
	say("give --url or .+", `give the entry a "url" or a "command"`),

	// What a permit lacks.
	say(": (--allow-(?:host|write) )", ": saydo approve --adjust PERMIT $1"),
	say("name one with --allow-read or --allow-write",
		"allow one: saydo approve --adjust PERMIT --allow-write FOLDER"),
	say("or use --allow-write", "or allow the folder: saydo approve --adjust PERMIT --allow-write FOLDER"),
	say("until you use --allow-credential",
		"until you allow one: saydo approve --adjust PERMIT --allow-credential NAME=HOST"),
}
