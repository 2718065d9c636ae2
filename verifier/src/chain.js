// Verifying a receipt, by the steps of spec/receipt.md.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {{part: "row" | "anchor" | "signature", row: number, reason: string}} Fault */
/** @typedef {{content: Content, head: string, rows: number, signer: string}} Checked */

const RECEIPT_BYTES = 64 << 20;
/** The first LEADING_ROWS types and the last come once each, and the others any number of times. */
const ROW_ORDER = [
  "receipt-open", "capture", "monitor", "verdict", "hazard", "flow", "effect", "finding", "drift", "receipt-close",
];
const LEADING_ROWS = 3;

const ANCHOR = shape({
  receiptVersion: string, genesis: string, subject: shape({ name: string, version: string, purl: string }),
  declarationSerial: string, conformant: optional(boolean), rows: integer, head: string,
  priorReceipt: optional(string), signature: optional(SIGNATURE),
});

/** @param {string} text */
async function sha256(text) {
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))));
}

/**
 * Returns a saved file as UTF-8 with no byte-order mark.
 * @param {Bytes} bytes
 */
function withoutMark(bytes) {
  const mark = hex(bytes.subarray(0, 3));
  const encoding = mark.startsWith("fffe") ? "utf-16le" : mark.startsWith("feff") ? "utf-16be" : "";
  if (encoding) return new TextEncoder().encode(new TextDecoder(encoding).decode(bytes));
  return bytes.subarray(mark === "efbbbf" ? 3 : 0);
}

/** @param {Bytes} bytes */
function utf8(bytes) {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8");
  }
}

/**
 * Yields each line that is not blank, less the spaces around it.
 * @param {Bytes} bytes
 */
function* lines(bytes) {
  let start = -1, end = 0;
  for (let i = 0; i <= bytes.length; i++) {
    const b = bytes[i] ?? 0x0a;
    if (b === 0x0a || b === 0x0d) {
      if (start >= 0) yield bytes.subarray(start, end);
      start = -1;
    } else if (b !== 0x20 && b !== 0x09) {
      if (start < 0) start = i;
      end = i + 1;
    }
  }
}

/** Follows a chain row by row. */
class Chain {
  content = new Content();
  rows = 0;
  /** The place in ROW_ORDER of the last row's type. */
  last = -1;
  genesis = "";
  head = "";

  get closed() {
    return this.last === ROW_ORDER.length - 1;
  }

  /** @param {string} line */
  async next(line) {
    if (line.trim() === "{") throw new Error("a formatter has spread it over several lines, and each row must be one");
    const row = parseJSON(line);
    if (!isObject(row)) throw new Error("it is not a JSON object");
    const { prev_hash, row_hash, ...hashed } = row;
    const previous = typeof prev_hash === "string" ? prev_hash : "";
    const hash = await sha256(previous + canonical(hashed));
    if (row_hash !== hash) throw new Error("its hash is wrong: the row was changed");
    if (row.seq !== this.rows) throw new Error('its "seq" is not its place: a row was removed, added or moved');
    if (this.rows > 1 && previous !== this.head) {
      throw new Error("it does not follow from the row before it: one of them was replaced");
    }

    const type = typeof row.type === "string" ? row.type : "";
    const place = ROW_ORDER.indexOf(type);
    const mayFollow =
      this.rows <= LEADING_ROWS ? place === this.rows - 1 : !this.closed && place >= Math.max(LEADING_ROWS, this.last);
    if (!mayFollow) {
      throw new Error(`a row of type ${quote(type)} does not belong here`);
    }
    this.last = place;
    this.head = hash;
    this.content.read(row, this.rows);
    if (this.rows === 1) await this.start(previous);
  }

  /** @param {string} previous */
  async start(previous) {
    const { open, legacy } = this.content;
    for (const name of legacy ? ["SAYDO", "WARRANT"] : ["SAYDO"]) {
      this.genesis = `${name}-RECEIPT/0.1.0|${open.declarationSerial}|${open.subject.purl}`;
      if (previous === (await sha256(this.genesis))) return;
    }
    throw new Error("it does not start from its own declaration and subject");
  }

  /**
   * Compares an anchor with the chain, and returns its signature.
   * @param {string} text
   */
  anchor(text) {
    if (text.trim() === "") throw new Error("it is missing, so nothing says where the chain ends or who signed it");
    const got = ANCHOR(parseJSON(text), "");
    const { open, closing } = this.content;
    const member = firstDifference({
      head: got.head === this.head,
      rows: got.rows === this.rows,
      receiptVersion: got.receiptVersion === open.receiptVersion,
      genesis: got.genesis === this.genesis,
      subject: got.subject.name === open.subject.name && got.subject.version === open.subject.version &&
        got.subject.purl === open.subject.purl,
      declarationSerial: got.declarationSerial === open.declarationSerial,
      conformant: got.conformant === closing.conformant,
      priorReceipt: got.priorReceipt === (open.priorReceipt || null),
    });
    if (member && !hasMember(text, member)) throw new Error(`it has no "${member}"`);
    if (member) {
      throw new Error(`its "${member}" is not the chain's: one was changed, or they come from different runs`);
    }
    return got.signature;
  }
}

/**
 * Returns what a receipt says, or its first fault. Whatever goes wrong is a fault.
 * @param {Bytes} receipt
 * @param {Bytes} anchor
 * @returns {Promise<Checked | Fault>}
 */
async function verify(receipt, anchor) {
  if (receipt.length > RECEIPT_BYTES) {
    return { part: "row", row: 1, reason: `the file is larger than the limit of ${RECEIPT_BYTES >> 20} MiB` };
  }
  const chain = new Chain();
  /** @type {Fault["part"]} */
  let part = "row";
  try {
    for (const line of lines(withoutMark(receipt))) {
      chain.rows++;
      await chain.next(utf8(line));
    }
    if (!chain.closed) {
      return { part, row: chain.rows + 1, reason: "it is missing: the chain is cut short of its closing row" };
    }
    part = "anchor";
    const signature = chain.anchor(utf8(withoutMark(anchor)));
    part = "signature";
    const { content, head, rows } = chain;
    return { content, head, rows, signer: await checkSignature(signature, content, head) };
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    return { part, row: part === "row" ? chain.rows : 0, reason };
  }
}
