// Lists the visible elements that are painted green, however the stylesheet spells the colour.
(() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const isGreen = (colour) => {
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = "transparent";
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
    return green > Math.max(red, blue) + 20;
  };
  return [...document.body.querySelectorAll("*")].filter((e) => {
    const style = getComputedStyle(e);
    return e.checkVisibility() && [style.color, style.backgroundColor, style.borderTopColor, style.stroke].some(isGreen);
  }).map((e) => `<${e.localName}> ${e.textContent.slice(0, 40)}`);
})()
