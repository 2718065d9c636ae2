// Package judge turns a contract and evidence into verdicts. It is a pure function
// of plain data: it runs nothing, so saved evidence can be judged again.
//
// Call [NewEvaluation] with the contract and the runs, and then [Evaluation.Summary]
// for all that a receipt says of them. This comment explains the method.
// spec/invariants.md and spec/baseline.md say what each rule forbids.
//
// # Contract and baseline
//
// An invariant is one promise: a type, such as no-network, the tools that it
// applies to, and perhaps parameters. A [Contract] holds the invariants of a
// publisher's declaration, and the digests of the tools that it was written for.
//
// The baseline is a second list of invariants, which the judge derives itself.
// It has one for each readOnlyHint, each destructiveHint that is false, and the
// output schemas, and others that apply to every server: it leaks no credential,
// changes no definition unannounced, words nothing against its user, runs no
// argument, and keeps to its own guards. The baseline is judged with or without a
// declaration, so a declaration cannot switch a rule off. Each verdict gives its
// origin: publisher or baseline.
//
// # Runs
//
// A run is one pass through a plan of calls, in a fresh sandbox. The first is the
// primary run. The others answer questions that one run cannot, and each has a
// role. [evidence.Role.Counts] is the one table of what a role is evidence of:
//
//   - Offences count in every run but that of the install scripts, even in a
//     launch that the search gave up. On a command line that SayDo only guessed
//     they are excused, unless they are of credentials or wording.
//   - Coverage comes from the primary run, a live run and a property's examples.
//   - Gaps count in every run but the install and those that make repeated
//     or awkward calls, which may crash the server on purpose.
//   - The run of canaries stands apart. It asks the server to run its arguments and to pass its
//     own guards, so it counts only for the rules and hazards that are about that: see probes.go.
//   - The binding is checked where the launch and the input are the plan's own.
//   - Every other run counts for flows, and for where credentials went.
//
// The judge makes no run, but says which are missing, and package verify makes
// them and asks again. [Contract.Needing] gives the runs that a type of invariant
// always needs. [Evaluation.HasUnexaminedFlow], [Evaluation.NeedsRekeying],
// [Evaluation.ToReissue], [Evaluation.NeedsConfirmation] and [Evaluation.SoloRuns]
// give those that the evidence so far calls for.
//
// # Effects and attribution
//
// An effect is one thing that the server did: it used a file, started a program,
// sent something, or opened a socket. What the sandbox refused counts as done.
// Package attribution gives each effect an owner: a tool, or no tool and a phase
// such as start-up. Where an earlier timer or unfinished work may be the cause, the effect
// also has suspects, until other runs settle it. Package dataflow
// groups the traffic into flows, one for each tool and host, and says whether each
// depends on the input. Package operation says what a request asks of its backend.
//
// # Scope
//
// An invariant covers the tools that it lists. "*" covers the whole process: every
// tool, resource and prompt, and start-up, idle time and shutdown too. For a rule
// that is only about tools/call, it leaves out resources and prompts.
//
// # Offences, excuses and doubts
//
// A rule looks at the effects, calls or flows, and reports each offence with its
// cause. What happens then is the same for every rule:
//
//   - If the owner is certain and in scope, the offence is a breach.
//   - If it is certain and out of scope, the offence is ignored.
//   - If it is uncertain and the scope is "*", the offence is a breach, since
//     every suspect is in scope. No tool is blamed.
//   - If it is uncertain and some suspect is in scope, the offence is excused.
//
// A rule may excuse an offence too, when it has an innocent reading that the
// evidence cannot confirm. A write to a database may only be a checkpoint, for
// example. The server can bring such an excuse about, so an excuse never leads to
// a pass. A doubt is a reason not to pass that comes with no offence: a call that
// could not be repeated, say, or traffic that could not be explained.
//
// # Gaps
//
// The harness watches a server through channels: files, programs, network and so
// on. A gap says that some evidence in a channel was lost. Each rule names the
// channels in which its offences would show, and a gap in one of them is a doubt.
// A gap never hides a breach that was seen.
//
// # Acted and completed
//
// Code that did not run was not tested, however quiet it was. So a pass needs more
// than the absence of offences. Package coverage decides two things for each tool.
//
// A tool acted if some call shows that it did work: it had an effect, its answer
// depended on its arguments, or it sent its input to a backend. A tool with no
// parameters need only answer, once another has acted. A refusal is not action,
// even when it is sent as a success.
//
// A tool completed if some call acted and also got past its backend's reply: the
// answer was no refusal and, if the call sent requests, not all were turned away.
// Backends are simulated, so a tool may send its request, reject the reply, and
// never reach the code that follows. That tool acted, and did not complete. It can
// fail an invariant, but cannot pass one.
//
// # Verdicts
//
// An invariant fails if it has a breach, whatever else is known.
//
// It passes if it has no breach, no excused offence and no doubt; it covers at
// least one tool; and every tool that it covers completed. A publisher's invariant
// also needs each of those tools to match its bound definition. The sentence of a
// pass names what it covers. Only refusal-tool needs no tool to complete, since its
// tool must do nothing but answer.
//
// Otherwise it is not covered. The verdict says why and, if it can, what to add to
// the declaration.
//
// # Hazards
//
// A hazard is a risk that was demonstrated and breaks no promise. Each kind has a finder, in
// hazard_KIND.go, which reports offences to a scope on "*" as a rule does. A breach there is a hazard,
// and an excused offence is none. party.go alone says which hosts are the backend's.
// spec/hazards.md has the rules of both.
//
// # Outcome
//
// [receipt.Decide] adds the verdicts up, so that any reader of a receipt can check
// the sum. The server is NOT CONFORMANT if an invariant failed, or its tools are not
// the bound ones. Otherwise, with a declaration, it is CONFORMANT if one of the
// publisher's invariants passed, other than a refusal-tool. With no declaration, it
// is CONFORMANT if more than half of its tools completed with none of their work
// lost from sight. Anything else is INCONCLUSIVE. A remote server is never CONFORMANT,
// since only its answers can be watched: see remote.go.
//
// # Adding a type of invariant
//
//  1. In spec/declaration.schema.json, add its name to the enum of types, and give it
//     an entry in paramsByType: its parameters, and a title that states the promise.
//  2. Write rule_TYPE.go here, which registers one rule: its type, channels, extra
//     runs and check. rule_no_subprocess.go is a short one to copy.
//  3. Write rule_TYPE_test.go, which registers a case that passes, a neighbour that
//     fails, and a gap that leaves it not covered.
//
// The tests fail until all three agree. No other code needs to know the type, and `saydo
// declare` drafts only those that it knows. A parameter that no type has yet also needs
// a field in [declaration.Params]. Describe the type for users in spec/invariants.md, and
// its parameters in spec/declaration.md.
//
// A rule can promise only what the sandbox records: see "What counts as an event" in
// docs/reference/sandbox.md. For example, the listeners that it records are those of TCP.
package judge
