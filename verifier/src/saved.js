// Knowing a file by what it holds, since downloads get renamed: the counterpart of saved.go in package receipt.

/** @typedef {{receipt?: Bytes, anchor?: Bytes}} Halves */
/**
 * A file, or the text of a box. what follows its name, as in "is empty".
 * @typedef {Halves & {name: string, what: string}} Given
 */

const ANCHOR_BYTES = 1 << 20;
const PAGE_BYTES = 2 * RECEIPT_BYTES;
const ROW_HASH = /"row_hash"\s*:\s*"?(\w*)/g;
const HEAD = /"head"\s*:\s*"?(\w*)/g;
const EMBEDDED = optional(shape({ receipt: string, anchor: string }));
const RUN_PAGE = "is a run’s page. Only its receipt was checked, not what it shows";
const DECLARATION = "is a declaration, not a receipt";

/**
 * Gives each byte one character, so that a place in the text is a place in the file.
 * @param {Bytes} bytes
 */
function byteText(bytes) {
  return new TextDecoder("latin1").decode(bytes);
}

/**
 * Reports whether a text, which need not be whole JSON, has a member of one of these names.
 * @param {string} text
 * @param {string[]} names
 */
function hasMember(text, ...names) {
  return names.some((name) => new RegExp(`"${name}"\\s*:`).test(text));
}

/**
 * Reads each likely line, since a server can have the same words put inside a row.
 * @param {string} text
 * @param {string} type
 */
function countRows(text, type) {
  return text.split("\n").filter((line) => line.includes(type) && succeeds(() => JSON.parse(line)) &&
    JSON.parse(line)?.type === type).length;
}

/** @param {string} text */
function holdsRows(text) {
  return hasMember(text, "row_hash", "prev_hash", "declarationStatus");
}

/** @param {string} text */
function isAnchor(text) {
  return text.length <= ANCHOR_BYTES && !holdsRows(text) && hasMember(text, "genesis", "declarationSerial");
}

/**
 * @param {RegExp} pattern
 * @param {string} text
 */
function lastMatch(pattern, text) {
  return [...text.matchAll(pattern)].at(-1);
}

/**
 * Returns where the first JSON object of a text ends, or 0.
 * @param {string} text
 */
function objectEnd(text) {
  let depth = 0, quoted = false;
  for (let i = 0; i < text.length; i++) {
    if (text[i] === "\\") i++;
    else if (text[i] === '"') quoted = !quoted;
    else if (!quoted && text[i] === "{") depth++;
    else if (!quoted && text[i] === "}" && --depth === 0) {
      return succeeds(() => JSON.parse(text.slice(0, i + 1))) ? i + 1 : 0;
    }
  }
  return 0;
}

/**
 * Parts the rows from an anchor that was pasted before or after them.
 * @param {Bytes} bytes
 * @param {string} text
 * @returns {Halves}
 */
function splitAnchor(bytes, text) {
  const first = objectEnd(text);
  if (isAnchor(text.slice(0, first))) return { receipt: bytes.subarray(first), anchor: bytes.subarray(0, first) };
  const hash = lastMatch(ROW_HASH, text)?.index;
  if (hash === undefined) return { receipt: bytes };
  const lastRow = Math.max(text.lastIndexOf("\n", hash), text.lastIndexOf("\r", hash)) + 1;
  const end = lastRow + objectEnd(text.slice(lastRow));
  if (!isAnchor(text.slice(end))) return { receipt: bytes };
  return { receipt: bytes.subarray(0, end), anchor: bytes.subarray(end) };
}

/**
 * Reads the data element of a run's page.
 * @param {string} json
 * @returns {Omit<Given, "name">}
 */
function unpackData(json) {
  try {
    const data = EMBEDDED(parseJSON(json), "");
    if (!data) return { what: "is the verifier itself, with no receipt in it" };
    const receipt = fromBase64(data.receipt), anchor = fromBase64(data.anchor);
    if (receipt.length > 0 && anchor.length > 0) return { what: RUN_PAGE, receipt, anchor };
  } catch {
    // What is not JSON or not base64 gets the same answer as what is empty.
  }
  return { what: "is a page whose receipt is damaged or cut off" };
}

/**
 * Takes the data from another copy of this page, which is read as text and never as HTML.
 * @param {string} page
 * @returns {Omit<Given, "name">}
 */
function unpackPage(page) {
  const [first, second] = page.matchAll(/<\w[^<>]*[\s/"']id\s*=\s*["']?embedded\b[^<>]*>([^<]*)/gi);
  if (first && (second || holdsRows(page.slice(page.lastIndexOf("<\/script>") + 1)))) {
    return { what: "is a page with more than one receipt in it" };
  }
  return first ? unpackData(first[1] ?? "") : { what: "is a web page with no receipt in it" };
}

/**
 * Returns the receipt, the anchor or both that a file holds, and says what it is.
 * @param {Bytes} saved
 * @returns {Omit<Given, "name">}
 */
function unpack(saved) {
  if (saved.length > PAGE_BYTES) return { what: `is larger than the limit of ${PAGE_BYTES >> 20} MiB` };
  let bytes = withoutMark(saved), text = byteText(bytes);
  if (/^\s*<(!|html|head|meta)/i.test(text)) return unpackPage(text);
  // What was copied from a chat may stand in a Markdown code fence.
  const start = /^\s*```\w*\s/.exec(text)?.[0].length, end = start ? /```\s*$/.exec(text)?.index : undefined;
  bytes = bytes.subarray(start, end);
  text = text.slice(start, end);

  if (text.trim() === "") return { what: "is empty" };
  if (/^(From: <Saved by |MIME-Version: |bplist00)/.test(text)) {
    return { what: "is a web archive, which leaves a page's receipt out: save the page as HTML" };
  }
  if (text.length > RECEIPT_BYTES) return { what: `is larger than the limit of ${RECEIPT_BYTES >> 20} MiB` };
  if (countRows(text, "receipt-open") > 1 && countRows(text, "receipt-close") > 1) {
    return { what: "holds more than one receipt: give each by itself" };
  }
  if (holdsRows(text)) {
    const halves = splitAnchor(bytes, text);
    return { what: halves.anchor ? "is a receipt with its anchor" : "is a receipt", ...halves };
  }
  if (isAnchor(text)) return { what: "is an anchor", anchor: bytes };
  if (hasMember(text, "declarationVersion")) return { what: DECLARATION };
  if (hasMember(text, "verdicts")) return { what: "is a report of a run, not its receipt" };
  return { what: "is not a receipt, an anchor or a run's page" };
}
