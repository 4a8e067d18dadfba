// @ts-check
// Run by explore.rs on the explorer: uses it as a person would, and returns what it saw.
"use strict";

// eslint-disable-next-line no-unused-vars
async function useExplorer() {
  const all = (/** @type {string} */ selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  const texts = (/** @type {string} */ selector) => all(selector).map((element) => element.textContent ?? "");
  const rows = (/** @type {string} */ table) => all(`${table} tr`).map((row) => [...row.children].map((it) => it.textContent));
  const heading = () => texts("#details h2")[0];
  /** @type {(selector: string, index?: number) => void} */
  const click = (selector, index = 0) =>
    void all(selector).at(index)?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  const press = (/** @type {string} */ key) =>
    document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
  /** @type {(selector: string, value: string, event: string) => void} */
  const set = (selector, value, event) => {
    /** @type {HTMLInputElement} */ (all(selector)[0]).value = value;
    all(selector)[0].dispatchEvent(new Event(event));
  };
  const scale = () => all("#graph > g")[0].getAttribute("transform")?.split("scale")[1];
  const afterBack = (/** @type {() => void} */ action) =>
    new Promise((resolve) => {
      window.addEventListener("popstate", () => resolve(heading()), { once: true });
      action();
    });

  const opening = {
    boxes: all(".box").length,
    sight: texts("#sight:not([hidden])"),
    chosen: texts(".node.chosen text"),
    heading: texts("h1")[0],
    summary: texts("#summary")[0],
    key: texts(".key:not([hidden]) span"),
    story: texts("#story")[0],
    code: texts("#code div"),
  };
  const shown = ["0", "1000"].map((iteration) => {
    set("#iteration", iteration, "input");
    return all(".node:not(.absent)").length;
  });

  // Keys, and Back.
  click("#code [data-id]");
  const walk = [heading()];
  press("ArrowDown");
  walk.push(heading());
  click("#nodes a");
  walk.push(heading(), await afterBack(() => press("Backspace")), await afterBack(() => click("#back")));

  // Every line of code, and the last name that its instructions read, at one zoom.
  press("+");
  const scales = new Set([scale()]);
  const lines = all("#code [data-id]").map((line, index) => {
    click("#code [data-id]", index);
    const panel = { line: line.textContent, rivals: rows("#rivals"), terms: rows("#nodes") };
    const isBoxed = all(".box.picked")[0]?.getAttribute("data-id") === line.getAttribute("data-id");
    const unlinked = all("#details td:not(#nodes td:first-child)").flatMap((cell) =>
      [...cell.childNodes].flatMap((part) => (part instanceof Text && part.data.match(/\bt\d+\b/g)) || []));
    const name = texts("#rivals a").at(-1);
    click("#rivals a", -1);
    const isDefined = name === undefined || rows("#nodes").some(([term]) => term?.split(" = ").includes(name));
    scales.add(scale());
    return { ...panel, isBoxed, unlinked, isDefined };
  });

  // Search for a name, and for the rule of the first step.
  const searched = ["T3", texts("#story a").find((name) => name.includes("-")) ?? ""].map((query) => {
    press("/");
    set("#search", query, "input");
    press("Enter");
    return { query, heading: heading(), panel: texts("#details")[0] };
  });

  click("#code [data-id]", -1);
  press("e");
  const expanded = { title: texts("option:checked")[0], boxes: all(".box").length };
  set("#drawing", "Rule interactions", "change");
  const rules = { links: texts(".arrow title"), key: texts(".key:not([hidden]) span") };
  const [injected, requests] = [all("img, b").length, performance.getEntriesByType("resource").length];
  return { opening, shown, walk, lines, scales: scales.size, searched, expanded, rules, injected, requests };
}
