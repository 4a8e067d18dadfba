// @ts-check
// Appended to a page by explore.rs: uses it as a person would, and leaves what it saw in the title.
"use strict";

{
  const all = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)];
  const texts = (/** @type {string} */ selector) => all(selector).map((element) => element.textContent);
  /** @type {(selector: string, event: string) => void} */
  const send = (selector, event) => void all(selector)[0].dispatchEvent(new Event(event));
  const slideTo = (/** @type {string} */ value) => {
    /** @type {HTMLInputElement} */ (all("#iteration")[0]).value = value;
    send("#iteration", "input");
    return all(".node:not(.absent)").length;
  };

  const opening = { boxes: all(".box").length, chosen: texts(".node.chosen text"), heading: texts("h1")[0] };
  const shown = [slideTo("0"), slideTo("1000")];
  send("#code [data-id]", "click");
  const linked = ["#code .picked", ".box.picked"].map((selector) => all(selector)[0].getAttribute("data-id"));
  const details = texts("#details td");
  send("#expand", "click");
  const expanded = { title: texts("option:checked")[0], boxes: all(".box").length };
  /** @type {HTMLSelectElement} */ (all("#drawing")[0]).value = "Rule interactions";
  send("#drawing", "change");
  const [rules, links] = [texts(".box .name"), texts(".arrow title")];
  const [injected, requests] = [all("img, b").length, performance.getEntriesByType("resource").length];
  const seen = JSON.stringify({ opening, shown, linked, details, expanded, rules, links, injected, requests });
  document.title = [...seen].map((character) => character.codePointAt(0)).join(" ");
}
