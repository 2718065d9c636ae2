// Saying what became of the reader's files, with intact, signed and trusted kept apart.

/** @typedef {[tone: Tone, title: string, ...detail: Child[]]} Badge */
/**
 * How a receipt's signer stands to what the reader typed.
 * @typedef {"unasked" | "trusted" | "no key" | "other key"} Trust
 */

/**
 * Trust comes from the reader's own typing alone: not from the receipt, the address, or storage, which
 * other files on the same disk could write. A key may come with what stood around it where it was copied.
 * @param {string} signer
 * @param {string} typed
 * @returns {Trust}
 */
function trustIn(signer, typed) {
  if (typed.trim() === "") return "unasked";
  const words = typed.replace(/\p{Cf}/gu, "").replace(/(?<=\w)#[^\s,;]*/g, "");
  const keys = [...words.matchAll(/did:key:([a-z\d]*)|\bz6Mk[a-z\d]*/gi)].map((m) => `did:key:${m[1] ?? m[0]}`);
  if (keys.includes(signer)) return "trusted";
  return keys.length > 0 && keys.every(looksLikeDID) ? "other key" : "no key";
}

/**
 * Says what is wrong with the signature of an intact receipt, if anything.
 * @param {Checked} checked
 * @param {string} typed
 */
function doubtOf({ signer }, typed) {
  const trust = trustIn(signer, typed);
  if (trust === "other key") return OTHER_KEY;
  return !signer ? "unsigned" : trust === "no key" ? "key not checked" : "";
}

/**
 * @param {Result} result
 * @returns {Badge}
 */
function intactBadge({ checked, fault }) {
  if (checked) return ["good", "Intact", `The hashes of all ${checked.rows} rows hold, and lead to the anchor.`];
  if (fault?.part === "row") return ["bad", "Not intact", `Row ${fault.row} is the first that does not hold.`];
  if (fault?.part === "anchor") return ["bad", "Not intact", "The rows hold, but this anchor does not vouch for them."];
  return ["quiet", "Intact", "The hashes hold, but anyone can make hashes that do."];
}

/**
 * @param {Result} result
 * @returns {Badge}
 */
function signedBadge({ checked, fault }) {
  if (fault?.part === "signature") return ["bad", "Not validly signed", "The signature vouches for nothing."];
  if (!checked) return ["quiet", "Signature not checked"];
  if (checked.signer) return ["good", "Signed", html("code", checked.signer)];
  return ["warn", "Unsigned", "Anyone could have written this receipt."];
}

/** @type {Record<Trust, Badge>} */
const TRUST_BADGES = {
  "unasked": ["quiet", "Not yet trusted", "Paste the issuer’s key, from a place that you trust."],
  "trusted": ["good", "Trusted", "It was signed by the key that you gave."],
  "no key": ["warn", "That is not a key", "A key is did:key:z6Mk and 44 more letters and digits."],
  "other key": ["bad", "Not trusted", "It was signed by another key than the one that you gave."],
};

/**
 * @param {Result} result
 * @param {string} typed
 * @returns {Badge}
 */
function trustedBadge({ checked }, typed) {
  if (checked?.signer) return TRUST_BADGES[trustIn(checked.signer, typed)];
  return [typed.trim() ? "bad" : "quiet", "Not trusted", "There is no valid signature to trust."];
}

/**
 * Gives a result in a word or two.
 * @param {Result | undefined} result
 * @param {string} typed
 * @returns {[Tone, string]}
 */
function verdictOn(result, typed) {
  if (result?.checked) return outcomeLook(result.checked.content, doubtOf(result.checked, typed));
  if (!result?.fault) return ["quiet", "Not checked yet"];
  const titles = { row: "Invalid receipt", anchor: "Anchor does not match", signature: "Invalid signature" };
  return ["bad", titles[result.fault.part]];
}

/** @param {Given} file */
function fileSentence({ name, what }) {
  return [html("code", clip(name, 120)), ` ${what}.`];
}

/**
 * Stands in for the run of a pair that is not whole, or not valid.
 * @param {Result | undefined} result
 * @param {Given[]} unusable
 */
function noRun(result, unusable) {
  const [tone, title] = verdictOn(result, "");
  const card = html(`section.hero.card.${tone}`, html("h1", mark(tone), title));
  const { receipt, anchor, fault } = result ?? {};
  if (fault) {
    const name = (fault.part === "row" ? receipt : anchor)?.name ?? "";
    card.append(html("p.lead", html("code", clip(name, 120))),
      html("p.lead", html("strong", fault.part === "row" ? `Row ${fault.row}: ` : `The ${fault.part}: `),
        fault.reason + "."),
      html("p.lead.soft", "The run is not shown, since it cannot be relied on. ", fault.part === "anchor" ?
        "Add the anchor that came with this receipt." : "Get both files again from their issuer."));
    return card;
  }
  const half = receipt ?? anchor;
  const lack = receipt ? "needs its anchor" : "is an anchor, and needs its receipt";
  const wanted = receipt ? "the anchor, NAME.anchor.json" : anchor ? "the receipt, NAME.receipt.jsonl" :
    "a receipt and its anchor, or a run’s page";
  const causes = [...(half ? [{ name: half.name, what: lack }] : []), ...unusable];
  card.append(...causes.map((cause) => html("p.lead", ...fileSentence(cause))), html("p.lead.soft", `Add ${wanted}.`));
  return card;
}

/**
 * Names each file that was given, and says what it was taken for.
 * @param {Given[]} given
 */
function fileLines(given) {
  return given.map((file) => {
    const suspect = !file.receipt && !file.anchor && file.what !== DECLARATION;
    return html(suspect ? "li.toned.warn" : "li", suspect && "Not checked: ", ...fileSentence(file));
  });
}

/**
 * Lists several results, each as a button that shows it.
 * @param {Result[]} results
 * @param {Result | undefined} shown
 * @param {(result: Result) => [Tone, string]} verdict
 * @param {(result: Result) => void} choose
 */
function resultList(results, shown, verdict, choose) {
  const buttons = results.map((result) => {
    const subject = result.checked?.content.open.subject;
    const names = unique(HALVES.flatMap((half) => result[half]?.name ?? []));
    const button = html("button", html("span", pill(...verdict(result))),
      html("span", subject && html("bdi", clip(`${subject.name} ${subject.version}`, 120)), " ",
        html("code.soft", names.map((name) => clip(name, 120)).join(", "))));
    button.ariaPressed = String(result === shown);
    button.addEventListener("click", () => choose(result));
    return button;
  });
  return html("div.results.card", html("p", `${results.length} results, the worst first. Choose one to read it.`),
    ...buttons);
}
