// Package attribution says who caused each effect of a run: a tool, or no tool.
// The judge's rules, its coverage and its flows all ask here. Call [New] with all
// the runs of a verification, and then [Attributor.Attribute] for each effect.
//
// The harness makes one call at a time, and divides a run into windows: start-up,
// each call, the settling after it, idle time and shutdown. An effect usually
// belongs to the call in whose window it came. But a timer that one call set can
// fire during another, or after them all. So each window records whether the
// server had work pending when it opened, and each call whether it left some.
//
// # Terms
//
// A marker is a canary: a unique value that the harness put into an argument.
//
// Effects in different runs are the same if they have the same [evidence.Effect.Key],
// which leaves out markers, counters and random names.
//
// A solo run calls only some tools, or none. The judge asks for one when an owner
// that is in doubt decides a verdict. An effect that occurs after start-up in the
// run with no calls is a background effect. A tool reproduces an effect if it has
// that effect when run by itself, and the run with no calls has been made. A tool is
// ruled out if a solo run called it and did not have the effect.
//
// The candidates for an effect are the tools, other than the running one, that had
// left work pending before it. At shutdown, and outside a call when no work was
// seen pending, they are all the tools that had been called.
//
// # The rules for an effect
//
// The first rule that applies decides.
//
//  1. An effect of start-up or of an install script is no tool's.
//  2. An effect during a call, with no work pending, is that call's.
//  3. An effect while the harness lists what the server has, or reads a link, with
//     no work pending, is no tool's.
//  4. An effect that holds a marker belongs to the latest call so far that was given
//     it. This does not apply to a marker that several tools were given; nor to an
//     earlier call's marker before the running call has answered, since a call may
//     use what another made; nor while the harness lists or reads a link, since the
//     server may use a call's marker to answer that.
//  5. A request that comes before a call's answer and holds a marker of that call is
//     the call's, if the same happens at the same call of the plan in three runs.
//     This settles a marker that several tools were given.
//  6. A background effect is no tool's. If it came during a call it counts as idle
//     time, and the running tool is a suspect if, run by itself, it has the effect
//     before it answers.
//  7. An effect during a call is that call's if its tool reproduces the effect, or
//     has it consistently: before answering in at least six of its calls, and in at
//     least four in five, while the effect never comes between calls.
//  8. If some candidates reproduce the effect, and no call was running or its tool
//     is ruled out, the effect belongs to the one of them that was called last. Each
//     of the others is blamed in its own solo run. The candidates that have not been
//     run alone are [Cause.Untried].
//  9. Any other effect during a call is that call's, but [Cause.Doubtful]. The
//     candidates that neither reproduce it nor are ruled out are its suspects.
//  10. Any other effect is no tool's, and has those same suspects. If every candidate
//     is ruled out, it takes several tools together, and all are suspects again.
//
// A suspect can be neither blamed nor cleared. Package judge says what that means
// for a verdict.
//
// # The rules for a text
//
// Something found in a log, a message or a file has no event of its own, only the
// windows in which it may have been written. [Attributor.Authors] takes as its
// possible authors the tool that was running in each, the tools with unfinished work
// if some was pending, and every tool called so far if no call was running.
//
//  1. If there is one possible author, and the server cannot have written the text by
//     itself, it is that tool's.
//  2. If there is none, or the server can have written it by itself and does so in
//     the run with no calls, it is no tool's.
//  3. Otherwise it belongs to each possible author that reproduces it. The others
//     are suspects, unless solo runs have called them and none had the text. If that
//     leaves nobody, all the possible authors are suspects.
package attribution
