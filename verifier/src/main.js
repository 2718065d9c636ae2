// Taking files, text and a key from the reader, and keeping the page in step with them.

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

/** @param {string} id */
function part(id) {
  return element(`#${id}`, HTMLElement);
}

const boxes = HALVES.map((half) => element(`#${half}`, HTMLTextAreaElement));
const keyBox = element("#trust", HTMLInputElement);
const chooser = element("#choose", HTMLInputElement);
const form = element("#files", HTMLDetailsElement);

/** @type {Given[]} */ let chosen = [];
/** @type {Given[]} */ let pasted = [];
/** @type {Result[]} */ let results = [];
/** @type {Result | undefined} */ let shown;
/** Whether the reader has given nothing, so that the receipt is the one that came inside the page. */
let carried = false;
/** The head of that receipt. The page's host speaks of it alone, in whatever file it comes back. */
let hostedHead = "";
/** Whether the last change to a box was a paste. A keyboard may give a whole word at once. */
let cameAtOnce = true;
const LONGEST_WORD = 40;
/** Counts the checks begun, so that a slow one cannot overwrite a later one. */
let checks = 0;
/** @type {string[]} */ const blobs = [];

/**
 * Reports whether the page's host speaks of a result.
 * @param {Result | undefined} result
 */
function isHosted(result) {
  return carried || result?.checked?.head === hostedHead;
}

/**
 * Returns the title of a notice by which the page's host overrules a result, or "".
 * @param {Result | undefined} result
 */
function overruled(result) {
  return (isHosted(result) && document.querySelector("#notice.bad strong")?.textContent) || "";
}

/**
 * @param {Result | undefined} result
 * @returns {[Tone, string]}
 */
function lastWordOn(result) {
  return overruled(result) ? ["bad", overruled(result)] : verdictOn(result, keyBox.value);
}

/**
 * @param {Pair} pair
 * @param {Content} content
 */
function saveLinks(pair, content) {
  const stem = content.open.subject.name.replace(/[^\w]+/g, "-").replace(/^-|-$/g, "").slice(0, 80) || "server";
  return HALVES.map((half) => {
    const href = URL.createObjectURL(new Blob([pair[half]?.bytes ?? ""], { type: "application/octet-stream" }));
    blobs.push(href);
    const download = `${stem}.${half}.${half === "receipt" ? "jsonl" : "json"}`;
    return Object.assign(html("a.button", `Save the ${half}`), { href, download });
  });
}

/** @param {Result} result */
function showSeals(result) {
  const seals = {
    intact: intactBadge(result), signed: signedBadge(result), trusted: trustedBadge(result, keyBox.value),
  };
  for (const [id, [tone, title, ...detail]] of Object.entries(seals)) {
    part(id).className = `seal ${tone}`;
    fill(element(`#${id} > div`, HTMLElement), [html("h2", mark(tone), title), html("p", ...detail)]);
  }
}

/**
 * @param {Result | undefined} result
 * @param {string} doubt
 */
function tabTitle(result, doubt) {
  const [, word] = lastWordOn(result);
  if (!result?.checked) return `${word} · SayDo receipt`;
  const remark = doubt && doubt !== OTHER_KEY ? ` (${doubt})` : "";
  return plain(`${word}${remark}: ${clip(result.checked.content.open.subject.name, 80)} · SayDo receipt`);
}

/** Draws the whole page afresh. A browser may have saved it in any state, so nothing is left as it was. */
function show() {
  const given = [...chosen, ...pasted];
  const checked = shown?.checked;
  const doubt = checked ? doubtOf(checked, keyBox.value) : "";
  const judged = Boolean(checked || shown?.fault);
  document.title = given.length > 0 ? tabTitle(shown, doubt) : "Check a SayDo receipt";
  part("host").hidden = !isHosted(shown);
  part("carried").hidden = !carried;
  part("again").hidden = given.length === 0 || document.body.classList.contains("shown");
  part("seals").hidden = !judged;
  // With no result to stand beside, the answer itself names the files.
  fill(part("given"), !carried && (judged || results.length > 1) ? fileLines(given) : []);
  fill(part("answer"), [
    results.length > 1 && resultList(results, shown, lastWordOn, turnTo),
    checked ? hero(checked, doubt) :
    given.length > 0 && noRun(shown, given.filter((g) => !g.receipt && !g.anchor)),
  ]);
  if (shown && judged) showSeals(shown);
  blobs.splice(0).forEach(URL.revokeObjectURL);
  fill(part("run"), shown && checked ? runSections(checked, saveLinks(shown, checked.content)) : []);

  // That an unsigned receipt is intact is still true. Once the reader has asked for a key, it is no comfort.
  if (overruled(shown) || doubt && keyBox.value.trim()) withoutGreen(part("seals"));
  if (overruled(shown) || doubt) document.querySelectorAll(".hero, #run").forEach(withoutGreen);
}

/** @param {Result} result */
function turnTo(result) {
  shown = result;
  show();
  element(".results [aria-pressed=true]", HTMLElement).focus();
}

function emptyBoxes() {
  for (const box of boxes) box.value = "";
}

/** @param {boolean} withFocus */
function bringToReader(withFocus) {
  const answer = part("answer");
  if (withFocus) answer.focus({ preventScroll: true });
  if (!form.open) scrollTo(0, 0);
  // An answer that is taller than the screen is read from its top.
  const { top, height } = answer.getBoundingClientRect();
  if (height < innerHeight * 0.8) answer.scrollIntoView({ block: "nearest" });
  else if (top < 0 || top > innerHeight / 2) answer.scrollIntoView();
}

/**
 * Checks what has been given.
 * @param {"opened" | "chosen" | "pasted" | "typed"} how
 */
async function check(how) {
  const mine = ++checks;
  document.body.ariaBusy = "true";
  const found = await checkAll([...chosen, ...pasted]);
  if (mine !== checks) return;
  results = found;
  shown = found[0];
  if (carried) hostedHead = shown?.checked?.head ?? "";
  const settled = found.length > 0 && found.every((r) => r.checked);
  // The form closes on a whole answer, and opens again empty.
  if (settled) emptyBoxes();
  document.body.classList.toggle("shown", settled);
  form.open = !settled;
  show();

  // Someone who is typing, or has pasted half a pair, still needs the boxes.
  if (how !== "opened" && (settled || how !== "typed")) bringToReader(settled || how === "chosen" || !!shown?.fault);
  document.body.ariaBusy = "false";
}

/**
 * @param {File} file
 * @param {boolean} isFolder
 * @returns {Promise<Given>}
 */
async function readFile(file, isFolder) {
  const { name } = file;
  if (isFolder) return { name, what: "is a folder: choose the files in it" };
  try {
    return { name, ...unpack(new Uint8Array(await file.slice(0, PAGE_BYTES + 1).arrayBuffer())) };
  } catch {
    return { name, what: "could not be read: it may be a folder, or have been moved" };
  }
}

/** @param {Promise<Given>[]} reads */
async function takeFiles(reads) {
  if (reads.length === 0) return;
  const mine = ++checks;
  document.body.ariaBusy = "true";
  const fresh = await Promise.all(reads);
  if (mine !== checks) return;
  chooser.value = "";
  carried = false;
  chosen = [...counterparts(chosen, results, fresh), ...fresh];
  pasted = counterparts(pasted, results, fresh);
  for (const box of boxes) if (!pasted.some((p) => p.name === box.dataset.name)) box.value = "";
  await check("chosen");
}

async function takeText() {
  const mine = ++checks;
  document.body.ariaBusy = "true";
  // A phone's keyboard pastes by typing, with an event for each line. Only the last is heard.
  await new Promise((wake) => setTimeout(wake));
  if (mine !== checks) return;
  carried = false;
  pasted = boxes.filter((box) => box.value.trim() !== "").map((box) =>
    ({ name: box.dataset.name ?? "", ...unpack(new TextEncoder().encode(box.value)) }));
  chosen = counterparts(chosen, results, pasted);
  await check(cameAtOnce ? "pasted" : "typed");
}

/** @param {InputEvent} event */
function noteInput(event) {
  cameAtOnce = event.inputType.startsWith("insertFrom") || (event.data ?? "").length > LONGEST_WORD;
}

function startAgain() {
  chosen = pasted = [];
  carried = false;
  emptyBoxes();
  check("opened");
  chooser.focus();
}

/** @param {DragEvent} event */
function drag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type !== "drop") return;
  takeFiles([...event.dataTransfer.items].flatMap((item) => {
    const file = item.getAsFile();
    return file ? [readFile(file, item.webkitGetAsEntry()?.isDirectory === true)] : [];
  }));
}

function start() {
  if (!crypto.subtle || !Map.groupBy) {
    form.replaceWith(html("p.empty.card",
      "This page needs a current browser, and to be opened from disk or over HTTPS. Or run ",
      html("code", "saydo receipt FILE"), "."));
    document.body.ariaBusy = "false";
    return;
  }
  for (const box of boxes) {
    box.addEventListener("beforeinput", noteInput);
    box.addEventListener("input", takeText);
  }
  keyBox.addEventListener("input", show);
  chooser.addEventListener("change", () => takeFiles([...chooser.files ?? []].map((file) => readFile(file, false))));
  part("again").addEventListener("click", startAgain);
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) document.addEventListener(name, drag);

  // Firefox saves a page with what was typed in it, and that is not this reader's word.
  keyBox.value = "";
  emptyBoxes();
  const data = element("#embedded", HTMLScriptElement).text;
  carried = data.trim() !== "null";
  if (carried) chosen = [{ name: "This page", ...unpackData(data) }];
  check("opened");
}

start();
