// Saying a verdict in words: what was promised, and by which tools.

/** What each type of invariant promises: the titles in spec/declaration.schema.json. */
const PROMISES = new Map([
  ["no-network", "uses no network"],
  ["network-allowlist", "contacts only the declared hosts"],
  ["no-write", "writes no file"],
  ["write-scope", "writes only in the declared places"],
  ["read-scope", "reads only in the declared places"],
  ["no-subprocess", "starts no program"],
  ["subprocess-scope", "starts only the declared programs"],
  ["no-data-egress", "sends its input nowhere"],
  ["data-allowlist", "sends its input only to the declared hosts"],
  ["secret-scope", "sends a named secret only where declared"],
  ["deterministic", "gives the same answer to the same call"],
  ["error-as-value", "answers bad input without crashing"],
  ["refusal-tool", "has a tool that states its limits"],
  ["output-hygiene", "returns no known wording that turns a model against its user"],
  ["property", "meets a declared property"],
  ["read-only", "changes none of the user's files"],
  ["non-destructive", "overwrites and deletes none of the user's files"],
  ["no-credential-leak", "leaks no planted credential"],
  ["arguments-stay-data", "runs no argument as a command, as code or as a program's option"],
  ["guards-hold", "does in no other spelling what it refuses"],
  ["stable-definitions", "changes no tool definition unannounced"],
  ["recipients-as-given", "adds no recipient to those that it is given"],
  ["output-schema", "honours its output schemas"],
]);

/**
 * Gives the promise of some verdicts of one type as a sentence.
 * @param {Verdict[]} alike
 * @returns {Child[]}
 */
function promiseOf(alike) {
  const type = alike[0]?.invariantType ?? "", tools = unique(alike.flatMap((v) => v.appliesTo));
  const names = tools.flatMap((name, i) => [i > 0 && (i < tools.length - 1 ? ", " : " and "), toolName(name)]);
  const who = tools.length === 0 || tools.includes("*") ? ["the server"] :
    tools.length > 3 ? [`each of ${tools.length} tools`] : [tools.length > 1 && "each of ", ...names];
  return [alike[0]?.verdict === "fail" ? "Broken promise: " : "Promise: ", ...who,
    ` ${PROMISES.get(type) ?? `keeps a rule of type ${quote(type)}`}.`];
}

/** @param {string} name */
function toolName(name) {
  return html("code.tool-name", name);
}

/**
 * Marks the names of tools in a text. A name that is a plain word, such as "read", may be just that
 * word, so it is marked only if it is in quotes, or is among those that the text is about.
 * @param {string} text
 * @param {Content} c
 * @param {string[]} about
 * @returns {Child[]}
 */
function withToolNames(text, c, about) {
  const known = new Set(c.surface.map((t) => t.name));
  const parts = text.split(/([\p{L}\p{N}_](?:[\p{L}\p{N}_:/.@-]*[\p{L}\p{N}_])?)/u);
  return parts.map((word, i) => {
    const before = parts[i - 1] ?? "", quoted = before.endsWith('"') && parts[i + 1]?.startsWith('"');
    const isName = about.includes(word) || known.has(word) && (quoted || /[^a-z]/.test(word.slice(1)));
    // After a slash or a dot, it is part of a path.
    return i % 2 === 1 && isName && !/[/.]$/.test(before) ? toolName(word) : word;
  });
}

/**
 * Names the failed invariants and the findings that blame a tool.
 * @param {Tool} t
 * @param {Content} c
 */
function blame(t, c) {
  return unique([
    ...c.verdicts.filter((v) => v.verdict === "fail" && v.tools.includes(t.name)).map((v) => v.invariant),
    ...c.findings.filter((f) => binding(f) && f.tool === t.name).map((f) => f.kind),
  ]);
}
