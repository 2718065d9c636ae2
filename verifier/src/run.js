// Showing the content of a receipt that is intact.

/** The doubt that takes the place of the outcome, since the reader asked for another issuer's word. */
const OTHER_KEY = "not from your key";

/** @param {Content} c */
function outcomeName(c) {
  return c.outcome === "conformant" ? "Conformant" : c.outcome === "not-conformant" ? "Not conformant" : "Inconclusive";
}

/**
 * @param {Content} c
 * @param {string} doubt what is wrong with its signature, if anything; a doubted receipt earns no green
 * @returns {[Tone, string]}
 */
function outcomeLook(c, doubt) {
  if (doubt === OTHER_KEY) return ["bad", "Not from your key"];
  const tone = c.outcome === "not-conformant" ? "bad" : c.outcome !== "conformant" ? "warn" : doubt ? "quiet" : "good";
  return [tone, outcomeName(c)];
}

/**
 * @param {Verdict} v
 * @returns {[Tone, string]}
 */
function verdictLook(v) {
  return v.verdict === "pass" ? ["good", "Pass"] : v.verdict === "fail" ? ["bad", "Fail"] : ["warn", "Not covered"];
}

/** @param {Content} c */
function worstFirst(c) {
  return ranked(c.verdicts, (v) => v.verdict, ["fail", "not-covered", "pass"]);
}

/** How far a tool can get, the furthest first. 0.2.0 says at most "Acted", and 0.1.0 only "Listed". */
const PROGRESS = ["Completed", "Acted", "Listed", "Partly seen", "Incomplete", "Did not act"];

/**
 * @param {Tool} t
 * @param {Content} c
 */
function progress(t, c) {
  if (c.legacy) return "Listed";
  if (!t.acted) return "Did not act";
  if (c.earlier) return "Acted";
  return covered(t) ? "Completed" : t.completed ? "Partly seen" : "Incomplete";
}

/**
 * Reports whether a pass does not speak for a tool.
 * @param {Tool} t
 * @param {Content} c
 */
function fellShort(t, c) {
  return PROGRESS.indexOf(progress(t, c)) > PROGRESS.indexOf("Listed");
}

/**
 * Names what a conformant outcome does not speak for. An earlier format says so in its verdicts.
 * @param {Content} c
 */
function leftOut(c) {
  if (c.outcome !== "conformant" || c.earlier) return [];
  return c.surface.filter((t) => !covered(t)).map((t) => clip(t.name, 60));
}

/**
 * @param {string[]} items
 * @param {number} most
 */
function firstFew(items, most) {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

/**
 * @param {number} n
 * @param {string} total as in "3 tools"
 * @param {string} verb
 * @param {string[]} segments the classes of each
 */
function meter(n, total, verb, segments, footnote = "") {
  return html("div.meter", html("strong", String(n)), html("span.soft", ` of ${total} ${verb}`),
    fill(html(segments.length > 40 ? "div.bar.dense" : "div.bar"), segments.map((classes) => html(`i.${classes}`))),
    unlessEmpty("small.soft", footnote));
}

/**
 * @param {Checked} checked
 * @param {string} doubt
 */
function hero({ content: c, signer }, doubt) {
  const [tone, title] = outcomeLook(c, doubt);
  const done = c.counted.filter((t) => (c.earlier ? t.acted : t.completed)).length;
  const passes = c.verdicts.filter((v) => v.verdict === "pass").length;
  const uncounted = passes - c.established;
  const verdicts = worstFirst(c).toReversed().map((v, i) =>
    v.verdict === "fail" ? "bad" : i >= passes ? "warn.hollow" :
    i < c.established && c.outcome !== "inconclusive" ? "good" : "quiet.hollow");
  return html(`section.hero.card.${tone}`,
    html("p.subject", html("bdi", clip(c.open.subject.name || c.open.subject.purl, 120)), " ",
      html("span", clip(c.open.subject.version, 40))),
    html("h1", mark(tone), title),
    doubt === OTHER_KEY &&
      html("p.lead", signer ? "Another key signed it. On that issuer’s word" : "Nobody signed it. On its own word",
        `, the run is ${outcomeName(c).toLowerCase()}.`),
    decision(c),
    html("p.tags",
      c.enforcement === "contained" ? pill("quiet", "contained") : pill("warn", `${c.enforcement}, not contained`),
      (c.verdicts.some((v) => v.verdict === "not-covered") || leftOut(c).length > 0) && pill("warn", "partial"),
      codeOrigin(c) !== "" && c.enforcement !== "remote" && pill("warn", codeOrigin(c)),
      c.hazards.length > 0 && pill("warn", hazardCount(c)),
      c.open.inferred && pill("quiet", "no declaration"),
      c.earlier && pill("quiet", `by the rules of ${c.open.receiptVersion}`),
      c.drift.some((d) => d.severity === "serious") && pill("bad", "serious drift"),
      doubt !== "" && doubt !== OTHER_KEY && pill("warn", doubt)),
    html("div.meters",
      !c.legacy && meter(done, countedTotal(c), c.earlier ? "acted" : "completed",
        c.counted.map((_, i) => (i < done ? "acted" : "warn.hollow")),
        c.counted.length > c.tools.length ? "It has no tools, so its resources and prompts are counted" : ""),
      meter(c.established, count(verdicts.length, "invariant"), "established", verdicts,
        uncounted > 0 ? `Not counted: ${count(uncounted, "check")} that doing nothing would pass` : "")));
}

/**
 * @param {string} title
 * @param {string} gloss
 * @param {Element | false} body
 */
function section(title, gloss, body) {
  return body && html("section", html("h2", title, gloss && html("small", gloss)), body);
}

/** @param {Element[]} items */
function rows(items) {
  return items.length > 0 && fill(html("ul.rows.card"), items);
}

/**
 * @param {Element} label
 * @param {Child[]} name
 * @param {Child[]} detail
 */
function row(label, name, detail) {
  return html("li.row", html("div", label), fill(html("div.name"), name), fill(html("div.detail"), detail));
}

/**
 * @param {string} selector
 * @param {string} text
 */
function unlessEmpty(selector, text) {
  return text !== "" && html(selector, text);
}

/** @param {Content} c */
function verdictRows(c) {
  // The baseline has a pass for each annotated tool, and they all say the same.
  const alike = Map.groupBy(worstFirst(c), (v) =>
    (v.origin === "baseline" && v.verdict === "pass" ? `${v.invariantType} ${v.evidence}` : v));
  return [...alike.values()].flatMap((group) => group.slice(0, 1).map((v) => {
    const [tone, label] = verdictLook(v);
    const origin = !c.open.inferred && !c.earlier && v.origin;
    const about = [v.invariantType, origin].filter(Boolean).join(" · ");
    // The passes of an inconclusive run are too few, and must not make the page look green.
    return row(pill(tone === "good" && c.outcome === "inconclusive" ? "quiet" : tone, label),
      [group.length > 1 ? count(group.length, "invariant") : html("code", v.invariant), html("small.soft", about)],
      [html("p.promise", ...promiseOf(group)), html("p", ...withToolNames(v.evidence, c, v.tools)),
        group.length > 1 && html("p.names", html("code", group.map((g) => g.invariant).join(", "))),
        // That of a failure may be a call to copy.
        unlessEmpty(v.verdict === "fail" ? "p.advice.call" : "p.advice", v.advice)]);
  }));
}

/** @param {Content} c */
function hazardRows(c) {
  return hazardGroups(c).map(({ kind, disclosed, meaning, hazards }) => {
    const details = [...Map.groupBy(hazards, (h) => h.detail)].map(([detail, alike]) =>
      html("p.action.soft", html("code", alike.map(hazardOwner).join(", ")), " ", detail));
    return row(pill("warn", disclosed ? "Disclosed" : "Hazard"), [html("code", kind)],
      [html("p", `It ${meaning}.`, disclosed && " Its publisher says that this is its job."), ...details]);
  });
}

/** What an operation can do to a backend's data, the most serious first. */
const OPERATION_LABELS = new Map([
  ["delete", "deletes"], ["write", "writes"], ["unknown", "may write"], ["read", "reads"],
]);

/**
 * Gives a line to each effect that a flow has on its backend.
 * @param {Flow} flow
 */
function operationLines(flow) {
  const byEffect = Map.groupBy(flow.operations, (o) => (OPERATION_LABELS.has(o.effect) ? o.effect : "unknown"));
  return [...OPERATION_LABELS].flatMap(([effect, label]) => {
    const texts = (byEffect.get(effect) ?? []).map((o) =>
      `${o.verb} ${clip(o.target, 80)}`.trim() +
      (effect !== "read" && o.fields.length > 0 ? ` {${firstFew(o.fields, 4)}}` : ""));
    return texts.length === 0 ? [] : [html(`p.action.operation.soft.${effect === "read" ? "quiet" : "warn"}`,
      html("span.toned", label), " ", html("code", firstFew(unique(texts), 8)))];
  });
}

/**
 * @param {Flow[]} flows
 * @param {Effect[]} effects
 */
function actionLines(flows, effects) {
  return [
    ...ranked(flows, (f) => f.relation, RELATIONS).flatMap((f) => {
      const { what, how, credentials } = flowLabels(f);
      const action = html(`p.action.soft.${flowTone(f)}`, "→ ", html("code", f.host), " ",
        f.party === "other" && `(${PARTY_LABELS.get(f.party)}) `, html("span.toned", what),
        how && ` (${how})`, credentials && ` + ${credentials}`);
      return [action, ...operationLines(f)];
    }),
    ...effects.map((e) => html("p.action.soft",
      e.kind + (e.kind === "listened" ? " on " : e.kind === "connected" ? " to " : " "),
      html("code", e.targets.join(", ")), e.count > e.targets.length && ` and ${e.count - e.targets.length} more`)),
  ];
}

/**
 * Gives a row to each tool, resource and prompt, or to several that did the same, and then to each phase.
 * @param {Content} c
 */
function toolRows(c) {
  const flows = Map.groupBy(c.flows, owner), effects = Map.groupBy(c.effects, owner);
  const actionsOf = (/** @type {string} */ key) => actionLines(flows.get(key) ?? [], effects.get(key) ?? []);
  const anonymous = (/** @type {Tool} */ t, /** @type {string} */ text) =>
    text.replaceAll(JSON.stringify(t.name), "each");
  const standing = (/** @type {Tool} */ t) => (blame(t, c).length > 0 ? "At fault" : progress(t, c));
  const alike = Map.groupBy(ranked(c.surface, standing, ["At fault", ...PROGRESS]), (t) => JSON.stringify([
    blame(t, c), progress(t, c), t.basis, t.unseen, anonymous(t, t.reason), anonymous(t, t.advice),
    actionsOf("t" + t.name).map((d) => d.textContent),
  ]));

  const items = [...alike.values()].flatMap((group) => group.slice(0, 1).map((t) => {
    const told = (/** @type {string} */ text) => (group.length > 1 ? anonymous(t, text) : text);
    const names = group.map((g) => g.name);
    const done = actionsOf("t" + t.name);
    const broke = blame(t, c);
    const item = row(pill(broke.length > 0 ? "bad" : fellShort(t, c) ? "warn" : "quiet", standing(t)),
      names.length > 4 ? [count(names.length, group.every((g) => c.tools.includes(g)) ? "tool" : "item")] :
        names.map((name) => html("p", html("code", name))),
      [broke.length > 0 && html("p.toned.bad", `${progress(t, c)}, and failed `, html("code", broke.join(", "))),
        (t.basis !== "effect" || done.length === 0 || fellShort(t, c)) && unlessEmpty("p", told(t.reason)),
        t.unseen !== "" && html("p", `Lost from sight: ${t.unseen}`), ...done, unlessEmpty("p.advice", told(t.advice)),
        names.length > 4 && html("p.names", html("code", names.join(", ")))]);
    item.classList.toggle("offender", broke.length > 0);
    return item;
  }));
  const listed = new Set(c.surface.map((t) => "t" + t.name));
  const others = unique([...flows.keys(), ...effects.keys()]).filter((key) => !listed.has(key));
  for (const key of ranked(others, (k) => k, ["pinstall", "pstart-up", "pidle", "pshutdown"])) {
    const label = key === "p" ? "Seen" : key[0] === "p" ? "No call" : "Unlisted";
    items.push(row(pill("quiet", label), [key.slice(1) || "the server"], actionsOf(key)));
  }
  return items;
}

/** @param {Content} c */
function driftRows(c) {
  return ranked(c.drift, (d) => d.severity, ["serious", "notable", "expected", "improvement"]).map((d) =>
    row(pill(d.severity === "serious" ? "bad" : d.severity === "notable" ? "warn" : "quiet", clip(d.severity, 11)),
      [html("code", d.subject), html("small.soft", d.kind)], [d.detail]));
}

/**
 * @param {Checked} checked
 * @param {Element[]} links
 */
function record({ content: c, head }, links) {
  const code = (/** @type {string} */ text) => unlessEmpty("code", text);
  const words = (/** @type {string[]} */ ...parts) => parts.filter(Boolean).join(" · ");
  const dependencies = c.open.artifact.dependencies.map((d) => `${d.name} ${d.version}`);
  /** @type {[string, Child][]} */
  const facts = [
    ["Server", code(c.open.subject.purl)],
    ["Run at", c.open.generatedAt.replace(/^([\d-]+)T([\d:]+)(\.\d+)?Z$/, "$1 $2 UTC")],
    ["Code", code(words(c.open.artifact.source, c.open.artifact.digest,
      c.open.artifact.partial ? "of only a part of the code" : ""))],
    ["Dependencies", dependencies.length > 0 &&
      html("details", html("summary", count(dependencies.length, "package")), code(dependencies.join(", ")))],
    ["Declaration", c.open.inferred ? "none" :
      code(words(c.open.declarationStatus, c.open.declarationDigest || c.open.declarationSerial))],
    ["Declared by", code(c.open.suppliers.join(", "))],
    ["Format", c.open.receiptVersion],
    ["SayDo", words(c.open.harness.version, c.open.harness.platform, c.protocol && `MCP ${c.protocol}`)],
    ["Watched", c.watched.join(", ")],
    ["Options", code(c.open.options.join(" "))],
    ["Seed", code(c.open.seed)],
    ["Previous receipt", code(c.open.priorReceipt)],
    ["Head", code(head)],
  ];
  const entries = facts.flatMap(([name, value]) => (value ? [html("dt", name), html("dd", value)] : []));
  return html("div.card", html("dl.record", ...entries), html("p.save", ...links));
}

/**
 * @param {Checked} checked
 * @param {Element[]} links to save the files
 */
function runSections(checked, links) {
  const c = checked.content;
  const idle = c.tools.filter((t) => fellShort(t, c)).length;
  const silence = "The receipt records no traffic to any host." +
    (idle > 0 ? ` That says nothing of the ${count(idle, "tool")} that the run did not cover.` : "");
  const covers = c.legacy ? "a 0.1.0 receipt does not say which acted" :
    `only a tool that ${c.earlier ? "acted" : "completed"} is covered`;
  return [
    section("Hazards", "demonstrated, and no broken promise", rows(hazardRows(c))),
    section("Verdicts", "what was promised", rows(verdictRows(c))),
    section("Findings", "", rows(c.findings.map((f) =>
      row(pill(binding(f) ? "bad" : "warn", "Finding"),
        [html("code", f.tool), html("small.soft", f.kind)], [f.detail])))),
    section("Where input went", "", c.flows.length > 0 ? picture(c.flows) : html("p.empty.card", silence)),
    section("Drift", "since the previous receipt", rows(driftRows(c))),
    section(c.surface.length > c.tools.length ? "Tools, resources and prompts" : "Tools", covers, rows(toolRows(c))),
    section("Notes", "", rows([
      ...c.gaps.map((gap) => html("li.row.remark", html("div", pill("warn", "Not watched")), html("div.detail", gap))),
      ...c.closing.notes.map((note) =>
        html("li.row.remark", html("div", pill("quiet", "Note")), html("div.detail", note))),
    ])),
    section("Record", "", record(checked, links)),
  ];
}
