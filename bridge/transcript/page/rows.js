// The list of rows, its keys, and the updates that a served page receives.

import { button, byId, copy, copyText, drawBlocks, element, keepingFocus, page, served, visible } from "./blocks.js";
import { Inspector, previewFile } from "./inspector.js";

/** @import { Row, Update } from "./blocks.js" */

/** Each row's element lives as long as its key, which keeps its fold, its focus and the scroll position. */
class Shown {
  /** @param {Row} row */
  constructor(row) {
    this.row = row;
    this.open = false;
    this.element = element("section", "");
    this.element.dataset.key = row.key;
    this.own = element("div", "own");
    this.element.append(this.own);
    if (row.shape === "activity") this.element.append(element("div", "calls"));
  }

  inspect() {
    // An Activity's only call stands for it.
    const row = this.row.shape === "activity" && !this.row.tabs ? list[this.row.index + 1]?.row : this.row;
    return row && row.opens !== "nothing" ? new Inspector(row, cwd) : undefined;
  }

  choose() {
    if (this.row.opens !== "fold") return this.inspect();
    this.open = !this.open;
    return this.draw();
  }

  draw() {
    const { shape, tone, mark, title, detail = "", notes = [], timestamp, blocks, opens } = this.row;
    const head = element("button", "head", element("strong", mark ? "" : tone, title));
    head.append(element("span", "detail", detail));
    if (mark) head.prepend(element("span", `mark ${tone}`, mark));
    head.append(element("span", "notes", ...notes.map(([colour, text]) => element("span", colour, text))));
    if (timestamp) head.append(element("time", "", clock.format(Date.parse(timestamp) || 0)));
    if (opens === "fold") head.ariaExpanded = String(this.open);
    if (opens === "inspector") head.ariaHasPopup = "dialog";
    head.dataset.focus = "head";
    head.addEventListener("click", () => this.choose());

    const parts = [element("div", "line", head)];
    if (blocks.length > 0 && (this.open || shape === "message")) {
      const actions = [button("Copy", () => copy(copyText(this.row))), button("Full screen", () => this.inspect())];
      parts[0]?.append(element("div", "actions", ...actions));
      parts.push(drawBlocks(blocks, () => this.inspect()));
    }
    this.element.className = `row ${shape} by-${tone}${this.open ? " open" : ""}`;
    keepingFocus(this.own, () => this.own.replaceChildren(...parts));
  }
}

/** @type {Shown[]} */
const list = [];
/** @type {Map<string, Shown>} */
const byKey = new Map();
const clock = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
/** @type {Row | null} */
let research = null;
let cwd = "";

/** Puts a row after the one before it, or inside its Activity, unless it is there already. @param {Shown} shown */
function place({ row, element: section }) {
  const before = list[row.index - 1];
  const outer = before?.row.shape === "call" ? before.element.closest(".activity") : before?.element;
  const [parent, sibling] =
    row.shape === "call"
      ? [outer?.lastElementChild, before?.row.shape === "call" ? before.element : undefined]
      : [byId("rows"), outer];
  const next = sibling ? sibling.nextElementSibling : parent?.firstElementChild;
  if (next !== section) parent?.insertBefore(section, next ?? null);
}

/** @param {Update} update */
function apply({ heading, rows, length, research: ledger }) {
  const root = document.documentElement;
  const atEnd = root.scrollHeight - window.scrollY - window.innerHeight < 80;
  for (const [id, text] of Object.entries(heading)) byId(id).textContent = visible(text);
  [document.title, cwd, research] = [visible(heading.title), heading.cwd, ledger];
  byId("research").hidden = !research;

  const displaced = [...list.splice(length), ...rows.flatMap((row) => list[row.index] ?? [])];
  const kept = new Set(rows.map((row) => row.key));
  for (const gone of displaced.filter((shown) => !kept.has(shown.row.key))) {
    gone.element.remove();
    byKey.delete(gone.row.key);
    Inspector.stack.find((inspector) => inspector.row.key === gone.row.key)?.dialog.close();
  }
  for (const row of rows) {
    const shown = byKey.get(row.key) ?? new Shown(row);
    const unchanged = shown.row !== row && JSON.stringify(shown.row) === JSON.stringify(row);
    shown.row = row;
    byKey.set(row.key, shown);
    list[row.index] = shown;
    place(shown);
    if (unchanged) continue;
    shown.draw();
    const inspector = Inspector.stack.find((it) => it.row.key === row.key);
    if (inspector) Object.assign(inspector, { row }).draw();
  }
  if (served && atEnd) window.scrollTo(0, root.scrollHeight);
}

/** @param {Element | null} inside */
function rowAround(inside) {
  return byKey.get(/** @type {HTMLElement | undefined} */ (inside?.closest(".row"))?.dataset.key ?? "");
}

/** @param {number} step */
function move(step) {
  const reachable = (/** @type {Shown} */ it) => it.row.shape !== "call" || it.element.closest(".activity.open");
  const inView = () => list.findIndex((it) => reachable(it) && it.element.getBoundingClientRect().bottom > 60);
  let index = rowAround(document.activeElement)?.row.index ?? inView() - step;
  do index += step;
  while (list[index] && !reachable(/** @type {Shown} */ (list[index])));
  list[index]?.own.querySelector("button")?.focus();
}

function toggleTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

/** @param {string} key */
function press(key) {
  const [shown, inspector] = [rowAround(document.activeElement), Inspector.stack.at(-1)];
  if (key === "t") toggleTheme();
  else if (inspector) return inspector.press(key);
  else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else if (key === "o") shown?.inspect();
  else if (key === "r") shown?.inspect()?.toggleRaw();
  else if (key === "y" && shown) void copy(copyText(shown.row));
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event.key)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  const link = /** @type {HTMLElement} */ (event.target).closest("a[data-file][href], .citation");
  if (!(link instanceof HTMLElement)) return;
  event.preventDefault();
  if (link.dataset.source) rowAround(link)?.inspect()?.showSource(link.dataset.source);
  else void previewFile(link.dataset.file ?? "", Inspector.stack.at(-1)?.directory() ?? cwd);
});

byId("theme").addEventListener("click", toggleTheme);
byId("research").addEventListener("click", () => research && new Inspector(research, cwd));

if (page.update) {
  apply(page.update);
} else {
  const updates = new EventSource(`updates${location.search}`);
  updates.addEventListener("message", ({ data }) => apply(JSON.parse(data)));
  updates.addEventListener("error", () => byId("state").replaceChildren("disconnected"));
  updates.addEventListener("failure", ({ data }) => {
    updates.close();
    byId("problems").textContent = visible(JSON.parse(data));
  });
}
