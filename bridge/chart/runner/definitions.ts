// Agent definitions. Their front matter is YAML, as in pi; the engine's own reader takes a list of tools for none.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import * as runtime from "@surprisal/hyperchart/runtime";
import { describe } from "./lines.ts";

const require = createRequire(import.meta.url);

export const frontMatter: typeof runtime.parseSimpleFrontmatter = (saved) => {
  if (saved.includes("\0")) throw new Error("it is not UTF-8 text");
  const text = saved.replaceAll(/\r\n?/g, "\n").trimStart();
  if (!/^---[ \t]*\n/.test(text)) return { frontmatter: {}, body: text };
  const parts = /^---[ \t]*(\n[^]*?)??\n---[ \t]*(?:\n|$)/.exec(text);
  if (!parts) throw new Error("its front matter has no closing ---");
  // Most operations read no definition, and need not load the parser.
  const frontmatter: unknown = (require("yaml") as typeof import("yaml")).parse(parts[1] ?? "") ?? {};
  if (typeof frontmatter !== "object" || Array.isArray(frontmatter)) throw new Error("its front matter has no keys");
  return { frontmatter: frontmatter as Record<string, unknown>, body: text.slice(parts[0].length) };
};

/** The engine passes over a file that it cannot read, and would take another of the same name. */
export function definitionOf(name: string, folders: string[]): runtime.AgentDefinition {
  const file = folders.map((folder) => join(folder, `${name}.md`)).find((path) => existsSync(path));
  try {
    if (file) frontMatter(readFileSync(file, "utf8"));
  } catch (error) {
    throw new Error(`${file} cannot be read: ${describe(error).trim()}`, { cause: error });
  }
  return runtime.loadAgentDefinition(name, folders, frontMatter);
}
