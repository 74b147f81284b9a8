// Browses a graph one node at a time: a list to find it in, its neighbours on either side, and
// the sentences behind each edge.

const FONT = "14px system-ui, sans-serif";
const SMALL = "12px system-ui, sans-serif";
const ROW = 32;
const BATCH = { nodes: 200, edges: 14, evidence: 25 };

const { nodes, edges } = data;
for (const node of nodes) {
  node.edges = [];
  node.key = [node.name, ...node.spellings].join("\n").toLowerCase();
}
for (const edge of edges) {
  edge.head = nodes[edge.head];
  edge.tail = nodes[edge.tail];
  for (const node of new Set([edge.head, edge.tail])) node.edges.push(edge);
}

const labels = [...new Set(edges.map((edge) => edge.label))].sort();
const search = html("input", { type: "search", placeholder: "Find a node", "aria-label": "Find" });
const options = ["All labels", ...labels].map((label) => html("option", {}, printable(label)));
const filter = html("select", { "aria-label": "Label" }, options);
const list = html("div", { class: "nodes" });
const back = html("button", { class: "button" }, "\u2190 Back");
const heading = html("div", { class: "heading" });
const figure = html("div", { class: "figure" });
const quotes = html("div", { class: "quotes" });

const trail = [];
let current = null;
let chosenEdge = null;
let edgeLimit = BATCH.edges;

const edgesOf = (node) =>
  node.edges.filter((e) => !filter.selectedIndex || e.label === labels[filter.selectedIndex - 1]);

// Fills `parent` with the first items, and a button that adds the next.
function inBatches(parent, items, size, make, from = 0) {
  parent.append(...items.slice(from, from + size).map(make));
  const left = items.length - from - size;
  if (left <= 0) return;
  const more = html("button", { class: "button more" }, `More (${left.toLocaleString("en")} left)`);
  more.onclick = () => {
    more.remove();
    inBatches(parent, items, size, make, from + size);
  };
  parent.append(more);
}

const typeTag = (node) =>
  node.type ? html("span", { class: "type", style: tint(node.type) }, printable(node.type)) : null;

// Returns the nodes that fit the search and the label: exact matches, then the best connected.
function showList() {
  const asked = search.value.trim().toLowerCase();
  const exact = (node) => node.key.split("\n").includes(asked);
  const found = nodes
    .filter((node) => node.key.includes(asked))
    .map((node) => ({ node, degree: edgesOf(node).length, exact: exact(node) }))
    .filter(({ degree }) => degree)
    .sort((a, b) => b.exact - a.exact || b.degree - a.degree);
  list.replaceChildren(found.length ? "" : html("p", { class: "soft" }, "No node fits"));
  inBatches(list, found, BATCH.nodes, ({ node, degree }) => {
    node.button = html(
      "button",
      { class: "node", title: node.name, "aria-current": node === current },
      html("span", { class: "name", dir: "auto" }, printable(node.name)),
      typeTag(node),
      html("span", { class: "soft", title: counted(degree, "edge") }, String(degree)),
    );
    node.button.onclick = () => visit(node);
    return node.button;
  });
  return found.map(({ node }) => node);
}

function visit(node, remember = true) {
  if (remember && current && node !== current) trail.push(current);
  current?.button?.setAttribute("aria-current", false);
  node.button?.setAttribute("aria-current", true);
  current = node;
  chosenEdge = null;
  edgeLimit = BATCH.edges;
  back.disabled = !trail.length;
  const others = node.spellings.filter((spelling) => spelling !== node.name);
  const also = others.length ? `written ${printable(node.spellings.join(", "))}` : "";
  const name = html("h1", { dir: "auto" }, printable(node.name));
  heading.replaceChildren(name, typeTag(node) ?? "", html("span", { class: "soft" }, also), back);
  showNode();
}

function showNode() {
  drawNeighbours();
  showQuotes();
}

const pressable = (action) => ({
  role: "button",
  tabindex: 0,
  onclick: action,
  onkeydown: (event) => event.key === "Enter" && action(),
});

// `side` is -1 for a box that ends at x, 1 for one that starts there, 0 for one around it.
function drawNode(node, x, y, side, room) {
  const text = fitted(printable(node.name), FONT, room - 20);
  const width = textWidth(text, FONT) + 20;
  const left = x + ((side - 1) * width) / 2;
  const look = { class: side ? "box" : "box centre", style: tint(node.type) };
  const element = svg(
    "g",
    side ? { ...look, ...pressable(() => visit(node)) } : look,
    svg("title", {}, node.type ? `${node.name}\n${node.type}` : node.name),
    svg("rect", { x: left, y: y - (side ? 12 : 17), width, height: side ? 24 : 34, rx: 6 }),
    svg("text", { x: left + width / 2, y: y + 5 }, text),
  );
  return { element, width };
}

// A curve from the centre's `inner` point, then a level stretch with the label, up to `outer`.
function drawEdge(edge, side, inner, outer, room) {
  const bend = outer.x - side * room;
  const half = (inner.x + bend) / 2;
  const curve = `C${half},${inner.y} ${half},${outer.y} ${bend},${outer.y}`;
  const d = `M${inner.x},${inner.y}${curve}H${outer.x - (side > 0 ? 6 : 0)}`;
  const count = edge.evidence.length;
  const times = count > 1 ? ` \u00d7${count}` : "";
  const text = fitted(printable(edge.label), SMALL, room - 28 - textWidth(times, SMALL)) + times;
  const width = textWidth(text, SMALL) + 14;
  const x = (bend + outer.x) / 2 - 4;
  const tip = side > 0 ? outer.x : bend + 2;
  const choose = () => {
    chosenEdge = chosenEdge === edge ? null : edge;
    showNode();
  };
  return svg(
    "g",
    { class: "edge", "aria-pressed": edge === chosenEdge, ...pressable(choose) },
    svg("title", {}, `${edge.head.name} \u2192 ${edge.label} \u2192 ${edge.tail.name}`),
    svg("path", { class: "shaft", d, "stroke-width": Math.min(1.2 + Math.log2(count) * 0.8, 4.5) }),
    svg("path", { class: "point", d: `M${tip},${outer.y}l-10,-5.5v11z` }),
    svg("rect", { x: x - width / 2, y: outer.y - 9, width, height: 18, rx: 9 }),
    svg("text", { x, y: outer.y + 4 }, text),
  );
}

// Heads stand on the left and tails on the right, so that every edge reads from left to right.
function drawNeighbours() {
  const all = edgesOf(current);
  const whole = [all.filter((e) => e.head !== current), all.filter((e) => e.head === current)];
  const sides = whole.map((found) => byLabel(found.slice(0, edgeLimit)));
  const width = Math.max(figure.clientWidth, 620);
  const height = Math.max(sides[0].length, sides[1].length, 2) * ROW + 8;
  // A side with no edges gives its room to the other.
  const lean = Math.sign(sides[0].length) - Math.sign(sides[1].length);
  const reach = lean ? Math.min(width * 0.8, 660) : width / 2;
  const middle = width / 2 + (lean * reach * 3) / 8;
  const centre = drawNode(current, middle, height / 2, 0, reach * 0.4);
  const nameRoom = reach * 0.35;
  const labelRoom = reach * 0.33;
  const parts = sides.flatMap((found, index) => {
    const side = index ? 1 : -1;
    return found.flatMap((edge, row) => {
      const offset = row - (found.length - 1) / 2;
      const outer = { x: middle + side * (reach - nameRoom), y: height / 2 + offset * ROW };
      const spread = offset * Math.min(4, 24 / found.length);
      const inner = { x: middle + (side * centre.width) / 2, y: height / 2 + spread };
      return [
        drawEdge(edge, side, inner, outer, labelRoom),
        drawNode(index ? edge.tail : edge.head, outer.x, outer.y, side, nameRoom - 2).element,
      ];
    });
  });
  figure.replaceChildren(svg("svg", { width, height }, parts, centre.element));
  const left = all.length - sides[0].length - sides[1].length;
  if (left) {
    const more = html("button", { class: "button more" }, `More edges (${left} left)`);
    more.onclick = () => {
      edgeLimit *= 3;
      drawNeighbours();
    };
    figure.append(more);
  }
}

// Groups ranked edges by label, keeping their order within a label.
function byLabel(found) {
  const order = [...new Set(found.map((edge) => edge.label))];
  return found.sort((a, b) => order.indexOf(a.label) - order.indexOf(b.label));
}

function marked(edge, { sentence, start, head, tail }) {
  const characters = Array.from(printable(sentence)); // code points, as Python counts them
  const cuts = [...new Set([start, ...head, ...tail, start + characters.length])];
  return cuts
    .sort((a, b) => a - b)
    .slice(1)
    .map((end, i) => {
      const text = characters.slice(cuts[i] - start, end - start).join("");
      const holds = ([from, to]) => from < end && end <= to;
      const node = holds(head) ? edge.head : holds(tail) ? edge.tail : null;
      return node ? html("mark", { style: tint(node.type) }, text) : text;
    });
}

function quote(edge, evidence) {
  const { document: name, validity, head, tail } = evidence;
  const verdict = validity === null ? "" : ` \u00b7 validity ${twoDigits(validity)}`;
  const title = `head ${head.join("\u2013")}, tail ${tail.join("\u2013")}`;
  return html(
    "p",
    {},
    html("span", { dir: "auto" }, marked(edge, evidence)),
    " ",
    html("small", { class: "soft", title }, printable(name) + verdict),
  );
}

function showQuotes() {
  quotes.replaceChildren();
  inBatches(quotes, chosenEdge ? [chosenEdge] : edgesOf(current), BATCH.evidence, (edge) => {
    const [head, label, tail] = [edge.head.name, edge.label, edge.tail.name].map(printable);
    const title = html(
      "h2",
      {},
      [html("bdi", {}, head), html("span", {}, ` ${label} \u2192 `), html("bdi", {}, tail)],
      html("small", { class: "soft" }, counted(edge.evidence.length, "statement")),
    );
    const sentences = html("div");
    const size = chosenEdge ? BATCH.evidence : 3;
    inBatches(sentences, edge.evidence, size, (evidence) => quote(edge, evidence));
    return html("article", {}, title, sentences);
  });
}

search.oninput = showList;
search.onkeydown = (event) => {
  const [first] = event.key === "Enter" ? showList() : [];
  if (first) visit(first);
};
filter.onchange = () => {
  const [first] = showList();
  visit(edgesOf(current).length ? current : (first ?? current));
};
back.onclick = () => visit(trail.pop(), false);
addEventListener("resize", () => current && drawNeighbours());

const totals = `${counted(nodes.length, "node")}, ${counted(edges.length, "edge")}`;
const hint = "Click a node to go there, or a label to see only its sentences.";
document.body.append(
  html("nav", {}, html("div", { class: "soft" }, totals), search, filter, list),
  html("main", {}, heading, figure, html("p", { class: "soft hint" }, hint), quotes),
);
const [busiest] = showList();
if (busiest) visit(busiest);
else document.querySelector("main").replaceChildren(html("p", {}, "The graph has no edges."));
