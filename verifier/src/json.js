// Reading JSON as strictly as the Go verifier does.

/**
 * @template T
 * @typedef {(value: unknown, at: string) => T} Decoder
 */

/** @param {string} text a stranger's, for an error */
function quote(text) {
  return `"${clip(text, 80)}"`;
}

/**
 * @param {string} _name
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function integersOnly(_name, value, context) {
  return typeof value === "number" && /[.eE]/.test(context?.source ?? "") ? NaN : value;
}

/**
 * Parses a text that has only one reading. JSON.parse alone would let the last
 * of two members win, and would take 1.0 for an integer; here that is NaN.
 * @param {string} text
 * @returns {unknown}
 */
function parseJSON(text, allowRepeats = false) {
  let value;
  try {
    value = JSON.parse(text, integersOnly);
  } catch {
    throw new Error("it is not JSON");
  }
  /** @type {Set<string>[]} */
  const objects = [];
  let last = "";
  for (let i = 0; i < text.length; i++) {
    if (text[i] === '"') {
      const start = i;
      while (text[++i] !== '"') if (text[i] === "\\") i++;
      last = JSON.parse(text.slice(start, i + 1));
      if (!last.isWellFormed()) throw new Error("it holds half of a surrogate pair");
    } else if (text[i] === "{") {
      objects.push(new Set());
    } else if (text[i] === "}") {
      objects.pop();
    } else if (text[i] === ":" && !allowRepeats) {
      if (objects.at(-1)?.has(last)) throw new Error(`it repeats the member ${quote(last)}`);
      objects.at(-1)?.add(last);
    }
  }
  return value;
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Writes the form of RFC 8785, for values whose numbers are small integers.
 * @param {unknown} value
 * @returns {string}
 */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (isObject(value)) {
    const members = Object.keys(value).sort().map((k) => JSON.stringify(k) + ":" + canonical(value[k]));
    return `{${members.join(",")}}`;
  }
  if (typeof value === "number" && !(Math.abs(value) < 1e15)) {
    throw new Error("it holds a number that is not a small integer");
  }
  return JSON.stringify(value);
}

/**
 * Like Go, every decoder takes null or nothing for its type's zero value.
 * @template T
 * @param {T} zero
 * @param {(value: unknown) => boolean} fits
 * @returns {Decoder<T>}
 */
function kind(zero, fits) {
  return (value, at) => {
    if (value === null || value === undefined) return zero;
    if (!fits(value)) throw new Error(`the value at ${quote(at)} has the wrong type`);
    return /** @type {T} */ (value);
  };
}

const string = kind(/** @type {string} */ (""), (v) => typeof v === "string");
const boolean = kind(/** @type {boolean} */ (false), (v) => typeof v === "boolean");
const integer = kind(/** @type {number} */ (0), Number.isInteger);
const anyArray = kind(/** @type {unknown[]} */ ([]), Array.isArray);
const anyObject = kind(/** @type {Record<string, unknown>} */ ({}), isObject);

/**
 * @template T
 * @param {Decoder<T>} element
 * @returns {Decoder<T[]>}
 */
function listOf(element) {
  return (value, at) => anyArray(value, at).map((v, i) => element(v, `${at}/${i}`));
}

/**
 * @template T
 * @param {Decoder<T>} member
 * @returns {Decoder<Map<string, T>>}
 */
function mapOf(member) {
  return (value, at) => new Map(Object.entries(anyObject(value, at)).map(([k, v]) => [k, member(v, `${at}/${k}`)]));
}

/**
 * @template T
 * @param {Decoder<T>} decoder
 * @returns {Decoder<T | null>}
 */
function optional(decoder) {
  return (value, at) => (value === null || value === undefined ? null : decoder(value, at));
}

/**
 * Decodes the named members of an object, and drops the rest.
 * @template {Record<string, Decoder<unknown>>} S
 * @param {S} members
 * @returns {Decoder<{[K in keyof S]: ReturnType<S[K]>}>}
 */
function shape(members) {
  return (value, at) => {
    const object = anyObject(value, at);
    const entries = Object.entries(members).map(([name, decode]) => [name, decode(object[name], `${at}/${name}`)]);
    return Object.fromEntries(entries);
  };
}

const strings = listOf(string);
