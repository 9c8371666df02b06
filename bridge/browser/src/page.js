// What tau does inside a page. It runs once for each document, in a world that the page's scripts cannot reach.

/** @type {{ tau?: unknown, tauChanged(payload: string): void, find(...options: unknown[]): boolean }} */
const world = /** @type {any} */ (globalThis);

/** @typedef {HTMLInputElement} Control Any element; what it lacks of an input reads as undefined. */
/** @typedef {Control | string | null} Subject */
/** @typedef {{ text: string, bold?: boolean, target?: string, field?: boolean }} Span */

const MAX_CHARACTERS = 500_000;
const BUTTONS = ["button", "submit", "reset", "image", "file"];
const TOGGLES = ["checkbox", "radio"];
/** Inputs that take a value, but no typed text. */
const PICKERS = ["date", "time", "datetime-local", "month", "week", "color", "range"];
const CLICKABLE = "a[href], button, summary, [onclick], [role=button], [role=link], [role=tab], [role=menuitem]";

/** The links and controls of the readable text, by selector. @type {Map<string, Control>} */
let targets = new Map();
/** @type {WeakMap<Element, string>} */
const targetNames = new WeakMap();
// Starting from the time keeps a name in the last document from meaning an element of this one.
let lastTarget = Date.now() * 1000;

let isWatched = false;
const observer = new MutationObserver(changed);
function changed() {
  observer.disconnect();
  if (isWatched) world.tauChanged("");
  isWatched = false;
}
addEventListener("input", changed, true);

/** @param {string} why @returns {never} */
function fail(why) {
  throw new Error(why);
}

/** @param {Subject} subject @returns {Control[]} */
function all(subject) {
  if (typeof subject !== "string") {
    const element = subject ?? /** @type {Control} */ (document.body ?? document.documentElement);
    return element.isConnected ? [element] : [];
  }
  const target = targets.get(subject);
  if (target || subject.startsWith("@v")) return target?.isConnected ? [target] : [];
  try {
    return [.../** @type {NodeListOf<Control>} */ (document.querySelectorAll(subject))];
  } catch {
    return fail("this is not a CSS selector or a reference");
  }
}

/** @param {Subject} subject */
const one = (subject) => all(subject)[0] ?? fail("no element matches");

/** @param {Control} element */
function isVisible(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** @param {Control} element */
const isEnabled = (element) => !element.matches(":disabled, [aria-disabled=true]");

/** The first match that a person could act on. @param {Subject} subject */
function usable(subject) {
  const element = all(subject).find(isVisible) ?? (one(subject) && fail("the element is not visible"));
  return isEnabled(element) ? element : fail("the element is disabled");
}

/** @param {Subject} subject */
function editable(subject) {
  const element = usable(subject);
  const isField = element.matches("input, textarea") && ![...BUTTONS, ...TOGGLES].includes(element.type);
  if (!isField && !element.isContentEditable) fail("the element takes no text");
  if (element.readOnly) fail("the element is read-only");
  element.focus();
  return element;
}

/** @param {Control} element @param {string} value */
function setValue(element, value) {
  element.value = value;
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
}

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
function read() {
  /** @type {Span[][]} */
  const lines = [];
  /** @type {Span[]} */
  let line = [];
  let [room, marker] = [MAX_CHARACTERS, ""];
  const endLine = (gap = false) => {
    if (line.length) lines.push(line);
    if (gap && lines.at(-1)?.length) lines.push([]);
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
  const name = (element) => {
    const target = targetNames.get(element) ?? `@v${++lastTarget}`;
    targetNames.set(element, target);
    targets.set(target, element);
    return target;
  };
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
    if (style.display !== "contents" && !node.checkVisibility()) return;
    const isCell = style.display === "table-cell";
    const isBlock = !isCell && !/^(inline|contents)/.test(style.display);
    const hasGap = node.matches("p, h1, h2, h3, h4, h5, h6, pre, table, form, blockquote, :not(li) > :is(ul, ol)");
    if (isBlock || node.localName === "br") endLine(hasGap);
    if (isCell && line.length) add(" │ ", {});
    if (style.display === "list-item" && style.listStyleType !== "none") marker = "• ";
    const [span, label] = [control(element), element.ariaLabel ?? element.alt];
    /** @type {Partial<Span>} */
    const inner = { ...look, bold: Number(style.fontWeight) >= 600 };
    if (node.matches(CLICKABLE)) inner.target = name(element);
    else if (element.contentEditable === "true") Object.assign(inner, { target: name(element), field: true });
    if (span) add(span.text, { ...span, target: name(element) });
    else if (label && !node.textContent.trim()) add(`[${label}]`, inner);
    else {
      const slotted = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : [];
      const frame = node instanceof HTMLIFrameElement ? `[frame ${node.title || node.src}]` : "";
      add(node.localName === "button" ? "[" : frame, inner);
      for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) walk(child, inner, style);
      if (node.localName === "button") add("]", inner);
    }
    if (isBlock) endLine(hasGap);
  };
  targets = new Map();
  if (document.documentElement) walk(document.documentElement, {}, undefined);
  endLine();
  if (room <= 0) lines.push([{ text: "(The rest of the page is not shown.)" }]);
  isWatched = true;
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  return lines;
}

/** @type {Record<string, (subject: Subject, argument: any) => unknown>} */
const functions = {
  read,
  point(subject) {
    const element = usable(subject);
    const aim = () => {
      const box = [...element.getClientRects()].find((it) => it.width && it.height) ?? element.getBoundingClientRect();
      const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
      const hit = /** @type {Document} */ (element.getRootNode()).elementFromPoint(x, y);
      return { x, y, hit, isClear: element.contains(hit) || hit?.closest("label")?.control === element };
    };
    if (!aim().isClear) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const { x, y, hit, isClear } = aim();
    if (!isClear) fail(hit ? `it is covered by ${hit.localName}${hit.id && `#${hit.id}`}` : "it is off the page");
    return { x, y };
  },
  focus(subject) {
    const element = usable(subject);
    element.focus();
    if (!element.matches(":focus-within")) fail("the element cannot take the focus");
  },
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
  text: (subject) => one(subject).innerText ?? one(subject).textContent,
  html: (subject) => (subject ? one(subject) : document.documentElement).outerHTML,
  value: (subject) => String(one(subject).value ?? fail("the element has no value")),
  attr: (subject, name) => one(subject).getAttribute(name ?? fail("name an attribute")) ?? "",
  count: (subject) => String(all(subject ?? fail("give a selector")).length),
  box(subject) {
    const { x, y, width, height } = one(subject).getBoundingClientRect();
    return JSON.stringify({ x, y, width, height });
  },
  styles(subject, /** @type {string | null} */ property) {
    const style = getComputedStyle(one(subject));
    if (property) return style.getPropertyValue(property) || String(Reflect.get(style, property) ?? "");
    return JSON.stringify(Object.fromEntries([...style].map((name) => [name, style.getPropertyValue(name)])));
  },
  visible: (subject) => all(subject).some(isVisible),
  enabled: (subject) => isEnabled(one(subject)),
  checked(subject) {
    const element = one(subject);
    if (TOGGLES.includes(element.type)) return element.checked;
    return (element.ariaChecked ?? fail("the element is not a checkbox or a radio button")) === "true";
  },
  holds: (subject, { text, url_contains, load_state }) =>
    (!subject || all(subject).length > 0) &&
    (!text || Boolean(document.body?.innerText.includes(text))) &&
    (!url_contains || location.href.includes(url_contains)) &&
    (!load_state || [load_state, "complete"].includes(document.readyState)),
};

/** @param {string} name @param {Subject} subject @param {unknown} argument */
world.tau = (name, subject, argument) => {
  try {
    return { value: functions[name]?.(subject, argument) };
  } catch (error) {
    return { error: /** @type {Error} */ (error).message };
  }
};
