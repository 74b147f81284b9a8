// Where the words, boxes and arrows of one document go. Touches no element.
//
// The text is cut into pieces and wrapped into lines. An arrow runs in a lane above its line;
// one that joins two lines goes round by the nearer margin.

const FONTS = {
  text: "17px system-ui, sans-serif",
  type: "600 9px system-ui, sans-serif",
  label: "12px system-ui, sans-serif",
};
const SIZE = {
  margin: 30, // beside the text, for arrows between lines
  pad: 5, // between a box and its text
  port: 11, // between two arrows' ends on one box
  lane: 22,
  ascent: 18,
  descent: 7,
  type: 10, // under the text, for each type label
  nest: 4, // above the text, for each box within another
  gap: 16, // between lines
  paragraph: 14,
};
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;
const SENTENCE_END = /[.!?\u3002]\P{L}*$/u;
const GRAPHEMES = new Intl.Segmenter();

const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const most = (numbers, floor = 0) => numbers.reduce((a, b) => Math.max(a, b), floor);

// `mentions` have start, end, typeLabel; `arrows` have head, tail (mentions) and width.
function layOut(characters, mentions, arrows, width) {
  const room = width - 2 * SIZE.margin;
  const pieces = cutPieces(characters, mentions, room);
  makeRoom(pieces, mentions, arrows);
  const lines = wrap(pieces, mentions, arrows, room);
  lines.forEach(placePieces);
  const boxes = mentions.flatMap((mention) => placeBoxes(mention, pieces, lines));
  lines.forEach(stackBoxes);
  const routes = routeArrows(arrows, lines, width);
  lines.forEach(placePorts);
  lines.forEach((line) => fillLanes(line, width));
  const height = stackLines(lines);
  return { lines, boxes, routes: routes.map(trace), height };
}

// A piece is a word with the spaces after it, cut again wherever a mention starts or ends.
function cutPieces(characters, mentions, room) {
  const edges = new Set(mentions.flatMap((mention) => [mention.start, mention.end]));
  const pieces = [];
  const add = (text, start, end, mayBreak, newlines) => {
    const width = textWidth(text, FONTS.text);
    pieces.push({ text, start, end, width, mayBreak, newlines, before: 0, after: 0, gap: 0 });
  };
  const mayBreakAt = (i) =>
    i > 0 &&
    /\S/.test(characters[i]) &&
    (/\s/.test(characters[i - 1]) || UNSPACED.test(characters[i]));
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (end < characters.length && !edges.has(end) && !mayBreakAt(end)) continue;
    const raw = characters.slice(start, end).join("");
    const text = printable(raw).replace(/ +/g, " ");
    const newlines = raw.split("\n").length - 1;
    if (textWidth(text, FONTS.text) < room / 2) {
      add(text, start, end, mayBreakAt(start), newlines);
    } else {
      // An address, or a script without spaces: it may break anywhere.
      for (const { segment } of GRAPHEMES.segment(text)) add(segment, start, end, true, 0);
      pieces.at(-1).newlines = newlines;
    }
    start = end;
  }
  const firsts = new Map();
  const lasts = new Map();
  pieces.forEach((piece, index) => {
    if (!firsts.has(piece.start)) firsts.set(piece.start, index);
    lasts.set(piece.end, index);
  });
  for (const mention of mentions) {
    mention.first = firsts.get(mention.start);
    mention.last = lasts.get(mention.end);
  }
  return pieces;
}

const extent = (piece) => piece.before + piece.width + piece.after;

// Pads each box to hold its type label and its arrows' ends, and parts close mentions far enough
// for the label of the arrow between them.
function makeRoom(pieces, mentions, arrows) {
  const sum = (first, last) =>
    pieces.slice(first, last + 1).reduce((total, piece) => total + piece.gap + extent(piece), 0);
  for (const mention of mentions) mention.ports = 0;
  for (const { head, tail } of arrows) {
    head.ports++;
    tail.ports++;
  }
  for (const mention of [...mentions].sort((a, b) => a.end - a.start - (b.end - b.start))) {
    const [first, last] = [pieces[mention.first], pieces[mention.last]];
    const label = textWidth(mention.typeLabel, FONTS.type) + 8;
    const wanted = Math.max(label, Math.min(mention.ports, 12) * SIZE.port + 4);
    const pad = Math.max(SIZE.pad, (wanted - sum(mention.first, mention.last)) / 2);
    mention.before = first.before += pad;
    mention.after = last.after += pad;
  }
  for (const arrow of arrows) {
    const [left, right] = [arrow.head, arrow.tail].sort((a, b) => a.first - b.first);
    if (left.last >= right.first || right.first - left.last > 6) continue;
    const inset = (m) => (sum(m.first, m.last) - pieces[m.first].gap) / (m.ports + 1);
    const between = sum(left.last + 1, right.first - 1) + pieces[right.first].gap;
    const short = arrow.width + 10 - (inset(left) + between + inset(right));
    if (short > 0) pieces[right.first].gap += Math.min(short, 90);
  }
}

// Of the places where a line may end, takes the one that parts the fewest arrows and mentions.
// The end of a sentence is worth a shorter line.
function wrap(pieces, mentions, arrows, room) {
  const parted = new Array(pieces.length + 1).fill(0);
  const join = (first, last, cost) => {
    parted[first + 1] += cost;
    parted[last + 1] -= cost;
  };
  for (const { head, tail } of arrows) {
    join(Math.min(head.first, tail.first), Math.max(head.last, tail.last), 1);
  }
  for (const mention of mentions) join(mention.first, mention.last, 3);
  for (let i = 1; i < parted.length; i++) parted[i] += parted[i - 1];

  const lines = [];
  for (let first = 0; first < pieces.length; ) {
    pieces[first].gap = 0;
    let end = first;
    let used = 0;
    let best = null;
    do {
      used += pieces[end].gap + extent(pieces[end]);
      const next = pieces[++end];
      // A single line break in the text gives way to an arrow that crosses it.
      if (!next || pieces[end - 1].newlines > (parted[end] ? 1 : 0)) {
        best = { end };
        break;
      }
      const stop = SENTENCE_END.test(pieces[end - 1].text) ? 1.2 : 0;
      const cost = parted[end] + 4 * (1 - used / room) - stop;
      if (next.mayBreak && (!best || cost <= best.cost)) best = { end, cost };
    } while (used + pieces[end].gap + extent(pieces[end]) <= room);
    end = best ? best.end : end;
    lines.push({ index: lines.length, pieces: pieces.slice(first, end), boxes: [], spans: [] });
    first = end;
  }
  return lines;
}

// Pieces with no box edge between them become one run, which the browser shapes as a whole.
function placePieces(line) {
  let x = SIZE.margin;
  let run = null;
  line.runs = [];
  for (const piece of line.pieces) {
    piece.line = line.index;
    piece.x = x + piece.gap + piece.before;
    if (!run || piece.gap || piece.before) line.runs.push((run = { x: piece.x, text: "" }));
    run.text += piece.text;
    x = piece.x + piece.width + piece.after;
    if (piece.after) run = null;
  }
  line.right = x;
}

// One box for each line that the mention is on.
function placeBoxes(mention, pieces, lines) {
  const [first, last] = [pieces[mention.first], pieces[mention.last]];
  mention.boxes = lines.slice(first.line, last.line + 1).map((line) => {
    const left = line.index === first.line ? first.x - mention.before : SIZE.margin - 2;
    const right = line.index === last.line ? last.x + last.width + mention.after : line.right;
    const box = { mention, line, left, right, ports: [] };
    line.boxes.push(box);
    return box;
  });
  return mention.boxes;
}

// A box is taller than every narrower box that it overlaps.
function stackBoxes(line) {
  const done = [];
  for (const box of [...line.boxes].sort((a, b) => a.right - a.left - (b.right - b.left))) {
    const inner = done.filter((other) => other.left < box.right - 1 && box.left < other.right - 1);
    const own = box.mention.typeLabel ? SIZE.type : inner.length ? SIZE.nest : 0;
    box.above = most(inner.map((other) => other.above + SIZE.nest), SIZE.ascent);
    box.below = most(inner.map((other) => other.below + 2), SIZE.descent) + own;
    box.open = openStretch(box, inner);
    done.push(box);
  }
}

// The widest part of a box's top that is over no inner box: there an arrow's end is unambiguous.
function openStretch(box, inner) {
  let best = [0, 0];
  let left = box.left;
  for (const other of [...inner.sort((a, b) => a.left - b.left), { left: box.right, right: 0 }]) {
    if (other.left - left > best[1] - best[0]) best = [left, other.left];
    left = Math.max(left, other.right);
  }
  return best[1] - best[0] > 2 * SIZE.port ? best : [box.left, box.right];
}

const middle = (box) => (box.open[0] + box.open[1]) / 2;

// A route is one span, or two that meet in a margin. A span's ends are ports on boxes, or tracks.
function routeArrows(arrows, lines, width) {
  const margins = [[], []];
  const routes = arrows.map((arrow) => {
    const [head, tail] = nearestBoxes(arrow.head.boxes, arrow.tail.boxes);
    const [from, to] = [{ box: head }, { box: tail }];
    head.ports.push(from);
    tail.ports.push(to);
    const route = { arrow, from, to };
    if (head.line === tail.line) {
      from.towards = middle(tail);
      to.towards = middle(head);
      route.spans = [{ line: head.line, ends: [from, to] }];
    } else {
      const side = middle(head) + middle(tail) < width ? 0 : 1;
      from.towards = to.towards = side ? 2 * width : -width;
      const [top, bottom] = [head.line.index, tail.line.index].sort((a, b) => a - b);
      route.track = { top, bottom };
      margins[side].push(route.track);
      route.spans = [from, to].map((port) => ({ line: port.box.line, ends: [port, route.track] }));
    }
    // Of two spans, the one with the point has the label, unless the other has more room.
    const reach = (box) => (to.towards < 0 ? middle(box) : width - middle(box));
    const cramped = reach(tail) < Math.min(arrow.width + 40, reach(head));
    route.labelled = cramped ? route.spans[0] : route.spans.at(-1);
    for (const span of route.spans) {
      span.route = route;
      span.line.spans.push(span);
    }
    return route;
  });
  margins.forEach((tracks, side) => {
    const busyUntil = [];
    for (const track of tracks.sort((a, b) => a.top - b.top || a.bottom - b.bottom)) {
      const free = busyUntil.findIndex((line) => line < track.top);
      track.number = free < 0 ? busyUntil.length : free;
      busyUntil[track.number] = track.bottom;
    }
    const step = Math.min(7, (SIZE.margin - 10) / Math.max(busyUntil.length - 1, 1));
    for (const track of tracks) {
      const inset = SIZE.margin - 8 - track.number * step;
      track.x = side ? width - inset : inset;
    }
  });
  return routes;
}

function nearestBoxes(heads, tails) {
  const closest = (boxes, line) =>
    boxes[Math.max(0, Math.min(boxes.length - 1, line.index - boxes[0].line.index))];
  const head = closest(heads, tails[0].line);
  return [head, closest(tails, head.line)];
}

// Orders the ends on each box so that its own arrows nest and don't cross.
function placePorts(line) {
  for (const box of line.boxes) {
    const goesRight = (port) => port.towards > middle(box);
    box.ports.forEach((port, index) => (port.tie = goesRight(port) ? -index : index));
    box.ports.sort((a, b) => goesRight(a) - goesRight(b) || b.towards - a.towards || a.tie - b.tie);
    const count = box.ports.length;
    const width = box.open[1] - box.open[0];
    const step = Math.max(width / (count + 1), Math.min(SIZE.port, (width - 4) / count));
    box.ports.forEach((port, index) => (port.x = middle(box) + (index - (count - 1) / 2) * step));
  }
}

// Short spans take the low lanes. Each label then slides to where no other arrow passes it.
function fillLanes(line, width) {
  const length = (span) => Math.abs(span.ends[0].x - span.ends[1].x);
  for (const span of line.spans) {
    [span.left, span.right] = span.ends.map((end) => end.x).sort((a, b) => a - b);
  }
  const done = [];
  for (const span of line.spans.sort((a, b) => length(a) - length(b))) {
    span.half = span.route.labelled === span ? span.route.arrow.width / 2 : 0;
    span.labelX = Math.max(span.half, Math.min((span.left + span.right) / 2, width - span.half));
    span.from = Math.min(span.left, span.labelX - span.half);
    span.to = Math.max(span.right, span.labelX + span.half);
    const met = done.filter((other) => other.from < span.to + 4 && span.from < other.to + 4);
    const within = met.filter((other) => span.left <= other.left && other.right <= span.right);
    const taken = new Set(met.map((other) => other.lane));
    span.lane = most(within.map((other) => other.lane + 1));
    while (taken.has(span.lane)) span.lane++;
    done.push(span);
  }
  for (const span of line.spans) slideLabel(span, line.spans);
}

function slideLabel(span, spans) {
  const clear = span.half + 4;
  const [low, high] = [span.left + clear, span.right - clear];
  if (!span.half || low >= high) return;
  const posts = spans
    .filter((other) => other.lane > span.lane)
    .flatMap((other) => other.ends.filter((end) => end.box).map((end) => end.x))
    .filter((x) => span.left < x && x < span.right)
    .sort((a, b) => a - b);
  // On a span to the margin, the label stays near its mention.
  const port = span.ends[0].x;
  const beside = port + Math.sign(span.ends[1].x - port) * (clear + 12);
  const wish = span.route.track ? beside : span.labelX;
  const walls = [span.left, ...posts, span.right];
  const places = walls
    .slice(1)
    .map((wall, i) => [walls[i] + clear, wall - clear])
    .filter(([from, to]) => from <= to)
    .map(([from, to]) => Math.max(from, Math.min(wish, to)));
  const distance = least(places.map((x) => Math.abs(x - wish)));
  span.labelX = places.find((x) => Math.abs(x - wish) === distance) ?? span.labelX;
}

function stackLines(lines) {
  let y = 0;
  for (const line of lines) {
    const lanes = most(line.spans.map((span) => span.lane + 1));
    const above = most(line.boxes.map((box) => box.above), SIZE.ascent);
    line.baseline = y + (lanes ? lanes * SIZE.lane + 10 : 1) + above;
    for (const span of line.spans) span.y = line.baseline - above - (span.lane + 1) * SIZE.lane;
    y = line.baseline + most(line.boxes.map((box) => box.below), SIZE.descent);
    y += line.boxes.length ? SIZE.gap : 2;
    if (line.pieces.at(-1).newlines > 1) y += SIZE.paragraph;
  }
  return y;
}

// The corners of an arrow from head to tail, and the middle of its label.
function trace({ arrow, from, to, spans, track, labelled }) {
  const foot = (port) => [port.x, port.box.line.baseline - port.box.above];
  const [first, last] = [spans[0], spans.at(-1)];
  const detour = track ? [[track.x, first.y], [track.x, last.y]] : [];
  const corners = [foot(from), [from.x, first.y], ...detour, [to.x, last.y], foot(to)];
  return { arrow, corners, label: [labelled.labelX, labelled.y] };
}
