// The picture of the tree. Only opened nodes are drawn, so the size of the tree does not matter.

const CARD = { width: 204, height: 70, across: 244, down: 80 };
const PAGE_OF_BRANCHES = 12;
const MOST_CARDS = 600;
const COLOURS = 12;

const byId = (id) => document.getElementById(id);
const viewport = byId("viewport");
const opened = new Map(); // node: how many of its branches are shown
const view = { x: 0, y: 0, scale: 1 };
let places = new Map(); // node: where its card is
let lit = new Set();

// Text goes in as text nodes, never as markup.
function element(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

const colourOf = (label) => `c${label % COLOURS}`;
const rowsText = (rows) => `${rows.toLocaleString("en", { maximumFractionDigits: 2 })} row${rows === 1 ? "" : "s"}`;

// A predicted number, with the digits that tell the node's answer from the others.
function numberText(value, node) {
  const digits = model.digits[node];
  const whole = Math.abs(value) >= 10 ** (digits - 1);
  return value.toLocaleString("en", whole ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits });
}

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 - 1e-12 ? ">99%" : `${Math.round(share * 100)}%`;
}

function sharesText(shares) {
  const present = [...shares.keys()].filter((label) => shares[label] > 0).sort((a, b) => shares[b] - shares[a]);
  const named = present.slice(0, 5).map((label) => `${model.classes[label]} ${percent(shares[label])}`);
  return named.join(", ") + (present.length > 5 ? ", …" : "");
}

function sharesBar(shares) {
  const bar = element("span", "shares");
  shares.forEach((share, label) => {
    if (share > 0) bar.appendChild(element("span", colourOf(label))).style.width = `${share * 100}%`;
  });
  return bar;
}

const means = regression ? model.stats.filter((_, at) => at % statWidth === 1 && weightOf[(at - 1) / statWidth]) : [];
const lowestMean = means.reduce((least, mean) => Math.min(least, mean), Infinity);
const highestMean = means.reduce((most, mean) => Math.max(most, mean), -Infinity);

function card(node) {
  const label = regression ? 0 : model.labels[node];
  const inner = model.n_children[node] > 0;
  const value = regression ? valuesOf(node)[0] : null;
  const shares = regression ? [(value - lowestMean) / (highestMean - lowestMean)] : observed(node);
  const answer = regression ? numberText(value, node) : `${model.classes[label]} ${percent(shares[label])}`;
  const made = element(
    inner ? "button" : "div",
    `node ${colourOf(label)} ${inner ? "" : "leaf"} ${lit.has(node) ? "lit" : ""}`,
    element("span", "test", model.conditions[node]),
    element("span", "facts", element("span", "", inner ? answer : `→ ${answer}`), element("span", "", rowsText(weightOf[node]))),
    sharesBar(shares),
  );
  made.dataset.node = node;
  made.title = `Node ${node}: ${model.conditions[node]}\n${regression ? answer : sharesText(shares)}`;
  if (inner) {
    made.ariaExpanded = opened.has(node);
    made.onclick = () => {
      if (!opened.delete(node)) opened.set(node, PAGE_OF_BRANCHES);
      redrawAround(node);
    };
  }
  return made;
}

function moreCard(node, count) {
  const made = element("button", "node more", `${count.toLocaleString("en")} more branch${count === 1 ? "" : "es"}`);
  made.onclick = () => {
    opened.set(node, opened.get(node) + PAGE_OF_BRANCHES);
    redrawAround(node);
  };
  return made;
}

// The shown children of a node, then ~node to stand for any that are not.
function shownBelow(node) {
  if (!opened.has(node)) return [];
  const all = childrenOf(node);
  if (all.length <= opened.get(node) + 1) return all;
  const ranked = all.sort((a, b) => lit.has(b) - lit.has(a) || weightOf[b] - weightOf[a]);
  return [...ranked.slice(0, opened.get(node)).sort((a, b) => a - b), ~node];
}

// Cards with nothing below them take one line each, and a parent sits midway between its children.
function layOut() {
  places = new Map();
  let line = 0;
  for (const stack = [[0, 0]]; stack.length; ) {
    const [node, depth] = stack.pop();
    const below = shownBelow(node);
    places.set(node, { x: depth * CARD.across, y: below.length ? 0 : line++ * CARD.down, below });
    for (const child of [...below].reverse()) stack.push([child, depth + 1]);
  }
  for (const place of [...places.values()].reverse()) {
    if (place.below.length) place.y = (places.get(place.below[0]).y + places.get(place.below.at(-1)).y) / 2;
  }
}

function edge(from, child) {
  const to = places.get(child);
  const [left, middle] = [from.x + CARD.width, (from.x + CARD.width + to.x) / 2];
  const [start, end] = [from.y + CARD.height / 2, to.y + CARD.height / 2];
  const path = document.createElementNS(byId("edges").namespaceURI, "path");
  path.setAttribute("d", `M${left} ${start}C${middle} ${start} ${middle} ${end} ${to.x} ${end}`);
  path.setAttribute("stroke-width", (lit.has(child) ? 2.5 : 1.2) + (child < 0 ? 0 : (9 * weightOf[child]) / weightOf[0]));
  path.classList.toggle("lit", lit.has(child));
  return path;
}

function draw() {
  layOut();
  const [cards, edges] = [new DocumentFragment(), new DocumentFragment()];
  for (const [node, place] of places) {
    const made = node < 0 ? moreCard(~node, model.n_children[~node] - opened.get(~node)) : card(node);
    const box = { left: place.x, top: place.y, width: CARD.width, height: CARD.height };
    for (const [side, size] of Object.entries(box)) made.style[side] = `${size}px`;
    cards.append(made);
    for (const child of place.below) edges.append(edge(place, child));
  }
  byId("nodes").replaceChildren(cards);
  byId("edges").replaceChildren(edges);
  viewport.classList.toggle("lighting", lit.size > 0);
}

function moveView(x, y, scale = view.scale) {
  Object.assign(view, { x, y, scale });
  byId("canvas").style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
}

// Keep the clicked card under the pointer, unless that would hide its branches.
function redrawAround(node) {
  const before = places.get(node);
  draw();
  const after = places.get(node);
  const overhang = view.x + (after.x + CARD.across + CARD.width + 20) * view.scale - viewport.clientWidth;
  moveView(view.x - (opened.has(node) ? Math.max(overhang, 0) : 0), view.y + (before.y - after.y) * view.scale);
  byId("nodes").querySelector(`[data-node="${node}"]`).focus({ preventScroll: true });
}

function zoom(factor, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) {
  const change = Math.min(Math.max(view.scale * factor, 0.01), 3) / view.scale;
  moveView(x - (x - view.x) * change, y - (y - view.y) * change, view.scale * change);
}

// Bring some nodes into view. If that would take a scale below `least`, show the last of them.
function fit(nodes = [...places.keys()], least = 0.01) {
  const span = (axis, size) => {
    const positions = nodes.map((node) => places.get(node)[axis]);
    const low = positions.reduce((a, b) => Math.min(a, b));
    return [low - 24, positions.reduce((a, b) => Math.max(a, b)) - low + size + 48];
  };
  const [[left, width], [top, height]] = [span("x", CARD.width), span("y", CARD.height)];
  const [roomX, roomY] = [viewport.clientWidth, viewport.clientHeight];
  const scale = Math.max(Math.min(roomX / width, roomY / height, 1.1), least);
  const last = places.get(nodes.at(-1));
  const x = width * scale > roomX + 1 ? Math.min(-left * scale, roomX - (last.x + CARD.across) * scale) : null;
  const y = height * scale > roomY + 1 ? roomY / 2 - (last.y + CARD.height / 2) * scale : null;
  moveView(x ?? roomX / 2 - (left + width / 2) * scale, y ?? roomY / 2 - (top + height / 2) * scale, scale);
}

// Open the heaviest folded nodes, until `most` cards are shown.
function openHeaviest(most, deepest = Infinity) {
  for (layOut(); places.size < most; layOut()) {
    const folded = [...places.keys()].filter(
      (node) => model.n_children[node] && !opened.has(node) && places.get(node).x < deepest * CARD.across,
    );
    if (!folded.length) return;
    opened.set(folded.reduce((a, b) => (weightOf[b] > weightOf[a] ? b : a)), PAGE_OF_BRANCHES);
  }
}

function foldToTop() {
  opened.clear();
  openHeaviest(15, 3);
}

// Light up some nodes, given with their ancestors, in an otherwise folded tree.
function light(nodes) {
  lit = new Set(nodes);
  foldToTop();
  for (const node of nodes.filter((node) => node > 0)) opened.set(parentOf[node], PAGE_OF_BRANCHES);
  draw();
  const shown = [...places.keys()];
  fit(places.size > 21 && nodes.length ? shown.filter((node) => lit.has(node)) : shown.reverse(), 0.6);
}

byId("zoom-in").onclick = () => zoom(1.3);
byId("zoom-out").onclick = () => zoom(1 / 1.3);
byId("fit").onclick = () => fit();
byId("fold").onclick = () => {
  foldToTop();
  draw();
  fit();
};
byId("open-more").onclick = () => {
  openHeaviest(Math.min(2 * places.size + 2, MOST_CARDS));
  draw();
  fit();
};

viewport.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const box = viewport.getBoundingClientRect();
    zoom(Math.exp(-Math.min(Math.max(event.deltaY, -25), 25) / 100), event.clientX - box.left, event.clientY - box.top);
  },
  { passive: false },
);

viewport.onpointerdown = (down) => {
  const start = { ...view };
  viewport.onpointermove = (move) => {
    const [across, along] = [move.clientX - down.clientX, move.clientY - down.clientY];
    if (!move.buttons) viewport.onpointermove = null;
    else if (Math.hypot(across, along) > 4 || viewport.hasPointerCapture(move.pointerId)) {
      viewport.setPointerCapture(move.pointerId); // which also keeps a drag from counting as a click
      moveView(start.x + across, start.y + along);
    }
  };
};

// The keyboard may reach a card that is out of view.
viewport.addEventListener("focusin", ({ target }) => {
  const [own, box] = [target.getBoundingClientRect(), viewport.getBoundingClientRect()];
  if (!target.matches(":focus-visible")) return;
  const inward = (low, high) => Math.max(box[low] - own[low], 0) + Math.min(box[high] - own[high], 0);
  moveView(view.x + inward("left", "right"), view.y + inward("top", "bottom"));
});
