// A page as text: with its links and controls for the pane, and plain for scripts.

import { BUTTONS, children, isDrawn, isFrame, isInline, nameOf, parent, reference, search } from "./elements.js";

/** @import { Control, Inset } from "./elements.js" */
/** @typedef {{ text: string, bold?: boolean, target?: string, field?: boolean }} Span */

const MAX_CHARACTERS = 500_000;
const CLICKABLE = "a[href], button, summary, [onclick], [role=button], [role=link], [role=tab], [role=menuitem]";

let isWatched = false;
const observer = new MutationObserver(changed);
function changed() {
  observer.disconnect();
  if (isWatched) /** @type {any} */ (globalThis).tauChanged("");
  isWatched = false;
}
addEventListener("input", changed, true);
const CHANGES = { subtree: true, childList: true, characterData: true, attributes: true };

/** How a control reads, if it is one. @param {Control} element @returns {Span | undefined} */
function control(element) {
  if (element instanceof HTMLSelectElement) return { text: `[${element.selectedOptions[0]?.label ?? ""} ▾]`, field: true };
  if (!element.matches("input, textarea")) return undefined;
  if (element.type === "checkbox") return { text: element.checked ? "[x]" : "[ ]" };
  if (element.type === "radio") return { text: element.checked ? "(•)" : "( )" };
  if (BUTTONS.includes(element.type)) return { text: `[${element.value || element.type}]` };
  const value = element.type === "password" ? "•".repeat(element.value.length) : element.value;
  return { text: `[${(value || element.placeholder).padEnd(12, "_")}]`, field: true };
}

/** The page as lines of spans. Its next change is reported once. */
export function read() {
  /** @type {(Span[] | Inset)[]} */
  const lines = [];
  /** @type {Span[]} */
  let line = [];
  let [room, marker] = [MAX_CHARACTERS, ""];
  const endLine = (gap = false) => {
    if (line.length) lines.push(line);
    const last = lines.at(-1) ?? [];
    if (gap && ("frame" in last || last.length)) lines.push([]);
    line = [];
  };
  /** @param {string} text @param {Partial<Span>} look */
  const add = (text, look) => {
    if (!text) return;
    if (marker) line.push({ text: marker });
    line.push({ ...look, text: text.slice(0, Math.max(room, 0)) });
    [room, marker] = [room - text.length - 8, ""];
  };
  /** @param {Control} element */
  const name = (element) => reference(element, "v");
  /** @param {Node} node @param {Partial<Span>} look @param {CSSStyleDeclaration | undefined} outer */
  const walk = (node, look, outer) => {
    if (room <= 0) return;
    if (node instanceof Text && outer?.visibility === "visible") {
      if (!outer.whiteSpace.startsWith("pre")) {
        const text = node.data.replace(/\s+/g, " ");
        return add((line.at(-1)?.text ?? " ").endsWith(" ") ? text.trimStart() : text, look);
      }
      for (const [index, text] of node.data.split("\n").entries()) {
        if (index && room-- > 0) lines.push(line.splice(0));
        add(text.replaceAll("\t", "    "), look);
      }
    }
    if (!(node instanceof Element)) return;
    const [element, style] = [/** @type {Control} */ (node), getComputedStyle(node)];
    if (!isDrawn(node, style)) return;
    if (node.shadowRoot) observer.observe(node.shadowRoot, CHANGES);
    if (isFrame(node)) {
      if (style.visibility !== "visible" || node.clientWidth * node.clientHeight <= 1) return;
      node.addEventListener("load", changed);
      endLine(true);
      lines.push({ frame: nameOf(node, "v") });
      return endLine(true);
    }
    const isCell = style.display === "table-cell";
    const isBlock = !isCell && !isInline(style);
    const hasGap = node.matches("p, h1, h2, h3, h4, h5, h6, pre, table, form, blockquote, :not(li) > :is(ul, ol)");
    if (isBlock || node.localName === "br") endLine(hasGap);
    if (isCell && line.length) add(" │ ", {});
    if (style.display === "list-item" && style.listStyleType !== "none") marker = "• ";
    const [span, label] = [control(element), element.ariaLabel ?? element.alt];
    /** @type {Partial<Span>} */
    const inner = { ...look, bold: Number(style.fontWeight) >= 600 };
    if (node.matches(CLICKABLE)) inner.target = name(element);
    else if (element.contentEditable === "true") Object.assign(inner, { target: name(element), field: true });
    const isSetOff = Boolean(span) || node.localName === "button";
    const space = () => isSetOff && !(line.at(-1)?.text ?? " ").endsWith(" ") && add(" ", {});
    space();
    if (span) add(span.text, { ...span, target: name(element) });
    else if (label && !node.textContent.trim()) add(`[${label}]`, inner);
    else {
      if (node.localName === "button") add("[", inner);
      for (const child of children(node)) walk(child, inner, style);
      if (node.localName === "button") add("]", inner);
    }
    space();
    if (isBlock) endLine(hasGap);
  };
  if (document.documentElement) walk(document.documentElement, {}, undefined);
  endLine();
  if (room <= 0) lines.push([{ text: "(The rest of the page is not shown.)" }]);
  isWatched = true;
  observer.observe(document, CHANGES);
  return lines;
}

/** As `innerText`, which leaves out shadow roots and frames. @param {Element} root @returns {(string | Inset)[]} */
export function plainText(root) {
  const composite = new Set();
  for (const element of [root, ...search(root, "*")]) {
    if (!element.shadowRoot && !isFrame(element) && element.localName !== "slot") continue;
    for (let at = /** @type {Element | undefined} */ (element); at && !composite.has(at); at = parent(at)) composite.add(at);
  }
  const own = (/** @type {Element} */ element) => /** @type {Control} */ (element).innerText ?? element.textContent;
  if (!composite.has(root)) return [own(root)];
  /** @type {(string | Inset)[]} */
  const lines = [];
  let line = "";
  const endLine = () => {
    if (line.trim()) lines.push(line.trim());
    line = "";
  };
  /** @param {Node} node @param {boolean} isShown */
  const walk = (node, isShown) => {
    if (node instanceof Text && isShown) line += node.data.replace(/\s+/g, " ");
    if (!(node instanceof Element)) return;
    const style = getComputedStyle(node);
    if (!isDrawn(node, style)) return;
    const isBlock = !isInline(style) || isFrame(node) || node.localName === "br";
    if (isBlock) endLine();
    if (isFrame(node) && style.visibility === "visible") lines.push({ frame: nameOf(node, "v") });
    else if (composite.has(node)) for (const child of children(node)) walk(child, style.visibility === "visible");
    else line += own(node);
    if (isBlock) endLine();
  };
  walk(root, true);
  endLine();
  return lines;
}
