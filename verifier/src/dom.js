// Building the page. Text enters only as text nodes, so a receipt cannot add markup.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {"good" | "bad" | "warn" | "data" | "quiet"} Tone */

/**
 * Spells out the characters that could hide or reorder text.
 * @param {string} text
 */
function plain(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) =>
    c === "\n" ? "\\n" : "\\u" + (c.codePointAt(0) ?? 0).toString(16).padStart(4, "0"));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
function fill(element, children) {
  element.replaceChildren();
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? plain(child) : child);
  }
  return element;
}

/**
 * @param {string} selector a tag and its classes, as in "p.soft"
 * @param {Child[]} children
 */
function html(selector, ...children) {
  const [tag = "", ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  return fill(element, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes never text from a receipt
 * @param {Child[]} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, children);
}

/**
 * Draws a sign for each tone, so that colour is never the only one.
 * @param {Tone} tone
 */
function mark(tone) {
  const d = {
    good: "M6 10.3l2.8 2.8L14 7.5",
    bad: "M7 7l6 6M13 7l-6 6",
    warn: "M10 5.6v5.2M10 14.2v.1",
    data: "",
    quiet: "M6.5 10h7",
  }[tone];
  return svg("svg", { class: "mark", viewBox: "0 0 20 20", "aria-hidden": "true" },
    svg("circle", { cx: 10, cy: 10, r: 8.8 }), svg("path", { d }));
}

/**
 * @param {Tone} tone
 * @param {string} text
 */
function pill(tone, text) {
  return html(`span.pill.${tone}`, text);
}

/**
 * Turns all that is green to grey. It comes after drawing, so that no part of the page can forget to.
 * @param {Element} root
 */
function withoutGreen(root) {
  for (const green of [root, ...root.querySelectorAll(".good")]) green.classList.replace("good", "quiet");
}

/**
 * @param {number} n
 * @param {string} noun
 */
function count(n, noun) {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * @param {string} text
 * @param {number} most
 */
function clip(text, most) {
  const characters = [...text];
  return characters.length > most ? characters.slice(0, most - 1).join("") + "…" : text;
}

/**
 * Returns a copy of items, stably sorted by the place of their key in order.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} key
 * @param {string[]} order
 */
function ranked(items, key, order) {
  const placed = items.map((item) => ({ item, place: order.indexOf(key(item)) }));
  return placed.sort((a, b) => a.place - b.place).map((p) => p.item);
}

/**
 * @template T
 * @param {T[]} items
 */
function unique(items) {
  return [...new Set(items)];
}
