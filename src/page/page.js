// @ts-check
// Sorts, filters and opens the rows that `mod.rs` wrote. Every text goes in as text, never as markup.
"use strict";
{
  /** @typedef {[text: string, trend: number]} Cell */
  /** @typedef {[caption: number, listings: [label: number, text: number][]]} Detail */
  /** @typedef {[name: string, source: number, cells: Cell[], details: Detail[]]} Row */
  /** @typedef {[title: string, isFolded: boolean, rows: Row[]]} Group */

  /** How many rows of a group show at first, and how many more each time. */
  const FIRST_ROWS = 50;
  const MORE_ROWS = 500;

  const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  /** @type {[Group[], string[]]} */
  const [groups, texts] = JSON.parse(byId("data").textContent ?? "");
  const table = byId("rows");
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  const headings = [...table.querySelectorAll("th")];
  const lowerTexts = texts.map((text) => text.toLowerCase());
  const views = groups.map(([title, isFolded, rows]) => ({ title, isFolded, rows, limit: FIRST_ROWS }));
  /** Column 0 has the names. */
  let order = { column: -1, sign: 1 };

  /** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
  const make = (tag, className, ...children) => {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
  };

  /** @type {(className: string, content: Node) => HTMLElement} */
  const wideRow = (className, content) => {
    const cell = make("td", "", make("div", "in-view", content));
    cell.setAttribute("colspan", String(headings.length));
    return make("tr", className, cell);
  };

  /** @type {(details: Detail[]) => HTMLElement} */
  const detailsRow = (details) => {
    const content = document.createDocumentFragment();
    for (const [caption, listings] of details) {
      const blocks = listings.map(([label, text]) =>
        make("pre", "", make("strong", "", texts[label]), "\n", texts[text]),
      );
      content.append(make("p", "caption", texts[caption]), make("div", "listings", ...blocks));
    }
    return wideRow("details", content);
  };

  /** @type {(row: Row) => HTMLElement} */
  const rowElement = ([name, source, cells, details]) => {
    const opener = make("button", "", name);
    const figures = cells.map(([text, trend]) => make("td", ["win", "", "loss"][trend + 1], text));
    const place = make("span", "source", texts[source].replace(/^.*[/\\]/, ""));
    place.title = texts[source];
    const element = make("tr", "row", make("td", "", opener, place), ...figures);
    opener.ariaExpanded = "false";
    element.addEventListener("click", () => {
      const wasOpen = opener.ariaExpanded === "true";
      opener.ariaExpanded = String(!wasOpen);
      if (wasOpen) element.nextElementSibling?.remove();
      else element.after(detailsRow(details));
    });
    return element;
  };

  /** A row matches if each word is somewhere in it. @type {(words: string[]) => (row: Row) => boolean} */
  const matcher = (words) => {
    const found = words.map((word) => lowerTexts.map((text) => text.includes(word)));
    return ([name, source, , details]) =>
      found.every(
        (has, index) =>
          has[source] ||
          name.toLowerCase().includes(words[index]) ||
          details.some(([caption, listings]) => has[caption] || listings.some(([, text]) => has[text])),
      );
  };

  const collator = new Intl.Collator("en", { numeric: true });

  /** Rows with no number in the column come last, either way. @type {(a: Row, b: Row) => number} */
  const compare = (a, b) => {
    if (order.column === 0) return order.sign * collator.compare(a[0], b[0]);
    const [x, y] = [a, b].map((row) => parseFloat(row[2][order.column - 1][0]));
    return Number(isNaN(x)) - Number(isNaN(y)) || order.sign * (x - y) || 0;
  };

  /** @type {(view: (typeof views)[number], rows: Row[], body: HTMLElement) => void} */
  const fill = (view, rows, body) => {
    const count = rows.length === view.rows.length ? `${rows.length}` : `${rows.length} of ${view.rows.length}`;
    const toggle = make("button", "", `${view.title} (${count})`);
    toggle.ariaExpanded = String(!view.isFolded);
    toggle.addEventListener("click", () => {
      view.isFolded = !view.isFolded;
      fill(view, rows, body);
      body.querySelector("button")?.focus();
    });
    body.replaceChildren(wideRow("group", toggle));
    if (!view.isFolded) append(view, rows, body, 0);
  };

  /** @type {(view: (typeof views)[number], rows: Row[], body: HTMLElement, from: number) => void} */
  const append = (view, rows, body, from) => {
    body.append(...rows.slice(from, view.limit).map(rowElement));
    const left = rows.length - view.limit;
    if (left <= 0) return;
    const more = wideRow("more", make("button", "", `Show ${Math.min(left, MORE_ROWS)} of ${left} more`));
    more.addEventListener("click", () => {
      more.remove();
      view.limit += MORE_ROWS;
      append(view, rows, body, view.limit - MORE_ROWS);
    });
    body.append(more);
  };

  const show = () => {
    const matches = matcher(filter.value.toLowerCase().split(/\s+/).filter(Boolean));
    table.querySelectorAll("tbody").forEach((body) => body.remove());
    for (const view of views) {
      const rows = view.rows.filter(matches);
      if (order.column >= 0) rows.sort(compare);
      view.limit = FIRST_ROWS;
      fill(view, rows, table.appendChild(make("tbody", "")));
    }
  };

  headings.forEach((heading, column) =>
    heading.addEventListener("click", () => {
      order = { column, sign: order.column === column ? -order.sign : 1 };
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
      show();
    }),
  );
  filter.addEventListener("input", () => {
    // A search must not leave what it finds folded away.
    views.forEach((view, index) => (view.isFolded = groups[index][1] && filter.value.trim() === ""));
    show();
  });
  show();
}
