// What tau does inside a page. It runs once for each document, in a world that the page's scripts cannot reach.

import { BUTTONS, TOGGLES, all, fail, locate, naming, one, parent } from "./elements.js";
import { plainText, read } from "./readable.js";
import { snapshot } from "./snapshot.js";

/** @import { Control, Subject } from "./elements.js" */
/** @typedef {{ x: number, y: number }} Point */

/** @type {{ tau?: unknown, tauElement?: unknown, find(...options: unknown[]): boolean }} */
const world = /** @type {any} */ (globalThis);

/** Inputs that take a value, but no typed text. */
const PICKERS = ["date", "time", "datetime-local", "month", "week", "color", "range"];

/** @param {Control} element */
function isVisible(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** @param {Control} element */
const isEnabled = (element) => !element.matches(":disabled, [aria-disabled=true]");

/** The first match that a person could act on. @param {Subject} subject */
function usable(subject) {
  for (const element of all(subject)) {
    if (isVisible(element)) return isEnabled(element) ? element : fail("the element is disabled");
  }
  return one(subject) && fail("the element is not visible");
}

/** @param {Subject} subject */
function editable(subject) {
  const element = usable(subject);
  const isField = element.matches("input, textarea") && ![...BUTTONS, ...TOGGLES].includes(element.type);
  if (!isField && !element.isContentEditable) fail("the element takes no text");
  if (element.readOnly) fail("the element is read-only");
  // Otherwise the text would go to whatever has the focus.
  giveFocus(isField ? element : (element.closest("[contenteditable]") ?? document.body));
  return element;
}

/** @param {HTMLElement} element */
function giveFocus(element) {
  element.focus();
  const { activeElement } = /** @type {Document} */ (element.getRootNode());
  if (!element.contains(activeElement)) fail("the element cannot take the focus");
}

/** What a click on a control must land on: a styled checkbox is often hidden behind its label. @param {Subject} subject */
function clickable(subject) {
  const [first] = all(subject);
  const isHiddenToggle = first && TOGGLES.includes(first.type) && isEnabled(first) && ![...all(subject)].some(isVisible);
  const labels = /** @type {Control[]} */ (/** @type {unknown} */ (isHiddenToggle ? [...(first.labels ?? [])] : []));
  return labels.find(isVisible) ?? usable(subject);
}

/** Scrolls until a click at the place that `aim` gives would reach the element. @param {Control} element @param {() => Point} aim */
function reach(element, aim) {
  const root = /** @type {ShadowRoot} */ (element.getRootNode());
  const obstacle = () => {
    const { x, y } = aim();
    const hit = root.elementFromPoint(x, y);
    // Text in a slot counts as its host's.
    if (hit?.closest("label")?.control === element || (hit === root.host && element.querySelector("slot"))) return "";
    for (let at = hit ?? undefined; at; at = parent(at)) if (at === element) return "";
    return hit ? `it is covered by ${hit.localName}${hit.id && `#${hit.id}`}` : "it is off the page";
  };
  if (obstacle()) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  if (obstacle()) scrollBy({ left: aim().x - innerWidth / 2, top: aim().y - innerHeight / 2, behavior: "instant" });
  return obstacle() ? fail(obstacle()) : aim();
}

/** @param {Control} element @param {string} value */
function setValue(element, value) {
  element.value = value;
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
}

/** @type {Record<string, (subject: Subject, argument: any) => unknown>} */
const functions = {
  read,
  snapshot: (subject, depth) => snapshot(subject ? one(subject) : undefined, depth ?? 0),
  point(subject) {
    const element = clickable(subject);
    return reach(element, () => {
      const box = [...element.getClientRects()].find((it) => it.width && it.height) ?? element.getBoundingClientRect();
      return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
    });
  },
  /** Where a point of a frame's document lies in this one. */
  pointThrough(subject, /** @type {Point} */ { x, y }) {
    const frame = usable(subject);
    return reach(frame, () => {
      const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
      return {
        x: box.left + ((x + frame.clientLeft + parseFloat(style.paddingLeft)) * box.width) / frame.offsetWidth,
        y: box.top + ((y + frame.clientTop + parseFloat(style.paddingTop)) * box.height) / frame.offsetHeight,
      };
    });
  },
  drawn: () =>
    new Promise((resolve) => {
      requestAnimationFrame(() => requestAnimationFrame(() => resolve(true)));
      setTimeout(resolve, 500);
    }),
  focus: (subject) => giveFocus(usable(subject)),
  moveToEnd(subject) {
    editable(subject);
    getSelection()?.modify("move", "forward", "documentboundary");
  },
  /** Gives whether the text is still to be typed. */
  beginFill(subject, /** @type {string} */ text) {
    const element = editable(subject);
    if (PICKERS.includes(element.type) || element.type === "number") {
      const trial = Object.assign(/** @type {Control} */ (element.cloneNode()), { value: text });
      if (trial.value !== text.toLowerCase() && trial.value !== text) fail(`a ${element.type} field cannot hold that`);
    }
    if (PICKERS.includes(element.type)) setValue(element, text);
    else if (element.isContentEditable) getSelection()?.selectAllChildren(element);
    else element.select();
    return !PICKERS.includes(element.type);
  },
  select(subject, /** @type {string} */ wanted) {
    const element = usable(subject);
    const options = element instanceof HTMLSelectElement ? [...element.options] : fail("the element is not a select");
    const option = options.find((it) => it.value === wanted) ?? options.find((it) => it.label === wanted);
    if (!option) fail(`no such option; it has ${options.map((it) => JSON.stringify(it.value)).join(", ")}`);
    if (option.disabled) fail("that option is disabled");
    setValue(element, option.value);
  },
  reveal: (subject) => one(subject).scrollIntoView({ block: "center", behavior: "instant" }),
  highlight(subject) {
    const outline = "3px solid #f0a";
    one(subject).scrollIntoView({ block: "nearest", behavior: "instant" });
    one(subject).animate({ outline: [outline, outline] }, 2000);
  },
  scroll: (subject, [left, top]) => (subject ? one(subject) : window).scrollBy({ left, top, behavior: "instant" }),
  addStyle(_, /** @type {string} */ css) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  },
  find: (_, /** @type {string} */ query) => (query ? world.find(query, false, false, true) : getSelection()?.empty()),
  title: () => document.title,
  url: () => location.href,
  text: (subject) => plainText(one(subject)),
  shows(_, /** @type {{ text: string, anyCase: boolean }} */ wanted) {
    const fold = (/** @type {string} */ text) => (wanted.anyCase ? text.toLowerCase() : text);
    const lines = document.body ? plainText(document.body) : [];
    const frames = lines.flatMap((line) => (typeof line === "string" ? [] : [{ ...line, argument: wanted }]));
    return fold(lines.filter((line) => typeof line === "string").join("\n")).includes(fold(wanted.text)) ? [true] : frames;
  },
  html: (subject) => (subject ? one(subject) : document.documentElement).outerHTML,
  value: (subject) => String(one(subject).value ?? fail("the element has no value")),
  attr: (subject, name) => one(subject).getAttribute(name ?? fail("name an attribute")) ?? "",
  count: (subject) => String([...all(subject ?? fail("give a selector"))].length),
  box(subject) {
    const { x, y, width, height } = one(subject).getBoundingClientRect();
    return JSON.stringify({ x, y, width, height });
  },
  styles(subject, /** @type {string | null} */ property) {
    const style = getComputedStyle(one(subject));
    if (property) return style.getPropertyValue(property) || String(Reflect.get(style, property) ?? "");
    return JSON.stringify(Object.fromEntries([...style].map((name) => [name, style.getPropertyValue(name)])));
  },
  visible: (subject) => [...all(subject)].some(isVisible),
  enabled: (subject) => isEnabled(one(subject)),
  checked(subject) {
    const element = one(subject);
    if (TOGGLES.includes(element.type)) return element.checked;
    return (element.ariaChecked ?? fail("the element is not a checkbox or a radio button")) === "true";
  },
  exists(subject) {
    const [first] = all(subject);
    return Boolean(first);
  },
  holds: (_, { url_contains, load_state }) =>
    (!url_contains || location.href.includes(url_contains)) &&
    (!load_state || [load_state, "complete"].includes(document.readyState)),
};

/** @param {{ name: string, selector: string | null, argument: unknown, path: string, last: number }} request */
world.tau = async ({ name, selector, argument, path, last }) => {
  Object.assign(naming, { path, e: Math.max(naming.e, last) });
  try {
    const found = selector === null ? null : locate(selector);
    const answer = found && "enter" in found ? found : { value: await functions[name]?.(found, argument) };
    return JSON.stringify({ ...answer, last: naming.e }, (_, it) => (typeof it === "string" ? it.toWellFormed() : it));
  } catch (error) {
    return JSON.stringify({ error: /** @type {Error} */ (error).message.toWellFormed() });
  }
};
world.tauElement = (/** @type {string} */ name) => one({ scope: document, selector: `@${name}` });
