// Taking the two files and a key from the reader, and saying intact, signed and trusted apart.

/** @typedef {[tone: Tone, title: string, ...detail: Child[]]} Badge */
/** @typedef {"receipt" | "anchor"} Slot */

/**
 * @template {HTMLElement} E
 * @param {string} selector
 * @param {new () => E} type
 */
function element(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

const boxes = { receipt: element("#receipt", HTMLTextAreaElement), anchor: element("#anchor", HTMLTextAreaElement) };
const trust = element("#trust", HTMLInputElement);
const chooser = element("#choose", HTMLInputElement);
const SLOTS = /** @type {const} */ (["receipt", "anchor"]);
/** A text box is slow with more than this, so a larger file is checked but not put in one. */
const BOX_BYTES = 1 << 20;

/** The bytes as they were given: a text box would mend what is not UTF-8. */
const files = { receipt: new Uint8Array(), anchor: new Uint8Array() };
/** @type {Checked | Fault | undefined} */
let result;
/** Counts the checks begun, so that a slow one cannot overwrite a later one. */
let checks = 0;
/** @type {string[]} */
const blobs = [];

/**
 * @param {Checked | Fault} r
 * @returns {Badge}
 */
function intactBadge(r) {
  if (!("part" in r)) return ["good", "Intact", `The hashes of all ${r.rows} rows hold, and lead to the anchor.`];
  if (r.part === "signature") return ["quiet", "Intact", "The hashes hold, but anyone can make hashes that do."];
  if (r.part === "row") return ["bad", "Not intact", `Row ${r.row} is the first that does not hold.`];
  return ["bad", "Not intact", "No anchor matches the rows."];
}

/**
 * @param {Checked | Fault} r
 * @returns {Badge}
 */
function signedBadge(r) {
  if ("part" in r) {
    if (r.part === "signature") return ["bad", "Not validly signed", "The signature vouches for nothing."];
    return ["quiet", "Signature not checked"];
  }
  if (r.signer) return ["good", "Signed", html("code", r.signer)];
  return ["warn", "Unsigned", "Anyone could have written this receipt."];
}

/**
 * Trust comes from the reader's own typing alone: not from the receipt, the
 * address, or storage, which other files on the same disk could write.
 * @param {Checked | Fault} r
 * @returns {Badge}
 */
function trustedBadge(r) {
  const keys = trust.value.split(/[\s,"']+/).filter(Boolean);
  if ("part" in r || !r.signer) {
    return [keys.length > 0 ? "bad" : "quiet", "Not trusted", "There is no valid signature to trust."];
  }
  if (keys.length === 0) return ["quiet", "Not yet trusted", "Paste the issuer’s key, from a place that you trust."];
  if (keys.includes(r.signer)) return ["good", "Trusted", "It was signed by the key that you gave."];
  if (!keys.every(looksLikeDID)) return ["bad", "Not trusted", "That is not an Ed25519 did:key."];
  return ["bad", "Not trusted", "It was signed by another key than the one that you gave."];
}

/** @param {Fault} fault */
function refusal({ part, row, reason }) {
  const waiting = part === "anchor" ? files.anchor.length === 0 && "Anchor missing" :
    files.receipt.length === 0 && "Receipt missing";
  const advice = waiting ? "Add the other file above." :
    "Nothing in it is shown, since nothing in it can be relied on. Get both files again from their issuer.";
  const tone = waiting ? "warn" : "bad";
  return html(`section.hero.card.${tone}`, html("h1", mark(tone), waiting || "Invalid receipt"),
    html("p.lead", html("strong", part === "row" ? `Row ${row}: ` : `The ${part}: `), reason + "."),
    html("p.lead.soft", advice));
}

/** Returns the title of a notice by which the page's host overrules the outcome, or "". */
function overruled() {
  return document.querySelector("#host:not([hidden]) #notice.bad strong")?.textContent ?? "";
}

/** Redraws all that depends on the reader's key. */
function showAnswer() {
  element("#seals", HTMLElement).hidden = !result;
  const answer = element("#answer", HTMLElement);
  if (!result) return answer.replaceChildren();
  const seals = { intact: intactBadge(result), signed: signedBadge(result), trusted: trustedBadge(result) };
  for (const [id, [tone, title, ...detail]] of Object.entries(seals)) {
    element(`#${id}`, HTMLElement).className = `seal ${tone}`;
    fill(element(`#${id} > div`, HTMLElement), [html("h3", mark(tone), title), html("p", ...detail)]);
  }
  if ("part" in result) return answer.replaceChildren(refusal(result));
  const doubt = !result.signer ? "unsigned" : seals.trusted[0] === "bad" ? "not from your key" : "";
  answer.replaceChildren(hero(result.content, doubt));
  if (overruled()) withoutGreen(document.body);
}

/** @param {Checked} checked */
function saveLinks({ content }) {
  const stem = content.open.subject.name.replace(/[^\w]+/g, "-").replace(/^-|-$/g, "").slice(0, 80) || "server";
  return SLOTS.map((slot) => {
    const href = URL.createObjectURL(new Blob([files[slot]], { type: "application/octet-stream" }));
    blobs.push(href);
    const download = `${stem}.${slot}.${slot === "receipt" ? "jsonl" : "json"}`;
    return Object.assign(html("a.button", `Save the ${slot}`), { href, download });
  });
}

function show() {
  const checked = result && !("part" in result) ? result : undefined;
  blobs.splice(0).forEach(URL.revokeObjectURL);
  document.title = checked
    ? plain(`${overruled() || outcomeName(checked.content)}: ${clip(checked.content.open.subject.name, 80)} · SayDo receipt`)
    : "Check a SayDo receipt";
  fill(element("#run", HTMLElement), checked ? runSections(checked, saveLinks(checked)) : []);
  showAnswer();
}

async function check() {
  const mine = ++checks;
  document.body.ariaBusy = "true";
  result = undefined;
  show();
  const found = files.receipt.length + files.anchor.length > 0 ? await verify(files.receipt, files.anchor) : undefined;
  if (mine !== checks) return;
  result = found;
  const valid = result !== undefined && !("part" in result);
  element("#files", HTMLDetailsElement).open = !document.body.classList.toggle("shown", valid);
  show();
  if (result && !(document.activeElement instanceof HTMLTextAreaElement)) {
    element("#answer", HTMLElement).scrollIntoView({ block: "nearest" });
  }
  document.body.ariaBusy = "false";
}

/**
 * @param {Slot} slot
 * @param {Bytes} bytes
 */
function put(slot, bytes) {
  files[slot] = bytes;
  boxes[slot].value = bytes.length > BOX_BYTES ? "" : new TextDecoder().decode(withoutMark(bytes));
  boxes[slot].placeholder = bytes.length > BOX_BYTES ? "The file is too large to show here." : "";
}

/**
 * Tells the two files apart by what they hold, since downloads get renamed.
 * @param {FileList | null | undefined} chosen
 */
async function take(chosen) {
  if (!chosen?.length) return;
  document.body.ariaBusy = "true";
  const read = async (/** @type {File} */ f) => new Uint8Array(await f.slice(0, RECEIPT_BYTES + 1).arrayBuffer());
  const contents = await Promise.all([...chosen].map(read));
  chooser.value = "";
  element("#host", HTMLElement).hidden = true;
  // After a receipt was shown, a new file starts a new pair.
  if (result && !("part" in result)) SLOTS.forEach((slot) => put(slot, new Uint8Array()));
  for (const bytes of contents) {
    const isAnchor = bytes.length <= BOX_BYTES && /"genesis"\s*:/.test(new TextDecoder().decode(withoutMark(bytes)));
    put(isAnchor ? "anchor" : "receipt", bytes);
  }
  await check();
}

function start() {
  if (!crypto.subtle || !Map.groupBy) {
    element("#files", HTMLElement).replaceWith(html("p.empty.card",
      "This page needs a current browser, and to be opened from disk or over HTTPS. Or run ",
      html("code", "saydo receipt FILE"), "."));
    return;
  }
  for (const slot of SLOTS) {
    boxes[slot].addEventListener("input", () => {
      element("#host", HTMLElement).hidden = true;
      files[slot] = new TextEncoder().encode(boxes[slot].value);
      check();
    });
  }
  trust.addEventListener("input", showAnswer);
  chooser.addEventListener("change", () => take(chooser.files));
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover");
      if (name === "drop") take(event.dataTransfer.files);
    });
  }
  const decode = optional(shape({ receipt: string, anchor: string }));
  const embedded = decode(JSON.parse(element("#embedded", HTMLScriptElement).text), "");
  if (embedded) SLOTS.forEach((slot) => put(slot, fromBase64(embedded[slot])));
  element("#carried", HTMLElement).hidden = !embedded;
  check();
}

start();
