// Finding elements, by selector or by reference, also in open shadow roots.

/** @typedef {HTMLInputElement} Control Any element; what it lacks of an input reads as undefined. */
/** @typedef {{ scope: Document | Element, selector: string } | null} Subject Null is the whole page. */
/** @typedef {{ frame: string, argument?: unknown }} Inset Stands for what the same function gives in that frame. */

export const BUTTONS = ["button", "submit", "reset", "image", "file"];
export const TOGGLES = ["checkbox", "radio"];

/** @type {Map<string, WeakRef<Element>>} */
const named = new Map();
const forgotten = new FinalizationRegistry((/** @type {string} */ name) => named.delete(name));
const names = { e: new WeakMap(), v: new WeakMap() };
/**
 * The last number of each series: `e` for snapshots, and `v` for the viewer. Neither starts again with a document, so
 * an old name cannot mean a new element. `path` has the names of the frames that this document is in.
 */
export const naming = { e: 0, v: Date.now() * 1000, path: "" };

/** @param {string} why @returns {never} */
export function fail(why) {
  throw new Error(why);
}

/** @param {Element} element @param {"e" | "v"} series @returns {string} */
export function nameOf(element, series) {
  if (!names[series].has(element)) {
    const name = `${series}${++naming[series]}`;
    names[series].set(element, name);
    named.set(name, new WeakRef(element));
    forgotten.register(element, name);
  }
  return names[series].get(element);
}

/** @param {Element} element @param {"e" | "v"} series */
export const reference = (element, series) => `@${naming.path}${nameOf(element, series)}`;

/** @param {Element} element */
export const isFrame = (element) => element.localName === "iframe" || element.localName === "frame";

/** What is drawn inside an element. @param {Element} element @returns {Node[]} */
export function children(element) {
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (slotted.length) return slotted;
  if (element instanceof HTMLDetailsElement && !element.open) return [...element.querySelectorAll(":scope > summary")];
  if (["iframe", "video", "audio", "textarea", "noscript"].includes(element.localName)) return [];
  const nodes = [];
  // Faster than `childNodes`, which makes a live list for each element.
  for (let node = (element.shadowRoot ?? element).firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/** What an element is drawn inside. @param {Element} element @returns {Element | undefined} */
export const parent = (element) =>
  element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot | null} */ (element.parentNode)?.host;

/** @param {Element} element @param {CSSStyleDeclaration} style */
export const isDrawn = (element, style) => style.display === "contents" || element.checkVisibility();

/** @param {CSSStyleDeclaration} style */
export const isInline = (style) => /^(inline|contents)/.test(style.display);

/** The matches in `scope`, and then in its shadow roots. @param {ParentNode} scope @param {string} selector @returns {Generator<Element>} */
export function* search(scope, selector) {
  yield* scope.querySelectorAll(selector);
  if (scope instanceof Element && scope.shadowRoot) yield* search(scope.shadowRoot, selector);
  for (const { shadowRoot } of scope.querySelectorAll("*")) if (shadowRoot) yield* search(shadowRoot, selector);
}

/** @param {Subject} subject @returns {Iterable<Control>} */
export function all(subject) {
  if (!subject) return [/** @type {Control} */ (document.body ?? document.documentElement)];
  if (/^@([ev]\d+)+$/.test(subject.selector)) {
    const element = /** @type {Control | undefined} */ (named.get(subject.selector.slice(1))?.deref());
    return element?.isConnected ? [element] : [];
  }
  try {
    document.createDocumentFragment().querySelector(subject.selector);
  } catch {
    fail("this is not a CSS selector or a reference");
  }
  return /** @type {Iterable<Control>} */ (search(subject.scope, subject.selector));
}

/** @param {Subject} subject */
export function one(subject) {
  const [first] = all(subject);
  if (first) return first;
  if (subject?.selector.startsWith("@")) fail("it is not on this page; take a new snapshot");
  const [frame] = search(document, "iframe, frame");
  return fail(`no element matches${frame ? "; to look in a frame, write 'iframe >>> SELECTOR'" : ""}`);
}

/**
 * Follows a selector's steps, as in `#pay >>> input` or `@e4e9`, to their end or to a frame that must take the rest.
 * @param {string} selector @param {Document | Element} scope @returns {Subject | { enter: string, selector: string }}
 */
export function locate(selector, scope = document) {
  const arrow = [...selector.matchAll(/"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|>>>/g)].find(([token]) => token === ">>>");
  const [, outer, inner] = /^(@[ev]\d+)([ev]\d.*)$/s.exec(selector) ?? [];
  if (!arrow && !outer) return { scope, selector: selector.trim() };
  const step = outer ?? selector.slice(0, arrow?.index).trim();
  const rest = outer ? `@${inner}` : selector.slice((arrow?.index ?? 0) + 3).trim();
  const [found] = all({ scope, selector: step });
  if (found && isFrame(found)) return { enter: nameOf(found, "e"), selector: rest };
  return found && !outer ? locate(rest, found) : { scope, selector: found ? "@e0" : step };
}
