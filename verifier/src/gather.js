// Pairing what the reader gave, and checking each pair: the counterpart of gather.go in package receipt.

/** @typedef {{name: string, bytes: Bytes, head: string, whole: boolean}} Half */
/** @typedef {{receipt?: Half, anchor?: Half}} Pair */
/**
 * What became of a pair. With neither checked nor fault, it lacks a half.
 * @typedef {Pair & {checked?: Checked, fault?: Fault}} Result
 */

const HALVES = /** @type {const} */ (["receipt", "anchor"]);

/**
 * Returns each receipt, or each anchor, with the head that it claims, and whether its file holds both.
 * @param {Given[]} given
 * @param {keyof Halves} half
 * @returns {Half[]}
 */
function halves(given, half) {
  return given.flatMap(({ name, receipt, anchor, [half]: bytes }) => {
    if (!bytes) return [];
    const head = lastMatch(half === "receipt" ? ROW_HASH : HEAD, byteText(bytes))?.[1] ?? "";
    return { name, bytes, head, whole: Boolean(receipt && anchor) };
  });
}

/**
 * Joins each half to every counterpart that claims the same head, so that an edited copy is not passed
 * over. If that leaves one of each, they were meant for each other. Any more are left as halves.
 * A file that holds both may lend a half, but is always checked as it is, too.
 * @param {Given[]} given
 * @returns {Pair[]}
 */
function match(given) {
  const receipts = halves(given, "receipt"), anchors = halves(given, "anchor");
  const ownAnchors = anchors.filter((a) => a.whole);
  const pairs = [
    ...receipts.filter((r) => r.whole).map((receipt, i) => ({ receipt, anchor: ownAnchors[i] })),
    ...receipts.flatMap((receipt) => anchors.filter((a) => a.head === receipt.head && !(a.whole && receipt.whole))
      .map((anchor) => ({ receipt, anchor }))),
  ];
  const loneReceipts = receipts.filter((r) => !pairs.some((p) => p.receipt === r));
  const loneAnchors = anchors.filter((a) => !pairs.some((p) => p.anchor === a));
  if (loneReceipts.length === 1 && loneAnchors.length === 1) {
    return [...pairs, { receipt: loneReceipts[0], anchor: loneAnchors[0] }];
  }
  return [...pairs, ...loneReceipts.map((receipt) => ({ receipt })), ...loneAnchors.map((anchor) => ({ anchor }))];
}

/**
 * @param {Pair} pair
 * @returns {Promise<Result>}
 */
async function checkPair(pair) {
  if (!pair.receipt) return pair;
  const found = await verify(pair.receipt.bytes, pair.anchor?.bytes ?? new Uint8Array());
  if (!("part" in found)) return { ...pair, checked: found };
  // A broken row is broken whatever its anchor would say.
  return pair.anchor || found.part === "row" ? { ...pair, fault: found } : pair;
}

/**
 * Checks all that was given, and puts the worst first, so that no good result can hide it.
 * @param {Given[]} given
 */
async function checkAll(given) {
  const results = await Promise.all(match(given).map(checkPair));
  // A run may come twice: as a page, and as files that were saved another way.
  const runs = Map.groupBy(results, (r) => (r.checked ? `${r.checked.head} ${r.checked.signer}` :
    r.fault?.part === "row" ? r.receipt : r));
  return ranked([...runs.values()].flatMap((same) => same.slice(0, 1)),
    (r) => (r.fault ? "fault" : r.checked?.content.outcome ?? "half"),
    ["fault", "not-conformant", "inconclusive", "half", "conformant"]);
}

/**
 * Returns the earlier files that new ones are to be checked with, so that a pair can be given in two
 * steps. Those are a half that waits, and the half of a faulty pair that claims the head of a new file.
 * @param {Given[]} earlier
 * @param {Result[]} results what became of them
 * @param {Given[]} fresh
 */
function counterparts(earlier, results, fresh) {
  const heads = HALVES.flatMap((half) => halves(fresh, half)).map((h) => h.head);
  const wanted = results.filter((r) => !r.checked).flatMap(({ receipt, anchor }) =>
    (receipt && anchor ? [receipt, anchor].filter((h) => heads.includes(h.head)) : [receipt ?? anchor]));
  const isWanted = (/** @type {Given} */ e) => wanted.some((h) => h?.bytes === e.receipt || h?.bytes === e.anchor);
  const isReplaced = (/** @type {Given} */ e) => fresh.some((f) => HALVES.some((half) => e[half] && f[half]));
  return earlier.filter((e) => isWanted(e) && !isReplaced(e));
}
