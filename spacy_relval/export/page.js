// Draws the documents, and keeps every triplet's look in step with the slider.

const STATES = {
  valid: { sign: "\u2713 ", word: "validated" },
  rejected: { sign: "\u2715 ", word: "rejected" },
  unchecked: { sign: "", word: "not validated" },
};
const RIGHT_TO_LEFT = /^\P{L}*[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Thaana}]/u;

const slider = html("input", { type: "range", min: 0, max: 1, step: 0.01, value: data.start });
const reading = html("output");
const reset = html("button", { class: "button" }, "Reset");
const showRejected = html("input", { type: "checkbox", checked: "" });
const legend = html("div", { class: "legend" });
const main = html("main");

const documents = data.documents.map(prepare);
const triplets = documents.flatMap((each) => each.triplets);

function prepare({ name, text, mentions, triplets }) {
  const characters = Array.from(text); // code points, as Python counts them
  mentions = mentions.map(([start, end, type]) => ({
    start,
    end,
    type,
    text: characters.slice(start, end).join(""),
    typeLabel: fitted(printable(type ?? ""), FONTS.type, 140),
    triplets: [],
  }));
  for (const triplet of triplets) {
    for (const role of ["head", "tail"]) {
      const end = triplet[role];
      triplet[role] = typeof end === "string" ? { text: end, absent: true } : mentions[end];
      triplet[role].triplets?.push(triplet);
    }
    triplet.absent = Boolean(triplet.head.absent || triplet.tail.absent);
    triplet.value = triplet.absent || !data.measure ? null : triplet[data.measure];
    triplet.name = fitted(printable(triplet.label), FONTS.label, 200);
    triplet.number = triplet.value === null ? "" : ` ${twoDigits(triplet.value)}`;
    const signed = triplet.valid !== null || triplet.value !== null;
    const widest = (signed ? STATES.rejected.sign : "") + triplet.name + triplet.number;
    triplet.width = textWidth(widest, FONTS.label) + 12;
  }
  const figure = html("div", { class: "figure" });
  return { name, characters, mentions, triplets, figure, mirrored: RIGHT_TO_LEFT.test(text) };
}

// At its start the slider shows the verdicts as given: no single threshold need reproduce them.
function stateOf(triplet) {
  const threshold = slider.valueAsNumber;
  if (triplet.absent) return "rejected";
  if (triplet.value !== null && threshold !== data.start) {
    if (triplet.value < threshold) return "rejected";
    if (data.measure === "validity") return "valid";
  }
  return triplet.valid === null ? "unchecked" : triplet.valid ? "valid" : "rejected";
}

const reasonOf = (triplet) => triplet.reason ?? (triplet.absent ? "not in the text" : "");

function describe(triplet) {
  const { head, label, tail, validity, score, sources } = triplet;
  return [
    `${head.text} \u2192 ${label} \u2192 ${tail.text}`,
    validity === null ? "" : `validity ${twoDigits(validity)}`,
    score === null ? "" : `score ${twoDigits(score)}`,
    sources.length ? `from ${sources.join(", ")}` : "",
    reasonOf(triplet),
  ]
    .filter(Boolean)
    .join("\n");
}

// Listeners that dim all of a document but these triplets and their mentions.
function spotlight(doc, chosen) {
  const light = (on) => () => {
    doc.figure.classList.toggle("dimmed", on && chosen.length > 0);
    for (const { arrow, head, tail } of chosen) {
      for (const element of [arrow?.line, arrow?.label, head.element, tail.element]) {
        element?.classList.toggle("lit", on);
      }
    }
  };
  return { onpointerenter: light(true), onpointerleave: light(false) };
}

function roundedPath(corners) {
  const towards = ([x, y], [otherX, otherY]) => {
    const length = Math.hypot(otherX - x, otherY - y) || 1;
    const part = Math.min(7, length / 2) / length;
    return [x + (otherX - x) * part, y + (otherY - y) * part];
  };
  const bends = corners
    .slice(1, -1)
    .map((at, i) => `L${towards(at, corners[i])}Q${at} ${towards(at, corners[i + 2])}`);
  return `M${corners[0]}${bends.join("")}L${corners.at(-1)}`;
}

function drawMention(doc, mention, flip) {
  const shapes = mention.boxes.flatMap(({ left, right, above, below, line }) => [
    svg("rect", {
      x: Math.min(flip(left), flip(right)),
      y: line.baseline - above,
      width: right - left,
      height: above + below,
      rx: 5,
    }),
    svg("text", { x: flip((left + right) / 2), y: line.baseline + below - 4 }, mention.typeLabel),
  ]);
  const title = svg("title", {}, `${mention.text}\n${mention.start}\u2013${mention.end}`);
  if (mention.type) title.append(` ${mention.type}`);
  const look = { class: "mention", style: tint(mention.type) };
  mention.element = svg("g", { ...look, ...spotlight(doc, mention.triplets) }, title, shapes);
  return mention.element;
}

function drawArrow(doc, { arrow: triplet, corners, label: [labelX, labelY] }, flip) {
  const points = corners.map(([x, y]) => [flip(x), y]);
  const [x, y] = points.pop();
  const line = svg(
    "g",
    { class: "arrow" },
    svg("path", { class: "shaft", d: roundedPath([...points, [x, y - 6]]) }),
    svg("path", { class: "point", d: `M${x},${y - 1}l-3.5,-7h7z` }),
  );
  const sign = svg("tspan");
  const label = svg(
    "g",
    { class: "label", transform: `translate(${flip(labelX)},${labelY})` },
    svg("title", {}, describe(triplet)),
    svg("rect", { x: -triplet.width / 2, y: -8.5, width: triplet.width, height: 17, rx: 8.5 }),
    svg("text", { y: 4 }, sign, triplet.name + triplet.number),
  );
  triplet.arrow = { line, label: filled(label, spotlight(doc, [triplet]), []), sign };
  return triplet.arrow;
}

function draw(doc, width) {
  for (const triplet of doc.triplets) triplet.arrow = triplet.state = null;
  const shown = doc.triplets.filter((triplet) => !triplet.absent);
  const { lines, routes, height } = layOut(doc.characters, doc.mentions, shown, width);
  const flip = doc.mirrored ? (x) => width - x : (x) => x;
  const words = lines.flatMap((line) =>
    line.runs.map((run) => svg("text", { x: flip(run.x), y: line.baseline }, run.text)),
  );
  const mentions = doc.mentions.map((mention) => drawMention(doc, mention, flip));
  const arrows = routes.map((route) => drawArrow(doc, route, flip));
  doc.figure.style.height = `${height}px`;
  doc.figure.replaceChildren(
    svg(
      "svg",
      { width, height },
      mentions,
      svg("g", { class: "words", direction: doc.mirrored ? "rtl" : "ltr" }, words),
      arrows.map((arrow) => arrow.line),
      arrows.map((arrow) => arrow.label),
    ),
  );
}

function table(doc) {
  const number = (value) => (value === null ? "" : twoDigits(value));
  const columns = [
    ["head", (t) => t.head.text],
    ["label", (t) => t.label],
    ["tail", (t) => t.tail.text],
    ["validity", (t) => number(t.validity)],
    ["score", (t) => number(t.score)],
    ["source", (t) => t.sources.join(", ")],
    ["reason", reasonOf],
  ].filter(([, cell]) => doc.triplets.some(cell));
  const rows = doc.triplets.map((triplet) => {
    const cells = columns.map(([, cell]) => html("td", { dir: "auto" }, printable(cell(triplet))));
    return (triplet.row = html("tr", spotlight(doc, [triplet]), html("td"), cells));
  });
  const heads = ["verdict", ...columns.map(([name]) => name)].map((name) => html("th", {}, name));
  const absent = doc.triplets.filter((triplet) => triplet.absent).length;
  const note = absent ? `, ${absent} with a head or tail that is not in the text` : "";
  return html(
    "details",
    absent ? { open: "" } : {},
    html("summary", {}, counted(rows.length, "triplet") + note),
    html("table", {}, html("tr", {}, heads), rows),
  );
}

function update() {
  const counts = { valid: 0, rejected: 0, unchecked: 0 };
  for (const triplet of triplets) {
    const state = stateOf(triplet);
    counts[state]++;
    if (state === triplet.state) continue;
    triplet.state = triplet.row.dataset.state = state;
    triplet.row.firstChild.textContent = STATES[state].sign + STATES[state].word;
    if (triplet.arrow) {
      triplet.arrow.line.dataset.state = triplet.arrow.label.dataset.state = state;
      triplet.arrow.sign.textContent = STATES[state].sign;
    }
  }
  const keys = Object.keys(counts).filter((state) => counts[state]);
  legend.replaceChildren(
    ...keys.map((state) =>
      html(
        "span",
        { "data-state": state },
        svg("svg", { width: 26, height: 8 }, svg("path", { class: "shaft", d: "M0,4h26" })),
        `${STATES[state].sign}${counts[state].toLocaleString("en")} ${STATES[state].word}`,
      ),
    ),
  );
  reset.disabled = slider.valueAsNumber === data.start;
  const given = data.measure === "validity" ? "validator's verdicts" : "all proposals";
  const cut = `${data.measure} \u2265 ${slider.valueAsNumber.toFixed(2)}`;
  reading.value = reset.disabled ? given : cut;
  main.classList.toggle("without-rejected", !showRejected.checked);
}

let drawnWidth = 0;

function drawAll() {
  const width = Math.max(main.clientWidth, 280);
  if (width === drawnWidth) return;
  drawnWidth = width;
  for (const doc of documents) draw(doc, width);
  update();
}

slider.oninput = showRejected.onchange = update;
reset.onclick = () => {
  slider.value = data.start;
  update();
};
slider.autocomplete = "off"; // or a reloaded page would start where it was left
const controls = [html("label", {}, "Threshold", slider), reading, reset];
const canReject = data.measure || triplets.some((triplet) => stateOf(triplet) === "rejected");
const bar = html(
  "div",
  { class: "bar" },
  data.measure ? html("div", { class: "controls" }, controls) : null,
  legend,
  canReject ? html("label", {}, showRejected, "Show rejected") : null,
);
for (const doc of documents) {
  const heading = html("h2", { dir: "auto" }, printable(doc.name));
  const list = doc.triplets.length ? table(doc) : html("p", { class: "soft" }, "No triplets");
  main.append(html("section", {}, heading, doc.figure, list));
}
if (!documents.length) main.append(html("p", { class: "soft" }, "No documents"));
document.body.append(html("header", {}, bar), main);
drawAll();

let redraw;
addEventListener("resize", () => {
  clearTimeout(redraw);
  redraw = setTimeout(drawAll, 100);
});
