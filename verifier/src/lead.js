// What a reader needs to decide, before any detail: the counterpart of lead.go in package report.

/**
 * One point under a topic. brief stands for it where there is no room for text. verdict is the
 * failure that it tells of, if any.
 * @typedef {{text: string, brief: string, tone: Tone, verdict?: Verdict}} Answer
 */

/** About as many characters as a line of the lead holds. */
const LINE = 86;

const HAZARD_MEANINGS = new Map([
  ["runs-input", "runs commands or code that it is given"],
  ["any-path", "reads or writes any path that it is given"],
  ["private-address", "fetches a private or loopback address that it is given"],
  ["third-party", "sends input to another organisation than its backend's"],
  ["unasked-files", "sends files that no argument named"],
  ["reads-credentials", "reads a credential of a service that it does not use"],
  ["credential-in-log", "writes a credential to a log or file"],
  ["open-listener", "listens beyond loopback, or uses another program's socket"],
]);

/** What the owner of a host is to the server, the least expected first. A receipt that does not say has "". */
const PARTY_LABELS = new Map([
  ["other", "not the backend's"], ["unknown", "perhaps not the backend's"], ["", ""],
  ["backend", "backend"], ["named", "named by a call or a reply"],
]);

/** What a remote server did about logins. */
const LOGIN_TEXTS = new Map([
  ["none", "none was demanded: anyone who reaches it can list its tools"],
  ["optional", "none was demanded: it also lists its tools without the headers"],
  ["in-address", "none was demanded, beyond what may be a token in its address"],
  ["for-calls", "demanded for a call, though it listed its tools"],
  ["accepted", "demanded: it accepted the headers, and lists nothing without them"],
  ["missing", "demanded, and none was given"],
  ["rejected", "demanded, and the one given was refused"],
]);

/**
 * @param {string} text
 * @param {Tone} tone
 * @returns {Answer[]}
 */
function only(text, tone = "quiet") {
  return [{ text, brief: text, tone }];
}

/** @param {Hazard} h */
function hazardOwner(h) {
  return clip(h.tool || h.phase || "the server", 60);
}

/**
 * Groups hazards by kind, and puts those that were not disclosed first.
 * @param {Content} c
 */
function hazardGroups(c) {
  const sorted = c.hazards.toSorted((a, b) => Number(a.disclosed) - Number(b.disclosed));
  return [...Map.groupBy(sorted, (h) => `${h.disclosed} ${h.kind}`).values()].flatMap((hazards) =>
    hazards.slice(0, 1).map(({ kind, disclosed }) => ({
      kind, disclosed, hazards,
      meaning: HAZARD_MEANINGS.get(kind) ?? "has a hazard of a kind that this SayDo does not know",
    })));
}

/** @param {Content} c */
function hazardCount(c) {
  const disclosed = c.hazards.filter((h) => h.disclosed).length;
  return count(c.hazards.length, "hazard") + (disclosed > 0 ? ` (${disclosed} disclosed)` : "");
}

/**
 * Reports whether any tool is known to have done work. If none did, finding nothing means nothing.
 * @param {Content} c
 */
function anyActed(c) {
  return c.counted.some((t) => t.acted);
}

const ORIGINS = new Map([
  ["", ""], ["npm", ""], ["pypi", ""], ["command", ""], ["unpublished", "unpublished package"],
  ["other-registry", "package from another registry"], ["bundle", "bundle"], ["image", "image"],
  ["url", "remote server"],
]);

/**
 * Says where code came from that is neither a published package nor a command.
 * @param {Content} c
 */
function codeOrigin(c) {
  return ORIGINS.get(c.open.artifact.source) ?? "code of unknown origin";
}

/**
 * Says why the declaration's digests do not bind all the code that ran, or nothing if they do.
 * @param {Content} c
 */
function unbound({ open: { artifact: ran, declaredArtifacts: declared } }) {
  const named = ran.digest !== "" && declared.includes(ran.digest);
  const uncovered = "the binding of the code is not covered: ";
  if (declared.length === 0 || named && !ran.partial) return "";
  if (ran.source === "url") return uncovered + "a remote server's code cannot be seen";
  if (named) return uncovered + "code ran that the digest leaves out";
  return ran.entryDigest && declared.includes(ran.entryDigest) ?
    uncovered + "the declaration's digest is of the entry file alone" :
    "the code that ran is not the artifact that the declaration names";
}

/** @param {Content} c */
function grounds(c) {
  const uncovered = c.verdicts.filter((v) => v.verdict === "not-covered").length;
  const done = c.counted.filter((t) => (c.earlier ? t.acted : t.completed)).length;
  const total = countedTotal(c);
  const coverage = c.legacy ? total : `${done} of ${total} ${c.earlier ? "acted" : "completed"}`;
  const shortfalls = [
    uncovered > 0 && `${count(uncovered, "invariant")} not covered`,
    c.gaps.length > 0 && `${count(c.gaps.length, "gap")} in what was watched`,
    unbound(c),
  ].filter(Boolean);
  const start = c.outcome === "inconclusive" ? clip(c.closing.reason, 400) || "too little" :
    leftOut(c).length > 0 ? `${coverage}. This does not cover ${firstFew(leftOut(c), 6)}` : coverage;
  return only([start, ...shortfalls].join("; "));
}

/**
 * @param {Content} c
 * @returns {Answer[]}
 */
function faults(c) {
  const fault = (/** @type {string} */ name, /** @type {string} */ text) =>
    /** @type {Answer} */ ({ text: clip(`${name}: ${text}`, 200), brief: name, tone: "bad" });
  const found = [
    ...c.verdicts.filter((v) => v.verdict === "fail").map((v) => ({ ...fault(v.invariant, v.evidence), verdict: v })),
    ...c.findings.filter(binding).map((f) => fault(f.kind, `${f.tool}: ${f.detail}`)),
  ];
  if (found.length > 0) return found;
  if (c.outcome === "not-conformant") return only("the run did not show that the server keeps its word", "bad");
  if (c.enforcement === "remote" && c.surface.length > 0) return only("nothing was found in what it served");
  return only("nothing was found" + (c.outcome === "conformant" ? "" : ", but too little was tested for a pass"));
}

/**
 * @param {Content} c
 * @returns {Answer[]}
 */
function risks(c) {
  if (c.hazards.length === 0) return only(c.earlier ? "not looked for" : anyActed(c) ? "none seen" : "unknown");
  return hazardGroups(c).map(({ kind, disclosed, meaning, hazards }) => {
    const brief = clip(kind, 40) + (disclosed ? " (disclosed)" : "");
    return { text: `${brief}: ${meaning} (${firstFew(unique(hazards.map(hazardOwner)), 4)})`, brief, tone: "warn" };
  });
}

/**
 * Says what one organisation was sent. hosts are those that got anything of the user's, or may have.
 * @param {Flow[]} flows at least one, all to that organisation
 */
function recipient(flows) {
  const name = clip(flows[0]?.organisation || flows[0]?.host || "", 80), party = flows[0]?.party ?? "";
  const isDependent = (/** @type {Flow} */ f) => f.relation === "input-dependent";
  // There is no input yet while a package is installed.
  const isUnread = (/** @type {Flow} */ f) => f.relation !== "input-independent" && f.phase !== "install";
  const given = flows.filter((f) => isDependent(f) || isUnread(f) || f.credentials.length > 0);
  const hosts = unique(given.map((f) => f.host));
  const credentials = unique(flows.flatMap((f) => f.credentials));
  const dependent = flows.some(isDependent);
  const what = dependent ? `gets ${inputsText(flows.flatMap((f) => f.inputs), 5) || "data that depends on the input"}` :
    flows.some(isUnread) ? "may get input, in traffic that could not be examined" : "gets no input";
  const brief = PARTY_LABELS.get(party) ? `${name} (${PARTY_LABELS.get(party)})` : name;
  const at = hosts.length > 1 || hosts[0] !== name ? ` at ${firstFew(hosts, 2)}` : "";
  const text = `${brief}${at} ${what}` + (credentials.length > 0 ? `; credential ${firstFew(credentials, 4)}` : "");
  /** @type {Answer} */
  const answer = { text: clip(text, 240), brief, tone: party === "other" ? "warn" : "quiet" };
  return { answer, hosts, dependent };
}

/**
 * @param {Content} c
 * @returns {Answer[]}
 */
function destinations(c) {
  const flows = ranked(c.flows, (f) => f.party, [...PARTY_LABELS.keys()]);
  const byOrganisation = Map.groupBy(flows, (f) => JSON.stringify([f.organisation || f.host, f.party]));
  const all = [...byOrganisation.values()].map(recipient);
  const given = all.filter((r) => r.hosts.length > 0).sort((a, b) => Number(b.dependent) - Number(a.dependent));
  const names = all.filter((r) => r.hosts.length === 0).map((r) => r.answer.brief);
  const whole = c.gaps.length === 0 && !c.surface.some((t) => fellShort(t, c));
  const answers = given.length > 0 ? given.map((r) => r.answer) :
    only(!anyActed(c) ? "unknown" : whole ? "nowhere" : "none seen");
  if (names.length === 0) return answers;
  const text = `contacted with no input: ${firstFew(names, 4)}`;
  return [...answers, { text, brief: `no input to ${count(names.length, "other")}`, tone: "quiet" }];
}

/**
 * Shows at most some answers, of which the last names those that had no room. The others then keep to a line.
 * @param {Content} c
 * @param {string} label
 * @param {Answer[]} answers
 * @param {number} most
 */
function topic(c, label, answers, most) {
  const rest = answers.slice(most - 1);
  const short = answers.slice(0, most - 1).map((a) => ({ ...a, text: clip(a.text, LINE) }));
  const shown = answers.length <= most ? answers :
    [...short, ...only(firstFew(unique(rest.map((a) => a.brief)), 8), rest[0]?.tone)];
  return shown.flatMap((a, i) => [
    html("div.point", html("span.topic", i === 0 && label), " ",
      html(a.tone === "quiet" ? "bdi" : `bdi.toned.${a.tone}`, ...withToolNames(a.text, c, a.verdict?.tools ?? []))),
    a.verdict && html("p.promise", ...promiseOf([a.verdict])),
  ]);
}

/** @param {Content} c */
function decision(c) {
  /** @type {Answer[]} */
  const changes = c.drift.filter((d) => d.severity === "serious")
    .map((d) => ({ text: clip(`${d.subject}: ${d.detail}`, 200), brief: clip(d.subject, 60), tone: "bad" }));
  const effects = c.enforcement === "remote" ? [
    ...topic(c, "Not seen", only("its files, its programs, and where it sends your input", "warn"), 1),
    ...topic(c, "Login", only(LOGIN_TEXTS.get(c.login) ?? "could not tell whether one is demanded"), 1),
  ] : [...topic(c, "Hazards", risks(c), 2), ...topic(c, "Input goes", destinations(c), 3)];
  return html("div.decision", ...topic(c, "Rests on", grounds(c), 1), ...topic(c, "Wrong", faults(c), 4),
    ...effects, ...topic(c, "Changed", changes, 1));
}

/**
 * Words what a run's coverage is counted over, as receipt.Coverage does.
 * @param {Content} c
 */
function countedTotal({ counted, tools }) {
  if (counted.length === tools.length) return count(tools.length, "tool");
  return counted.length === 1 ? "1 resource or prompt" : `${counted.length} resources and prompts`;
}
