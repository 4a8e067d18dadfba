// @ts-check
// Draws what mod.rs has laid out. Text from the input is only ever set as text.
"use strict";

/**
 * @typedef {{id: number, x: number, y: number, width: number, height: number}} Box
 * @typedef {{from: number, to: number, points: [number, number][]}} Arrow
 * @typedef {{title: string, boxes: Box[], arrows: Arrow[]}} Drawing
 * @typedef {{text: string, names: string[], operands: number[], rule: ?number, born: number, joined: number,
 *   implied: boolean, chosen: boolean, boxed: boolean}} Member
 * @typedef {{text: string, cost: string, verdict: ?string, chosen: boolean}} Rival
 * @typedef {{name: string, width: number, nodes: Member[], facts: string[][], rivals: Rival[]}} Class
 * @typedef {{name: string, text: string, place: string, used: boolean}} RuleCard
 * @typedef {{from: number, to: number, relation: string, count: number}} Influence
 * @typedef {{cards: Record<number, RuleCard>, influences: Influence[], drawing: Drawing}} RuleGraph
 * @typedef {{text: string, comment: ?string, class: ?number}} Line
 * @typedef {{classes: Class[], names: [string, number][], drawings: Drawing[], surroundings: Drawing[], lines: Line[],
 *   rules: RuleGraph, story: string}} Data
 * @typedef {{class?: number, rule?: number, line?: number}} Target What the panel shows, and the line that led to it.
 * @typedef {{drawing: number, around: number, picked: Target, depth: number}} View One entry of the browser's history.
 */

const ROW = 18;
const MARGIN = 15;
/** A drawing opens whole if it fits at this scale. A larger one opens on a part, at a scale that is easy to read. */
const LEAST_FIT = 0.4;
const PART_SCALE = 0.7;
const GREATEST_FIT = 1.3;
const ZOOM_STEP = 1.25;
/** A pointer that moves further than this many pixels drags, and does not click. */
const LEAST_DRAG = 4;
const MAX_FOUND = 200;
/** Comments on the code start in this column, unless the instruction is longer. */
const COMMENT_COLUMN = 44;
/** These stand before a value's name, before a rule's name, and after either. See story/naming.rs. */
const [VALUE_MARK, RULE_MARK, END_MARK] = ["\u0001", "\u0002", "\u0003"];

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const slider = /** @type {HTMLInputElement} */ (byId("iteration"));
const menu = /** @type {HTMLSelectElement} */ (byId("drawing"));
const search = /** @type {HTMLInputElement} */ (byId("search"));
const graph = byId("graph");
const cards = Object.entries(data.rules.cards).map(([number, card]) => ({ rule: Number(number), ...card }));
/** @param {number} rule */
const ruleName = (rule) => RULE_MARK + data.rules.cards[rule].name + END_MARK;
/** What each marked name leads to. @type {Map<string, Target>} */
const targets = new Map(data.names.map(([name, id]) => [name, { class: id }]));
cards.forEach(({ rule }) => targets.set(ruleName(rule), { rule }));

/** The menu lists the drawings of classes, then that of the rules, and last the surroundings of one class. */
const RULES = data.drawings.length;
const AROUND = RULES + 1;
const camera = { x: 0, y: 0, scale: 1 };
/** @type {View} */
let view = { drawing: 0, around: 0, picked: {}, depth: 0 };
const drawings = () => [...data.drawings, data.rules.drawing, data.surroundings[view.around]];
const pickedBox = () => {
  const id = view.drawing === RULES ? view.picked.rule : view.picked.class;
  return drawings()[view.drawing].boxes.find((box) => box.id === id);
};

// Text and links

/**
 * Appends an element, in the namespace of its parent.
 * @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes
 */
function add(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.textContent = text;
  return element;
}

/** @param {string} text */
const unmarked = (text) => text.replaceAll(VALUE_MARK, "").replaceAll(RULE_MARK, "").replaceAll(END_MARK, "");

/** The part of the page's address that opens it on a target. @param {Target} target */
function fragment({ class: id, rule }) {
  const name = rule !== undefined ? ruleName(rule) : id !== undefined ? data.classes[id].name : "";
  return `#${encodeURIComponent(unmarked(name))}`;
}

/** @param {Element} parent @param {string} text @param {Target} target */
function addLink(parent, text, target) {
  // Tab passes over the drawing and the code, which have hundreds of names. The panel repeats those that matter.
  const tabindex = graph.contains(parent) || byId("code").contains(parent) ? -1 : 0;
  add(parent, "a", { href: fragment(target), tabindex }, text).addEventListener("click", (event) => {
    event.preventDefault();
    event.stopPropagation();
    reveal(target);
  });
}

/** Appends a text in which each marked name becomes a link. @param {Element} parent @param {string} text */
function write(parent, text) {
  for (const piece of text.split(new RegExp(`([${VALUE_MARK}${RULE_MARK}].*?${END_MARK})`, "s"))) {
    const target = targets.get(piece);
    if (target) addLink(parent, unmarked(piece), target);
    else parent.append(unmarked(piece));
  }
}

/** @param {Record<string, boolean>} wanted */
const styles = (wanted) => Object.keys(wanted).filter((name) => wanted[name]).join(" ");
/** @param {Member} node */
const exists = (node) => node.born <= slider.valueAsNumber;

/** @param {Member} node */
function provenance({ rule, born, implied }) {
  if (rule !== null) return `${ruleName(rule)}, ${born > 0 ? `iteration ${born}` : "on import"}`;
  if (implied) return "implied by a step or an instruction";
  return born > 0 ? `known bits, iteration ${born}` : "the input";
}

/** A node after its names. An input is its own name. @param {Member} node */
const definition = ({ names, text }) => [...names.filter((name) => name !== text).map(unmarked), text].join(" = ");

/** @param {Influence} influence */
const sentence = ({ from, to, relation, count }) => `${ruleName(from)} ${relation} ${ruleName(to)} (${count})`;

// The drawing

const marker = add(graph, "marker", { id: "head", refX: 7, refY: 3, markerWidth: 7, markerHeight: 6, orient: "auto" });
marker.setAttribute("markerUnits", "userSpaceOnUse");
add(marker, "path", { d: "M0 0L7 3L0 6Z" });
const canvas = add(graph, "g");

/** @param {Arrow} arrow @param {string} style */
function drawArrow({ points }, style) {
  const bends = points.slice(1, -1).map(([x, y], index) => {
    const [nextX, nextY] = points[index + 2];
    return `Q${x} ${y} ${(x + nextX) / 2} ${(y + nextY) / 2}`;
  });
  return add(canvas, "path", { class: `arrow ${style}`, d: `M${points[0]}${bends.join("")}L${points.at(-1)}` });
}

/** @param {Box} box @param {string} name @param {string} style @param {Target} target @param {Member[]} rows */
function drawBox({ id, x, y, width, height }, name, style, target, rows) {
  const group = add(canvas, "g", { class: `box ${style}`, transform: `translate(${x} ${y})`, "data-id": id });
  add(group, "rect", { class: "heading", width, height: ROW });
  add(group, "text", { class: "name", x: 8, y: 13 }, unmarked(name));
  const now = slider.valueAsNumber;
  rows.forEach((node, index) => {
    const apart = exists(node) && now < node.joined;
    const style = styles({ chosen: node.chosen, absent: !exists(node), new: now > 0 && node.born === now, apart });
    const row = add(group, "g", { class: `node ${style}`, transform: `translate(0 ${ROW * (index + 1)})` });
    add(row, "title", {}, unmarked(provenance(node)));
    add(row, "rect", { width, height: ROW });
    write(add(row, "text", { x: 8, y: 13 }), node.text);
  });
  add(group, "rect", { class: "outline", width, height, rx: 3 });
  group.addEventListener("click", () => go({ picked: target }));
  return group;
}

/** @param {Drawing} drawing */
function drawClasses({ arrows, boxes }) {
  for (const arrow of arrows) {
    const readers = data.classes[arrow.to].nodes.filter((node) => node.operands.includes(arrow.from) && exists(node));
    drawArrow(arrow, styles({ chosen: readers.some((node) => node.chosen), absent: readers.length === 0 }));
  }
  for (const box of boxes) {
    const { name, nodes } = data.classes[box.id];
    const rows = nodes.filter((node) => node.boxed);
    const heading = rows.length < nodes.length ? `${name} +${nodes.length - rows.length}` : name;
    const style = styles({ chosen: nodes.some((node) => node.chosen), absent: !exists(nodes[0]) });
    drawBox(box, heading, style, { class: box.id }, rows).addEventListener("dblclick", expand);
  }
}

/** @param {Drawing} drawing */
function drawRules({ arrows, boxes }) {
  for (const arrow of arrows) {
    const influences = data.rules.influences.filter(({ from, to }) => from === arrow.from && to === arrow.to);
    add(drawArrow(arrow, influences[0].relation), "title", {}, unmarked(influences.map(sentence).join("\n")));
  }
  for (const box of boxes) {
    const { name, used } = data.rules.cards[box.id];
    drawBox(box, name, styles({ chosen: used }), { rule: box.id }, []);
  }
}

function redraw() {
  canvas.replaceChildren();
  (view.drawing === RULES ? drawRules : drawClasses)(drawings()[view.drawing]);
  menu.replaceChildren(...drawings().map(({ title }) => new Option(unmarked(title))));
  menu.selectedIndex = view.drawing;
  byId("class-key").hidden = view.drawing === RULES;
  byId("rule-key").hidden = view.drawing !== RULES;
  byId("when").textContent = slider.value === "0" ? "as imported" : `after iteration ${slider.value} of ${slider.max}`;
}

// The camera

/** Repeats the last fit for a window of another size, until the camera is moved. @type {?() => void} */
let refit = null;

function move() {
  refit = null;
  canvas.setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${camera.scale})`);
  countInSight();
}

/** Says so if some boxes are out of sight, since a part of a drawing can look like all of it. */
function countInSight() {
  const { boxes } = drawings()[view.drawing];
  const count = boxes.filter(isInSight).length;
  byId("sight").hidden = count === boxes.length;
  byId("sight").textContent = `${count} of ${boxes.length} boxes are in sight. Fit shows all.`;
}

const extent = () => /** @type {SVGGraphicsElement} */ (canvas).getBBox();

/** Brings a part of the drawing as near to the middle as it goes without leaving a side of the window empty. */
function centre(/** @type {Omit<Box, "id">} */ focus) {
  const [whole, room] = [extent(), graph.getBoundingClientRect()];
  /** @type {(room: number, middle: number, start: number, size: number) => number} */
  const offset = (room, middle, start, size) => {
    const ends = [MARGIN - start * camera.scale, room - MARGIN - (start + size) * camera.scale];
    return Math.min(Math.max(room / 2 - middle * camera.scale, Math.min(...ends)), Math.max(...ends));
  };
  camera.x = offset(room.width, focus.x + focus.width / 2, whole.x, whole.width);
  camera.y = offset(room.height, focus.y + focus.height / 2, whole.y, whole.height);
  move();
}

/** Shows the whole drawing; or, if that would be smaller than `least`, the picked box. @param {number} least */
function fit(least) {
  const [whole, room] = [extent(), graph.getBoundingClientRect()];
  const scale = Math.min((room.width - 2 * MARGIN) / whole.width, (room.height - 2 * MARGIN) / whole.height);
  const isTooLarge = scale < least;
  camera.scale = isTooLarge ? PART_SCALE : Math.min(scale, GREATEST_FIT);
  centre(isTooLarge ? (pickedBox() ?? drawings()[view.drawing].boxes[0]) : whole);
  refit = () => fit(least);
}

/** @param {Box} box */
function isInSight({ x, y, width, height }) {
  const room = graph.getBoundingClientRect();
  const [middleX, middleY] = [camera.x + (x + width / 2) * camera.scale, camera.y + (y + height / 2) * camera.scale];
  return middleX > MARGIN && middleY > MARGIN && middleX < room.width - MARGIN && middleY < room.height - MARGIN;
}

/** Zooms about a point of the graph's window, or else about its middle. @param {number} factor */
function zoom(factor, x = graph.clientWidth / 2, y = graph.clientHeight / 2) {
  camera.x += (x - camera.x) * (1 - factor);
  camera.y += (y - camera.y) * (1 - factor);
  camera.scale *= factor;
  move();
}

// The panel

/** A table without rows is left out. @param {string} id @param {string} title @param {string[][]} rows */
function addTable(id, title, rows) {
  if (rows.length === 0) return [];
  add(byId("details"), "h3", {}, title);
  const table = add(byId("details"), "table", { id });
  return rows.map((cells) => {
    const row = add(table, "tr");
    cells.forEach((cell) => write(add(row, "td"), cell));
    return row;
  });
}

/** @param {number} id */
function describeClass(id) {
  const { name, width, nodes, facts, rivals } = data.classes[id];
  const heading = add(byId("details"), "h2", {}, `${unmarked(name)}, ${width} bit${width > 1 ? "s" : ""} `);
  add(heading, "button", { id: "expand" }, "Expand").addEventListener("click", expand);

  const isNeeded = rivals.some((rival) => rival.chosen);
  const title = isNeeded ? "Instructions" : "Instructions, though the code has no register for this value";
  const costs = rivals.map(({ text, cost, verdict }) => [text, cost, ...(verdict === null ? [] : [verdict])]);
  addTable("rivals", title, costs).forEach((row, index) => row.classList.toggle("chosen", rivals[index].chosen));

  const terms = nodes.map((node) => [definition(node), provenance(node)]);
  addTable("nodes", "Terms, and the rules that made them", terms).forEach((row, index) => {
    row.setAttribute("class", styles({ chosen: nodes[index].chosen, absent: !exists(nodes[index]) }));
  });
  addTable("facts", "Facts", facts[slider.valueAsNumber].map((fact) => [fact]));
  const readers = data.classes.filter((other) => other.nodes.some((node) => node.operands.includes(id)));
  addTable("readers", "Read by", readers.length > 0 ? [[readers.map((reader) => reader.name).join(", ")]] : []);
}

/** @param {number} rule */
function describeRule(rule) {
  const { name, text, place, used } = data.rules.cards[rule];
  add(byId("details"), "h2", {}, name);
  add(byId("details"), "div", { class: "quiet" }, `${place}. The code ${used ? "uses" : "does not use"} it.`);
  add(byId("details"), "pre", {}, text);
  const made = data.classes.flatMap(({ name, nodes }) =>
    nodes.filter((node) => node.rule === rule && node.operands.length > 0).map((node) => [`${name} = ${node.text}`]));
  addTable("made", "Terms that it made", made);
  const influences = data.rules.influences.filter(({ from, to }) => from === rule || to === rule);
  addTable("influences", "Interactions", influences.map((influence) => [sentence(influence)]));
}

/** Marks what is picked in the drawing and in the code, and describes it. */
function showPicked() {
  const { class: id, rule, line } = view.picked;
  document.querySelectorAll(":is(#graph, #code) .picked").forEach((element) => element.classList.remove("picked"));
  const lines = byId("code").querySelectorAll(`[data-id="${id}"]`);
  const box = canvas.querySelector(`[data-id="${pickedBox()?.id}"]`);
  [...lines, box].forEach((element) => element?.classList.add("picked"));
  (line === undefined ? lines[0] : byId("code").children[line])?.scrollIntoView({ block: "nearest" });

  byId("details").replaceChildren();
  if (id !== undefined) describeClass(id);
  if (rule !== undefined) describeRule(rule);
}

// Going from view to view

/** Shows a view at the present zoom. The camera moves only to find what is picked. @param {View} next */
function show(next) {
  const before = drawings()[view.drawing];
  view = next;
  const isNewDrawing = drawings()[view.drawing] !== before;
  if (isNewDrawing) redraw();
  const hadFocus = byId("details").contains(document.activeElement);
  showPicked();
  byId("panel").scrollTop = 0;
  // The link that was followed is gone, and Tab should go on from the top of the panel.
  if (hadFocus) byId("details").querySelector("button")?.focus();
  byId("back").toggleAttribute("disabled", view.depth === 0);
  const box = pickedBox();
  if (isNewDrawing || (box && !isInSight(box))) centre(box ?? extent());
}

/** Shows a view that Back can return from. @param {Partial<View>} change */
function go(change) {
  const next = { ...view, ...change };
  if (JSON.stringify(next) === JSON.stringify(view)) return;
  show({ ...next, depth: view.depth + 1 });
  history.pushState(view, "", fragment(view.picked));
}

function back() {
  if (view.depth > 0) history.back();
}

/** The view of a target: in the present drawing, or else in the first that has it. @param {Target} picked */
function viewOf(picked) {
  const id = picked.class;
  if (id === undefined) return { picked };
  const has = (/** @type {number} */ index) => index !== RULES && drawings()[index].boxes.some((box) => box.id === id);
  const drawing = [view.drawing, ...data.drawings.keys()].find(has);
  return drawing === undefined ? { picked, drawing: AROUND, around: id } : { picked, drawing };
}

/** @param {Target} target */
const reveal = (target) => go(viewOf(target));

function expand() {
  if (view.picked.class === undefined) return;
  go({ drawing: AROUND, around: view.picked.class });
  fit(LEAST_FIT);
}

/** The lines of code that compute a class. */
const stops = data.lines.flatMap(({ class: id }, line) => (id === null ? [] : [{ class: id, line }]));

/** Picks the next line of code, or the one before. @param {number} direction */
function stepLine(direction) {
  const { class: id, line } = view.picked;
  const at = stops.findIndex((stop) => (line === undefined ? stop.class === id : stop.line === line));
  const next = stops[at < 0 ? 0 : at + direction];
  if (next) reveal(next);
}

/** @param {number} iteration */
function slideTo(iteration) {
  slider.valueAsNumber = iteration;
  redraw();
  showPicked();
}

// Search

/** All that can be found: its name, a line to search and to show, and its target. @type {[string, string, Target][]} */
const entries = [];
for (const { rule, name, text } of cards) entries.push([name, `${name}: ${text.replaceAll("\n", " ")}`, { rule }]);
for (const stop of stops) entries.push(["", data.lines[stop.line].text, stop]);
data.classes.forEach(({ name, nodes, rivals }, id) => {
  for (const { text } of rivals) entries.push(["", unmarked(text), { class: id }]);
  for (const node of nodes) {
    for (const each of node.names.length > 0 ? node.names : [name]) {
      entries.push([unmarked(each), unmarked(each === node.text ? each : `${each} = ${node.text}`), { class: id }]);
    }
  }
});

/** Lists the entries that have every word of the search, and first those that it names. */
function listMatches() {
  const query = search.value.trim().toLowerCase();
  const found = byId("found");
  found.hidden = query === "";
  found.replaceChildren();
  if (found.hidden) return;
  const matches = entries.filter(([, text]) => query.split(/\s+/).every((word) => text.toLowerCase().includes(word)));
  const rank = (/** @type {string} */ name) => Number(name.toLowerCase() !== query);
  matches.sort(([first], [second]) => rank(first) - rank(second));
  matches.slice(0, MAX_FOUND).forEach(([, text, target]) => addLink(found, text, target));
  if (matches.length === 0) add(found, "div", { class: "quiet" }, "Nothing matches.");
  if (matches.length > MAX_FOUND) add(found, "div", { class: "quiet" }, `and ${matches.length - MAX_FOUND} more`);
}

function endSearch() {
  search.value = "";
  search.blur();
  listMatches();
}

// Controls

/** @type {Record<string, () => void>} */
const KEYS = {
  "/": () => search.focus(),
  ArrowUp: () => stepLine(-1),
  ArrowDown: () => stepLine(1),
  ArrowLeft: () => slideTo(slider.valueAsNumber - 1),
  ArrowRight: () => slideTo(slider.valueAsNumber + 1),
  e: expand,
  f: () => fit(0),
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  Backspace: back,
  Escape: endSearch,
};

/** @type {Record<string, () => void>} */
const SEARCH_KEYS = {
  Escape: endSearch,
  Enter: () => {
    byId("found").querySelector("a")?.click();
    endSearch();
  },
};

document.addEventListener("keydown", (event) => {
  const isMenuKey = event.target === menu && event.key.startsWith("Arrow");
  const action = (event.target === search ? SEARCH_KEYS : KEYS)[event.key];
  if (!action || isMenuKey || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
search.addEventListener("input", listMatches);
slider.addEventListener("input", () => slideTo(slider.valueAsNumber));
menu.addEventListener("change", () => {
  go({ drawing: menu.selectedIndex });
  fit(LEAST_FIT);
});
byId("fit").addEventListener("click", () => fit(0));
byId("back").addEventListener("click", back);

let dragged = 0;
graph.addEventListener("pointerdown", () => (dragged = 0));
graph.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1) return;
  dragged += Math.hypot(event.movementX, event.movementY);
  camera.x += event.movementX;
  camera.y += event.movementY;
  move();
});
graph.addEventListener("click", (event) => {
  if (dragged <= LEAST_DRAG) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
graph.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { left, top } = graph.getBoundingClientRect();
  zoom(Math.exp(-event.deltaY / 600), event.clientX - left, event.clientY - top);
});

/** Starts a history at the name that ends the page's address, or else at the last line of code. */
function start() {
  const named = [...targets].find(([name]) => `#${encodeURIComponent(unmarked(name))}` === location.hash);
  show({ ...view, ...viewOf(named?.[1] ?? stops.at(-1) ?? {}), depth: 0 });
  history.replaceState(view, "");
}

window.addEventListener("resize", () => (refit ?? countInSight)());
window.addEventListener("popstate", (event) => (event.state ? show(event.state) : start()));

const column = Math.max(0, ...data.lines.map(({ text }) => text.length).filter((length) => length <= COMMENT_COLUMN));
data.lines.forEach(({ text, comment, class: id }, line) => {
  const element = add(byId("code"), "div", {}, text.padEnd(column));
  if (comment !== null) write(add(element, "span", { class: "quiet" }), `  ${comment}`);
  if (id === null) return;
  element.setAttribute("data-id", String(id));
  element.addEventListener("click", () => reveal({ class: id, line }));
});
write(byId("story"), data.story);
redraw();
start();
fit(LEAST_FIT);
