// @ts-check
// Draws what mod.rs has laid out. Text from the input is only ever set as text.
"use strict";

/**
 * @typedef {{id: number, x: number, y: number, width: number, height: number}} Box
 * @typedef {{from: number, to: number, points: [number, number][]}} Arrow
 * @typedef {{title: string, boxes: Box[], arrows: Arrow[]}} Drawing
 * @typedef {{text: string, operands: number[], rule: ?string, source: ?string, homes: (?number)[], chosen: boolean,
 *   boxed: boolean}} Member
 * @typedef {{name: string, width: number, nodes: Member[], facts: string[][],
 *   alternatives: [string, number, string][]}} Class
 * @typedef {{names: [string, string, boolean][], links: [[number, number], string, number][], drawing: Drawing}} Rules
 * @typedef {{classes: Class[], drawings: Drawing[], surroundings: Drawing[], lines: [string, ?number][],
 *   rules: Rules}} Data
 */

const ROW = 18;
/** A drawing opens no smaller than this, so that its text can be read. */
const LEAST_SCALE = 0.7;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const slider = /** @type {HTMLInputElement} */ (byId("iteration"));
const menu = /** @type {HTMLSelectElement} */ (byId("drawing"));
const graph = byId("graph");
/** The menu's drawings. The latest expansion joins them at the end. */
const drawings = [...data.drawings, data.rules.drawing];
const expansion = drawings.length;
const camera = { x: 0, y: 0, scale: 1 };
let drawing = drawings[0];
/** @type {?number} */
let picked = null;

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

/** @param {Record<string, boolean>} wanted */
const styles = (wanted) => Object.keys(wanted).filter((name) => wanted[name]).join(" ");
/** @param {Member} node */
const birth = (node) => node.homes.findIndex((home) => home !== null);
/** @param {Member} node */
const exists = (node) => birth(node) <= slider.valueAsNumber;
/** @param {Member} node */
const maker = (node) => `${node.rule ?? "the input"}${birth(node) > 0 ? `, iteration ${birth(node)}` : ""}`;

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

/** @param {Box} box @param {string} name @param {string} style */
function drawBox({ id, x, y, width }, name, style) {
  const group = add(canvas, "g", { class: `box ${style}`, transform: `translate(${x} ${y})`, "data-id": id });
  add(group, "rect", { class: "heading", width, height: ROW });
  add(group, "text", { class: "name", x: 8, y: 13 }, name);
  return group;
}

function drawClasses() {
  const now = slider.valueAsNumber;
  for (const arrow of drawing.arrows) {
    const readers = data.classes[arrow.to].nodes.filter((node) => node.operands.includes(arrow.from) && exists(node));
    drawArrow(arrow, styles({ chosen: readers.some((node) => node.chosen), absent: readers.length === 0 }));
  }
  for (const box of drawing.boxes) {
    const { name, nodes } = data.classes[box.id];
    const [rows, chosen] = [nodes.filter((node) => node.boxed), nodes.some((node) => node.chosen)];
    const heading = rows.length < nodes.length ? `${name} +${nodes.length - rows.length}` : name;
    const group = drawBox(box, heading, styles({ chosen, absent: !exists(nodes[0]) }));
    rows.forEach((node, index) => {
      const apart = exists(node) && node.homes[now] !== nodes[0].homes[now];
      const style = { chosen: node.chosen, absent: !exists(node), new: now > 0 && birth(node) === now, apart };
      const row = add(group, "g", { class: `node ${styles(style)}`, transform: `translate(0 ${ROW * (index + 1)})` });
      add(row, "title", {}, `from ${maker(node)}${apart ? "; not yet in this class" : ""}`);
      add(row, "rect", { width: box.width, height: ROW });
      add(row, "text", { x: 8, y: 13 }, node.text);
    });
    add(group, "rect", { class: "outline", width: box.width, height: box.height, rx: 3 });
    group.addEventListener("click", () => pick(box.id));
    group.addEventListener("dblclick", () => expand(box.id));
  }
}

/** @param {Rules["links"][number]} link */
const sentence = ([[first, second], relation, count]) =>
  `${data.rules.names[first][0]} ${relation} ${data.rules.names[second][0]} (${count})`;

function drawRules() {
  for (const arrow of drawing.arrows) {
    const links = data.rules.links.filter(([[first, second]]) => first === arrow.from && second === arrow.to);
    add(drawArrow(arrow, links[0][1]), "title", {}, links.map(sentence).join("\n"));
  }
  for (const box of drawing.boxes) {
    const [name, pattern, chosen] = data.rules.names[box.id];
    const group = drawBox(box, name, styles({ chosen }));
    add(group, "rect", { class: "outline", width: box.width, height: box.height, rx: 3 });
    group.addEventListener("click", () => {
      byId("details").replaceChildren();
      add(byId("details"), "h2", {}, name);
      addTable("Rule", [[pattern]]);
      addTable("Interactions", data.rules.links.filter(([ends]) => ends.includes(box.id)).map((it) => [sentence(it)]));
    });
  }
}

/** @param {string} title @param {string[][]} rows */
function addTable(title, rows) {
  add(byId("details"), "h3", {}, rows.length > 0 ? title : `${title}: none`);
  const table = add(byId("details"), "table");
  return rows.map((cells) => {
    const row = add(table, "tr");
    cells.forEach((cell) => add(row, "td", {}, cell));
    return row;
  });
}

/** @param {?number} id */
function pick(id) {
  picked = id;
  for (const element of document.querySelectorAll("[data-id]")) {
    const isRule = drawing === data.rules.drawing && canvas.contains(element);
    element.classList.toggle("picked", !isRule && element.getAttribute("data-id") === String(id));
  }
  byId("code").querySelector(".picked")?.scrollIntoView({ block: "nearest" });
  byId("details").replaceChildren();
  if (id === null) return;
  const { name, width, nodes, facts, alternatives } = data.classes[id];
  const heading = add(byId("details"), "h2", {}, `${name}, ${width} bit${width > 1 ? "s" : ""} `);
  add(heading, "button", { id: "expand" }, "Expand").addEventListener("click", () => expand(id));
  addTable("Facts", facts[slider.valueAsNumber].map((fact) => [fact]));
  addTable("Nodes, and their rules", nodes.map((node) => [node.text, maker(node)])).forEach((row, index) => {
    row.setAttribute("class", styles({ chosen: nodes[index].chosen, absent: !exists(nodes[index]) }));
    row.setAttribute("title", nodes[index].source ?? "");
  });
  const costs = alternatives.map(([work, cycles, verdict]) => [work, `${cycles}\u00a0cyc`, verdict]);
  addTable("Instructions", costs).forEach((row, index) => row.classList.toggle("chosen", costs[index][2] === "chosen"));
}

function redraw() {
  canvas.replaceChildren();
  (drawing === data.rules.drawing ? drawRules : drawClasses)();
  byId("when").textContent = slider.value === "0" ? "as imported" : `after iteration ${slider.value} of ${slider.max}`;
  pick(picked);
}

function move() {
  canvas.setAttribute("transform", `translate(${camera.x} ${camera.y}) scale(${camera.scale})`);
}

/** Shows the whole drawing; or, if that would be smaller than `least`, the picked box. @param {number} least */
function fit(least) {
  const whole = /** @type {SVGGraphicsElement} */ (canvas).getBBox();
  const { width, height } = graph.getBoundingClientRect();
  const scale = Math.min(1.3, (width - 30) / whole.width, (height - 30) / whole.height);
  const focus = scale < least ? (drawing.boxes.find((box) => box.id === picked) ?? drawing.boxes[0]) : whole;
  camera.scale = Math.max(scale, least);
  /** @type {(room: number, middle: number, start: number, size: number) => number} */
  const centred = (room, middle, start, size) => {
    const ends = [15 - start * camera.scale, room - 15 - (start + size) * camera.scale];
    return Math.min(Math.max(room / 2 - middle * camera.scale, Math.min(...ends)), Math.max(...ends));
  };
  camera.x = centred(width, focus.x + focus.width / 2, whole.x, whole.width);
  camera.y = centred(height, focus.y + focus.height / 2, whole.y, whole.height);
  move();
}

/** @param {number} index */
function show(index) {
  drawing = drawings[index];
  menu.replaceChildren(...drawings.map(({ title }) => new Option(title)));
  menu.selectedIndex = index;
  redraw();
  fit(LEAST_SCALE);
}

/** @param {number} id */
function expand(id) {
  [picked, drawings[expansion]] = [id, data.surroundings[id]];
  show(expansion);
}

/** Picks a class, in a drawing that has it. @param {number} id */
function reveal(id) {
  const has = (/** @type {Drawing} */ it) => it !== data.rules.drawing && it.boxes.some((box) => box.id === id);
  const index = has(drawing) ? menu.selectedIndex : drawings.findIndex(has);
  picked = id;
  if (index < 0) expand(id);
  else show(index);
}

for (const [text, id] of data.lines) {
  const line = add(byId("code"), "div", {}, id === null ? text : `${text.padEnd(40)} ; ${data.classes[id].name}`);
  if (id !== null) {
    line.setAttribute("data-id", String(id));
    line.addEventListener("click", () => reveal(id));
  }
}
slider.addEventListener("input", redraw);
menu.addEventListener("change", () => show(menu.selectedIndex));
byId("fit").addEventListener("click", () => fit(0));
graph.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1) return;
  camera.x += event.movementX;
  camera.y += event.movementY;
  move();
});
graph.addEventListener("wheel", (event) => {
  event.preventDefault();
  const [factor, { left, top }] = [Math.exp(-event.deltaY / 600), graph.getBoundingClientRect()];
  camera.x += (event.clientX - left - camera.x) * (1 - factor);
  camera.y += (event.clientY - top - camera.y) * (1 - factor);
  camera.scale *= factor;
  move();
});

show(0);
const last = data.lines.findLast(([, id]) => id !== null)?.[1];
if (typeof last === "number") reveal(last);
