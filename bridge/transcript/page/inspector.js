// The dialog that shows one row in full: its tabs, its raw text, and copying.

import { button, copy, copyText, drawBlocks, element, keepingFocus, served, toast, visible } from "./blocks.js";

/** @import { Row, Tab } from "./blocks.js" */

export class Inspector {
  /** The open ones, the topmost last. @type {Inspector[]} */
  static stack = [];

  /**
   * @param {Row} row
   * @param {string} base The directory that its file links start in.
   */
  constructor(row, base) {
    this.row = row;
    this.base = base;
    this.tab = row.firstTab ?? 0;
    this.raw = false;
    this.reader = element("div", "reader");
    this.reader.tabIndex = 0;
    this.reader.role = "tabpanel";
    this.bar = element("header", "");
    this.tablist = element("nav", "");
    this.tablist.role = "tablist";
    const panes = element("div", "panes", this.tablist, this.reader);
    this.dialog = element("dialog", row.shape === "divider" ? "side" : "", this.bar, panes);
    this.dialog.ariaLabel = visible(row.title);

    const opener = /** @type {HTMLElement} */ (document.activeElement);
    const openerRow = opener.closest(".row");
    this.dialog.addEventListener("close", () => {
      Inspector.stack = Inspector.stack.filter((other) => other !== this);
      this.dialog.remove();
      // A live row may have been redrawn meanwhile.
      (opener.isConnected ? opener : openerRow?.querySelector("button"))?.focus({ preventScroll: true });
    });
    this.dialog.addEventListener("click", ({ target }) => {
      if (target === this.dialog) this.dialog.close();
    });
    Inspector.stack.push(this);
    this.draw();
    document.body.append(this.dialog);
    this.dialog.showModal();
    this.reader.focus();
  }

  /** Where the selected tab's file links start: a task's are relative to its child session. */
  directory() {
    return this.row.tabs?.[this.tab]?.child?.cwd || this.base;
  }

  /** @param {number} tab */
  select(tab) {
    const count = this.row.tabs?.length ?? 1;
    this.tab = (tab + count) % count;
    this.raw = false;
    this.draw();
    this.reader.scrollTop = 0;
  }

  toggleRaw() {
    this.raw = !this.raw;
    this.draw();
  }

  /** @param {string} id */
  showSource(id) {
    const headings = [...this.reader.querySelectorAll(".heading")];
    const heading = headings.find((it) => it.textContent?.startsWith(`[${id}] `));
    heading?.classList.add("found");
    heading?.scrollIntoView();
  }

  /** @param {string} key */
  press(key) {
    if (key === "ArrowRight" || key === "l") this.select(this.tab + 1);
    else if (key === "ArrowLeft" || key === "h") this.select(this.tab - 1);
    else if (key === "r") this.toggleRaw();
    else if (key === "y") void copy((!this.raw && this.row.tabs?.[this.tab]?.result) || copyText(this.row));
    else if (key === "j" || key === "k") this.reader.scrollBy(0, key === "j" ? 60 : -60);
    else return false;
    return true;
  }

  /** @param {Tab | undefined} tab */
  actions(tab) {
    const raw = button("Raw", () => this.toggleRaw());
    raw.ariaPressed = String(this.raw);
    const actions = [raw, button(tab?.mark ? "Copy tool output" : "Copy", () => copy(copyText(this.row)))];
    const { result, child } = tab ?? {};
    if (result) actions.push(button("Copy result", () => copy(result)));
    if (child && served) {
      actions.push(button("Open child session", () => window.open(`?${new URLSearchParams({ child: child.path })}`)));
    }
    return element("div", "actions", ...actions, button("Close", () => this.dialog.close()));
  }

  draw() {
    const { title, detail = "", tabs = [], blocks } = this.row;
    const tab = tabs[this.tab];
    const tabButtons = tabs.map(({ mark, tone, title: label }, index) => {
      const made = button(label, () => this.select(index));
      if (mark) made.prepend(element("span", `mark ${tone}`, mark));
      made.dataset.focus = `tab ${index}`;
      return Object.assign(made, { role: "tab", ariaSelected: String(index === this.tab) });
    });
    keepingFocus(this.dialog, () => {
      this.bar.replaceChildren(element("h2", "", title, element("small", "muted", detail)), this.actions(tab));
      this.tablist.replaceChildren(...(tabs.length > 1 ? tabButtons : []));
      this.tablist.className = tab?.mark ? "tasks" : "";
      const shown = this.raw ? element("pre", "raw", copyText(this.row)) : drawBlocks(tab?.blocks ?? blocks);
      this.reader.replaceChildren(shown);
    });
  }
}

/**
 * @param {string} path
 * @param {string} base
 */
export async function previewFile(path, base) {
  try {
    const response = await fetch(`file?${new URLSearchParams({ path, base })}`);
    if (!response.ok) return toast(await response.text());
    /** @type {Row} */
    const row = await response.json();
    return new Inspector(row, row.title.replace(/[^/]*$/, ""));
  } catch {
    return toast("ht transcript serve has stopped.");
  }
}
