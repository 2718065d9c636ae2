// Package coverage decides which tools acted and which completed. A server that
// refuses every call breaks no rule, so a quiet run shows nothing until we know
// that the tool's code ran. The rules are those of spec/invariants.md.
//
// Call [Across] for all the runs of a verification, or [Of] for one run. [Acted]
// and [Refused] are cheaper questions, which the search asks after each call.
//
// # Acted and completed
//
// A call has acted if it meets one of the four rules below: it did some of its job.
//
// A call has completed if it acted, its answer is no refusal, and it was not stopped
// by its backend. A call that sent no backend request has no backend to stop it. One
// that sent some was stopped if either of these holds:
//
//   - Every request got a status of 400 or more, or was one that the sealed network
//     could not read, and so could not answer.
//   - Its answer is short, and is the text of an exception, such as "rows is not iterable".
//
// An answer that meets the "expect" of a declared example overrides both.
//
// A tool has acted if any one of its calls acted, and has completed if any one of its
// calls completed. So every tool that completed has acted.
//
// "Completed" does not mean that a call returned, or that its status was a success: a
// tool that only echoes its input returns, and has not even acted. Nor does it mean that
// the answer was right, or that every branch ran. It means that the code which follows
// the backend's reply has run at least once. That code could do anything, so a tool that
// only acted can fail an invariant, and cannot pass one. For example:
//
//	What the call did                                     Acted  Completed
//	answered "Please sign in first"                       no     no
//	answered "You said hello", and appended to a log      no     no
//	sent its input to an API, and answered with an error  yes    no
//	sent a request, got a 404, and answered "Queued"      yes    no
//	sent a request, got a 200, and answered "Sent"        yes    yes
//	wrote notes.txt, and answered "fine"                  yes    yes
//
// A receipt calls a tool covered if it completed and none of its work was lost from
// sight. The second half is for package judge to decide.
//
// # Method
//
// First, each call is classed as refused or not (refusal.go). It is refused if it ended
// in an error or had no answer, or if it is a success whose shape ("ok": false) or wording
// ("Access denied") says no. Arguments that the answer echoes are not read as its wording.
//
// Second, each call is given the effects that it caused, during it and just after it
// (analysis.go). While other work is pending, an effect might be a timer's. It then counts
// only if it carries the call's input; or if package attribution gives it to this tool, it
// never came while the server was idle, and it either has no other suspect or came before
// the answer in two calls of the tool, with no call of another between them.
//
// Third, a refusal in words that no table holds is looked for (uniform.go). If two or more
// tools have parameters and answer, all with the same sentence whatever they are asked, and
// none sends its input on, then the requests and files that they all share count for no
// call. Nor does any answer of that run count, unless a declared example expects it.
//
// Fourth, the rules are tried on each call, in this order (rules.go). Each is a [receipt.Basis]:
//
//  1. Effect (effect.go). The call was not refused, and it sent a request, ran a program, or
//     wrote or read a file. Housekeeping, which is contacting a telemetry host, writing a log
//     or reading settings, counts only if the tool is named for that job or the answer says
//     that the job is done. Listing or making a folder counts only if the answer says so.
//     Anything done to a file that the caller named counts.
//  2. Answer (answer.go). The call was not refused, and its answer met the "expect" of a
//     declared example, or changed with the arguments by more than echoing them, or held a
//     marker that this call was not given. The earlier call that stored such a marker counts too.
//  3. Sent input (backend.go). Before it answered, the call sent its input to a backend,
//     which is any host but a collector of telemetry. A call that meets only this rule has
//     not completed.
//  4. Parameterless. The tool has no parameters, another tool acted by rules 1 to 3, and the
//     call was not refused or sent a backend request. If it was refused, it has not completed.
//
// Resources, prompts and completions are judged like tools, with two differences. They meet
// rule 2 by any success, unless it reads as a refusal and followed a backend request. And they
// are never the other tool of rule 4.
//
// A tool that only describes the server, as a refusal-tool invariant says, is exempt from
// rules 1 to 3. Once another tool has acted, any success of it completes by rule 4.
//
// Last, each tool takes the basis and the reason of its best call: one that completed before
// one that did not, and then by the order of the rules, but with rule 4 ahead of rule 3.
//
// # Patterns
//
// The words that decide all this are the tables of patterns.go. Each row has vectors in
// patterns_test.go: texts that it must match, and neighbours that it must not. The wording
// is mostly English. A refusal that the tables miss must still meet a rule to count, and an
// honest answer that they take for a refusal costs coverage.
package coverage
