// Lists the text that a reader would have to scroll sideways for, or could not read.
(() => {
  const found = [];
  const screen = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > screen) found.push("the page scrolls sideways");

  // A space at the end of a line may hang out of its box, so only the words are measured.
  const extent = (node) => {
    const range = document.createRange();
    const rects = [...node.data.matchAll(/\S+/g)].flatMap((word) => {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      return [...range.getClientRects()];
    });
    const left = Math.min(...rects.map((r) => r.left)), right = Math.max(...rects.map((r) => r.right));
    const lines = new Set(rects.map((r) => Math.round(r.bottom)));
    return { left, right, width: right - left, bottom: Math.max(...lines), lines: lines.size };
  };

  const fault = (node) => {
    const box = extent(node);
    if (box.width <= 0) return "";
    for (let e = node.parentElement; e !== document.body; e = e.parentElement) {
      const style = getComputedStyle(e);
      if (style.overflowX === "visible" || style.display === "inline") continue;
      const frame = e.getBoundingClientRect();
      if (frame.width <= 1) return ""; // It is meant for screen readers alone.
      if (box.right > frame.right + 1 || box.left < frame.left - 1) return "cut off at the side";
      if (!["auto", "scroll"].includes(style.overflowY) && box.bottom > frame.bottom + 3) return "cut off below";
    }
    if (box.right > screen + 1 || box.left < -1) return "off the screen";
    const letter = parseFloat(getComputedStyle(node.parentElement).fontSize);
    return box.lines > 2 && box.width < 3.5 * letter ? "squeezed" : "";
  };

  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode;
    const why = node.data.trim() && node.parentElement.checkVisibility() && fault(node);
    if (why) found.push(`${why}: <${node.parentElement.localName}> ${node.data.trim().slice(0, 50)}`);
  }
  return found.slice(0, 10);
})()
