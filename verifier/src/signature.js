// Ed25519 keys, their did:key names, and the signature in an anchor.

const BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const FIELD = 2n ** 255n - 19n;
const ORDER_EIGHT = 0x7a03ac9277fdc74ec6cc392cfa53202a0f67100d760b3cba4fd84d3d706a17c7n;
/** The y of each point of small order. Anyone can sign for those, and browsers differ on whether they mind. */
const SMALL_ORDER = [0n, 1n, FIELD - 1n, ORDER_EIGHT, FIELD - ORDER_EIGHT];

const SIGNATURE = shape({
  role: string, type: string, algorithm: string, keyId: string, publicKey: string,
  covers: string, signedAt: string, signer: (value) => value, value: string,
});

/** @param {Uint8Array} bytes */
function hex(bytes) {
  return Array.from(bytes, (b) => b.toString(16).padStart(2, "0")).join("");
}

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/**
 * Decodes the one unpadded base64url spelling of some bytes.
 * @param {string} text
 * @param {number} size
 */
function fromBase64URL(text, size) {
  if (text.length !== Math.ceil(size * 4 / 3) || /[^\w-]/.test(text)) return undefined;
  const standard = text.replaceAll("-", "+").replaceAll("_", "/");
  return btoa(atob(standard)).startsWith(standard) ? fromBase64(standard) : undefined;
}

/** @param {Uint8Array} publicKey */
function didOf(publicKey) {
  let digits = "";
  for (let n = BigInt("0xed01" + hex(publicKey)); n > 0n; n /= 58n) digits = BASE58[Number(n % 58n)] + digits;
  return "did:key:z" + digits;
}

/** @param {string} text */
function looksLikeDID(text) {
  return new RegExp(`^did:key:z6Mk[${BASE58}]{44}$`).test(text);
}

/**
 * @param {Uint8Array<ArrayBuffer>} publicKey
 * @param {Uint8Array<ArrayBuffer>} value
 * @param {string} message
 */
async function signs(publicKey, value, message) {
  if (SMALL_ORDER.includes(BigInt.asUintN(255, BigInt("0x" + hex(publicKey.toReversed()))) % FIELD)) return false;
  try {
    const key = await crypto.subtle.importKey("raw", publicKey, "Ed25519", false, ["verify"]);
    return await crypto.subtle.verify("Ed25519", key, value, new TextEncoder().encode(message));
  } catch (error) {
    if (error instanceof DOMException && error.name === "DataError") return false;
    throw new Error("this browser cannot check Ed25519: use a newer one, or `saydo receipt`");
  }
}

/**
 * Returns the DID that signed the head, or "" for an unsigned receipt.
 * @param {ReturnType<typeof SIGNATURE> | null} signature
 * @param {Content} content
 * @param {string} head
 */
async function checkSignature(signature, { open, legacy }, head) {
  if (!signature) {
    if (open.issuer) throw new Error(`it is missing, though the chain names ${quote(open.issuer)} as its issuer`);
    return "";
  }
  if (signature.algorithm !== "Ed25519" || signature.type !== "jws-ed25519") {
    throw new Error(`its algorithm ${quote(signature.algorithm)} of type ${quote(signature.type)} is unknown`);
  }
  const publicKey = fromBase64URL(signature.publicKey, 32), value = fromBase64URL(signature.value, 64);
  if (!publicKey || !value || !(await signs(publicKey, value, head))) {
    throw new Error(`it is not that key's signature of the head ${head.slice(0, 12)}`);
  }
  const signer = didOf(publicKey);
  // A 0.1.0 chain names no issuer, so its anchor's labels repeat nothing, and are never shown.
  const unnamed = legacy && !open.issuer;
  if (!unnamed && signer !== open.issuer) {
    throw new Error(`it was made by ${signer}, who is not the issuer that the chain names`);
  }
  const member = firstDifference({
    covers: signature.covers === "head",
    role: signature.role === "supplier",
    keyId: unnamed || signature.keyId === signer,
    signer: unnamed || signature.signer === signer,
    signedAt: unnamed || signature.signedAt === open.generatedAt,
  });
  if (member) throw new Error(`its "${member}" was changed`);
  return signer;
}
