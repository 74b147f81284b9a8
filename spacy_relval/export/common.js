// What both pages share. Text from the input only ever enters the page as a text node or as an
// attribute's value, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child !== null) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const ruler = document.createElement("canvas").getContext("2d");
let rulerFont;

function textWidth(text, font) {
  if (font !== rulerFont) ruler.font = rulerFont = font;
  return ruler.measureText(text).width;
}

// Ends a label that is wider than `room` with an ellipsis. Its tooltip has the whole.
function fitted(text, font, room) {
  if (textWidth(text, font) <= room) return text;
  const characters = Array.from(text).slice(0, Math.max(room / 2, 1));
  while (characters.length > 1 && textWidth(characters.join("") + "\u2026", font) > room) {
    characters.pop();
  }
  return characters.join("") + "\u2026";
}

// One character for one, so offsets hold: line breaks become spaces, other controls pictures.
const printable = (text) =>
  text
    .replace(/[\t-\r\u0085\u2028\u2029]/g, " ")
    .replace(/[\0-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)));

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Rounded down, so that a number shown as 0.50 is never under a threshold of 0.50.
const twoDigits = (number) => (Math.floor(number * 100 + 1e-9) / 100).toFixed(2);

const HUES = [212, 38, 282, 160, 345, 88, 188, 16, 248, 58];
const hues = new Map();

// The style that colours a mention type. Types take the hues in order of appearance.
function tint(type) {
  if (type === null) return "--hue:215;--chroma:12%";
  if (!hues.has(type)) hues.set(type, HUES[hues.size % HUES.length]);
  return `--hue:${hues.get(type)};--chroma:75%`;
}

// In a notebook the page stands in a frame, which then takes the page's height.
if (window.frameElement) {
  new ResizeObserver(() => {
    window.frameElement.style.height = `${Math.min(document.body.offsetHeight + 2, 900)}px`;
  }).observe(document.body);
}
