// The accessibility tree as indented text, by the common rules of HTML and ARIA. Chromium's own tree takes many
// times as long, most of it spent on writing out nodes that say nothing.

import { BUTTONS, TOGGLES, children, isDrawn, isFrame, isInline, nameOf, reference, search } from "./elements.js";

/** @import { Control, Inset } from "./elements.js" */
/** @typedef {string | { role: string, element: Control, items: Item[] }} Item */

/** @type {Record<string, string>} */
const ROLES = {
  article: "article", aside: "complementary", blockquote: "blockquote", button: "button", canvas: "canvas",
  caption: "caption", dd: "definition", details: "group", dialog: "dialog", dt: "term", fieldset: "group",
  figure: "figure", form: "form", frame: "iframe", h1: "heading", h2: "heading", h3: "heading", h4: "heading",
  h5: "heading", h6: "heading", hr: "separator", iframe: "iframe", li: "listitem", main: "main", menu: "list",
  meter: "meter", nav: "navigation", ol: "list", output: "status", p: "paragraph", progress: "progressbar",
  search: "search", summary: "button", table: "table", td: "cell", textarea: "textbox", tr: "row", ul: "list",
  video: "video", audio: "audio",
};
/** @type {Record<string, string>} */
const INPUT_ROLES = { number: "spinbutton", range: "slider", search: "searchbox" };
const NAMED_BY_CONTENT = /^(button|checkbox|heading|link|menuitem.*|option|radio|switch|tab|tooltip)$/;
/** Indentation stops growing here, so that the text grows no faster than the tree. */
const MAX_DEPTH = 40;

const tidy = (/** @type {string | null | undefined} */ text) => text?.replace(/\s+/g, " ").trim() ?? "";

/** Empty for an element that only groups or lays out. @param {Control} element @param {boolean} invitesClick */
function roleOf(element, invitesClick) {
  const [given] = element.role?.trim().split(" ") ?? [];
  const { localName: tag, type } = element;
  const isLabelled = () => element.matches("[aria-label], [aria-labelledby]");
  if (given === "none" || given === "presentation") {
    if (element.tabIndex < 0) return "";
  } else if (given) return given === "img" ? "image" : given;
  if (Object.hasOwn(ROLES, tag)) return ROLES[tag] ?? "";
  if (tag === "input") return TOGGLES.includes(type) ? type : BUTTONS.includes(type) ? "button" : (INPUT_ROLES[type] ?? "textbox");
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a" && element.hasAttribute("href")) return "link";
  if (tag === "img" && element.getAttribute("alt") !== "") return "image";
  if (tag === "svg" && (isLabelled() || element.querySelector(":scope > title"))) return "image";
  if (tag === "th") return element.matches("[scope=row], :not([scope]):has(~ td)") ? "rowheader" : "columnheader";
  if (tag === "section" && isLabelled()) return "region";
  if ((tag === "header" || tag === "footer") && !element.closest("article, aside, main, nav, section")) {
    return tag === "header" ? "banner" : "contentinfo";
  }
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
  return (invitesClick && tag !== "label") || element.matches("[tabindex], [onclick], [aria-label]") ? "generic" : "";
}

/** The text that an element gives a name, less that of the element being named. @param {Node} node @param {Element} owner @returns {string} */
function content(node, owner) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  const part = (/** @type {Node} */ child) => {
    if (!(child instanceof Element)) return content(child, owner);
    const style = getComputedStyle(child);
    const isHidden = child.ariaHidden === "true" || style.display === "none" || style.visibility !== "visible";
    if (child === owner || isHidden || child.matches("style, script")) return "";
    const text = child.ariaLabel || child.getAttribute("alt") || content(child, owner);
    return style.display === "inline" && !child.matches("br, img, svg") ? text : ` ${text} `;
  };
  return children(node).map(part).join("");
}

/** @param {Control} element @param {string} role */
function accessibleName(element, role) {
  const root = /** @type {Document} */ (element.getRootNode());
  const joined = (/** @type {Iterable<Element | null>} */ sources) =>
    tidy([...sources].map((source) => source && (source.ariaLabel || content(source, element))).join(" "));
  const isButton = element.localName === "input" && role === "button" && element.type !== "file";
  const isCaptioned = element.matches("fieldset, table, figure, svg");
  const generated = (/** @type {string} */ part) => /^"(.*)"$/.exec(getComputedStyle(element, part).content)?.[1] ?? "";
  return (
    joined(element.getAttribute("aria-labelledby")?.split(/\s+/).map((id) => root.getElementById(id)) ?? []) ||
    tidy(element.ariaLabel) ||
    joined(element.labels ?? []) ||
    tidy(element.getAttribute("alt")) ||
    (isButton ? element.value || { submit: "Submit", reset: "Reset" }[element.type] : "") ||
    (isCaptioned ? joined([element.querySelector(":scope > :is(legend, caption, figcaption, title)")]) : "") ||
    (NAMED_BY_CONTENT.test(role) ? tidy(content(element, element)) || tidy(generated("::before") + generated("::after")) : "") ||
    tidy(element.getAttribute("title") || element.getAttribute("placeholder"))
  );
}

/** @param {Control} element @param {string} role */
function states(element, role) {
  const { localName: tag, type } = element;
  const isInput = tag === "input";
  const found = {
    level: element.ariaLevel ?? (role === "heading" && /^h(\d)$/.exec(tag)?.[1]),
    checked: isInput && TOGGLES.includes(type) ? (element.indeterminate ? "mixed" : element.checked) : element.ariaChecked,
    pressed: element.ariaPressed,
    selected: element instanceof HTMLOptionElement ? element.selected : element.ariaSelected,
    expanded: tag === "summary" ? element.parentElement?.hasAttribute("open") : element.ariaExpanded,
    disabled: element.matches(":disabled") || element.ariaDisabled,
    required: element.required === true || element.ariaRequired,
    invalid: element.ariaInvalid,
    focused: element.matches(":focus"),
    type: isInput && (type === "file" || (role === "textbox" && type !== "text")) && type,
  };
  const shown = Object.entries(found).filter(([, value]) => value && value !== "false");
  return shown.map(([state, value]) => (String(value) === "true" ? ` [${state}]` : ` [${state}=${tidy(String(value))}]`)).join("");
}

/** @param {Control} element */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (!element.matches("input, textarea, progress, meter")) return element.ariaValueText ?? element.ariaValueNow;
  if (element.type === "password") return "•".repeat(element.value.length);
  return element.type !== "file" && [...BUTTONS, ...TOGGLES].includes(element.type) ? "" : String(element.value);
}

/** Adds a node to `items`, where text runs on until an empty item. @param {Node} node @param {Item[]} items @param {CSSStyleDeclaration} outer */
function collect(node, items, outer) {
  const addText = (/** @type {string} */ text) => items.push(typeof items.at(-1) === "string" && items.at(-1) ? items.pop() + text : text);
  if (node instanceof Text && outer.visibility === "visible") addText(node.data);
  if (!(node instanceof Element) || node.ariaHidden === "true" || node.hasAttribute("inert")) return;
  const [element, style] = [/** @type {Control} */ (node), getComputedStyle(node)];
  if (!isDrawn(node, style)) return;
  const role = style.visibility === "visible" ? roleOf(element, style.cursor === "pointer" && outer.cursor !== "pointer") : "";
  /** @type {Item[]} */
  const inner = role ? [] : items;
  if (role) items.push({ role, element, items: inner });
  const isBlock = !role && (!isInline(style) || node.localName === "br");
  if (isBlock) items.push("");
  if (node instanceof HTMLSelectElement) {
    for (const option of node.options) inner.push({ role: "option", element: /** @type {any} */ (option), items: [] });
  } else for (const child of children(node)) collect(child, inner, style);
  if (isBlock) items.push("");
}

/** @param {Element | undefined} root @param {number} depth @returns {(string | Inset)[]} */
export function snapshot(root, depth) {
  /** @type {(string | Inset)[]} */
  const lines = [];
  /** @param {Item[]} items @param {number} level @param {string} said The name of what they are in. */
  const render = (items, level, said) => {
    const indent = "  ".repeat(Math.min(level, MAX_DEPTH));
    for (const item of items) {
      if (typeof item === "string") {
        if (!said.includes(tidy(item))) lines.push(`${indent}- text ${JSON.stringify(tidy(item))}`);
        continue;
      }
      const { role, element } = item;
      const inner = item.items.filter((it) => typeof it !== "string" || it.trim());
      const [only] = inner.length === 1 && typeof inner[0] === "string" ? [tidy(inner[0])] : [];
      const name = accessibleName(element, role) || (role !== "textbox" && only) || "";
      const value = valueOf(element);
      const words = `${name && ` ${JSON.stringify(name)}`}${states(element, role)}${value ? ` value=${JSON.stringify(value)}` : ""}`;
      lines.push(`${indent}- ${role}${words} ${reference(element, "e")}`);
      if (isFrame(element)) lines.push({ frame: nameOf(element, "e"), argument: level + 1 });
      render(inner, level + 1, NAMED_BY_CONTENT.test(role) || name === only ? name : "");
    }
  };
  /** @type {Item[]} */
  const items = [];
  // Behind a modal dialog, nothing can be used.
  const top = root ?? [...search(document, "dialog:modal")].at(-1) ?? document.documentElement;
  if (top) collect(top, items, getComputedStyle(document.documentElement));
  render(items, depth, "");
  return lines;
}
