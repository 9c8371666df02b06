// Draws blocks. ht joins the page's modules into one script by dropping their imports, so names must be unique.
// The only HTML that is ever assigned is Markdown that ht has rendered; all else goes in as text.

/** @typedef {{kind: "code", text: string, language: string | null, firstLine: number | null}} CodeBlock */
/**
 * @typedef {CodeBlock | {kind: "markdown", html: string} | {kind: "text", tone: string, text: string}
 *   | {kind: "image", mimeType: string, data: string} | {kind: "heading", tone: string, text: string, note: string}
 *   | {kind: "collapsed", title: string, text: string}} Block
 * @typedef {{mark: string, tone: string, title: string, blocks: Block[], result: string | null,
 *   child: {path: string, cwd: string} | null}} Tab
 * @typedef {{index: number, key: string, shape: string, tone: string, mark?: string, title: string, detail?: string,
 *   notes?: [string, string][], timestamp?: string, blocks: Block[], tabs?: Tab[], firstTab?: number, opens: string,
 *   copy: string | number}} Row
 * @typedef {{title: string, cwd: string, usage: string, state: string, problems: string}} Heading
 * @typedef {{heading: Heading, research: Row | null, length: number, rows: Row[]}} Update
 */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{inlineLines: number, grammars: Record<string, [string, string[]]>, update?: Update}} */
export const page = JSON.parse(byId("data").textContent ?? "");
export const served = !page.update;
const IMAGE_TYPES = /^image\/(png|jpeg|gif|webp|bmp|avif)$/;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

/**
 * @param {string} label
 * @param {() => unknown} action
 */
export function button(label, action) {
  const made = element("button", "", label);
  made.dataset.focus = label;
  made.addEventListener("click", action);
  return made;
}

/**
 * Shows control characters. Those that reorder text are replaced too, since they can make code read as other code.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(/[^\P{Cc}\n\t\r]|[\u202a-\u202e\u2066-\u2069]/gu, (control) =>
    control < " " ? String.fromCharCode(0x2400 + control.charCodeAt(0)) : "�",
  );
}

/** @param {HTMLElement} code */
function highlight(code) {
  const grammar = page.grammars[code.dataset.language ?? ""];
  if (!grammar) return;
  const [text, coloured] = [code.textContent ?? "", document.createDocumentFragment()];
  let done = 0;
  for (const match of text.matchAll(new RegExp(grammar[0], "gm"))) {
    const token = grammar[1][match.findIndex((group, number) => number > 0 && group !== undefined) - 1];
    coloured.append(text.slice(done, match.index), element("span", `token-${token}`, match[0]));
    done = match.index + match[0].length;
  }
  code.replaceChildren(coloured, text.slice(done));
}

// A long session has far more code than anyone scrolls to.
const highlighter = new IntersectionObserver(
  (sightings) => {
    for (const { target } of sightings.filter((sighting) => sighting.isIntersecting)) {
      highlighter.unobserve(target);
      highlight(/** @type {HTMLElement} */ (target));
    }
  },
  { rootMargin: "600px" },
);

/**
 * @param {CodeBlock} block
 * @param {(() => void) | undefined} showAll
 */
function drawCode({ text, language, firstLine }, showAll) {
  const lines = text.replace(/\n$/, "").split("\n");
  const shown = showAll ? lines.slice(0, page.inlineLines) : lines;
  const code = element("pre", "code", shown.join("\n"));
  code.dataset.language = language ?? "";
  const listing = element("div", "listing", code);
  if (firstLine !== null) listing.prepend(element("pre", "gutter", shown.map((_, at) => firstLine + at).join("\n")));
  if (!showAll || shown.length === lines.length) return listing;
  return element("div", "", listing, button(`Show all ${lines.length} lines`, showAll));
}

/**
 * @param {Block} block
 * @param {(() => void) | undefined} showAll
 * @returns {HTMLElement}
 */
function drawBlock(block, showAll) {
  switch (block.kind) {
    case "markdown":
      return Object.assign(element("div", "markdown"), { innerHTML: visible(block.html) });
    case "text":
      return element("div", `text ${block.tone}`, block.text);
    case "code":
      return drawCode(block, showAll);
    case "heading":
      return element("h3", "heading", element("span", "", block.text), element("small", block.tone, block.note));
    case "collapsed":
      return element("details", "", element("summary", "", block.title), element("div", "text", block.text));
    case "image": {
      if (!IMAGE_TYPES.test(block.mimeType)) return element("div", "text muted", `An image (${block.mimeType})`);
      const image = Object.assign(element("img", ""), { src: `data:${block.mimeType};base64,${block.data}` });
      image.alt = "An image from the session";
      if (showAll) image.addEventListener("click", showAll);
      return image;
    }
  }
}

/**
 * @param {Block[]} blocks
 * @param {() => void} [showAll] Opens the full-screen view. Given for blocks in the transcript, which are cut short.
 */
export function drawBlocks(blocks, showAll) {
  const drawn = element("div", "blocks");
  for (const block of blocks) drawn.append(drawBlock(block, showAll));
  for (const code of drawn.querySelectorAll(".code")) highlighter.observe(code);
  if (served) for (const link of drawn.querySelectorAll("a[data-file]")) link.setAttribute("href", "#");
  return drawn;
}

/** @param {Row} row */
export function copyText(row) {
  return typeof row.copy === "string" ? row.copy : /** @type {CodeBlock} */ (row.blocks[row.copy]).text;
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const output = byId("toast");
  output.textContent = text;
  output.togglePopover(true);
  window.clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => output.togglePopover(false), 2500);
}

/** @param {string} text */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    toast("The browser refused the clipboard. Select the raw view instead.");
  }
}

/**
 * Redraws part of the page, and gives the focus back to the control that had it.
 * @param {HTMLElement} part
 * @param {() => void} redraw
 */
export function keepingFocus(part, redraw) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const had = part.contains(focused);
  redraw();
  if (!had || focused?.isConnected) return;
  const controls = [.../** @type {NodeListOf<HTMLElement>} */ (part.querySelectorAll("[data-focus]"))];
  (controls.find((it) => it.dataset.focus === focused?.dataset.focus) ?? controls[0])?.focus({ preventScroll: true });
}
