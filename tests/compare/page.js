// @ts-check
// Run by page.rs on a comparison page: uses it as a person would, and returns what it saw.
"use strict";
/** @param {string} search */
// eslint-disable-next-line no-unused-vars
function useComparisonPage(search) {
  const all = (/** @type {string} */ selector) =>
    /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  const texts = (/** @type {string} */ selector) => all(selector).map((element) => element.textContent);
  const view = () => ({ groups: texts(".group"), names: texts(".row button"), sources: texts(".source") });
  const filterBy = (/** @type {string} */ words) => {
    const filter = /** @type {HTMLInputElement} */ (all("#filter")[0]);
    filter.value = words;
    filter.dispatchEvent(new Event("input"));
    return view();
  };
  /** The numbers of the first group, once it is sorted by the second column. */
  const sort = () => {
    all("#rows th button")[1].click();
    return texts("tbody:first-of-type .row td:nth-child(2)").map(Number);
  };
  /** How many lines the browser has made of each word. */
  const linesOfWords = (/** @type {HTMLElement} */ element) =>
    [...(element.textContent ?? "").matchAll(/\w+/g)].map((word) => {
      const range = document.createRange();
      range.setStart(element.childNodes[0], word.index);
      range.setEnd(element.childNodes[0], word.index + word[0].length);
      return range.getClientRects().length;
    });

  const opening = view();
  all(".row button")[0].click();
  const [listings, captions] = [texts("pre"), texts(".caption")];
  const isCutOff = (/** @type {HTMLElement} */ it) =>
    it.scrollWidth > it.clientWidth || it.getBoundingClientRect().right > innerWidth;
  const cutOff = all("pre").filter(isCutOff).length;
  const brokenWords = all("#rows th button, #summary th").flatMap(linesOfWords).filter((lines) => lines > 1).length;
  const filtered = filterBy(search);
  filterBy("");
  const [rising, falling] = [sort(), sort()];
  all(".group [aria-expanded=false]").forEach((toggle) => toggle.click());
  const unfolded = all(".row").length;
  all(".more").forEach((more) => more.click());
  const extended = all(".row").length;
  const [injected, requests] = [all("img, b").length, performance.getEntriesByType("resource").length];
  const faults = { cutOff, brokenWords, injected, requests };
  return { opening, listings, captions, filtered, rising, falling, unfolded, extended, ...faults };
}
