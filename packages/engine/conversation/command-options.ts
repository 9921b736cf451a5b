import { Scope } from "../policy/memory.ts";
import { EXPIRY_FORMS, parseExpiry } from "../policy/memory-entries.ts";

export interface Reach {
  scope?: Scope | undefined;
  expiresAt?: string | undefined;
  files?: string[] | undefined;
}

/** Code spans are matched first, so that nothing in them counts. Phones turn `--` into a dash. */
const OPTION =
  /`[^`]*`|(?<=^|\s)(?:(?:--|[–—])([a-z]+)(?:[=:]|\s+|$)|(scope|expires|files)[=:](?=\S))(\S*)/gi;

/** Takes `--scope global`, also spelled `scope=global` or `scope:global`, and its like out of a line. */
export function takeOptions(line: string, now: Date): (Reach & { rest: string }) | { hint: string } {
  const reach: Reach = {};
  let hint: string | undefined;
  const rest = line.replace(OPTION, (text, dashed?: string, glued?: string, written?: string) => {
    const name = (dashed ?? glued ?? "").toLowerCase();
    const value = (written ?? "").replace(/[.,;:]$/, "");
    if (name === "scope") {
      reach.scope = Scope.safeParse(value.toLowerCase()).data;
      if (!reach.scope) hint = "`--scope` takes `file`, `subsystem` or `global`.";
    } else if (/^expir(e|es|y)$/.test(name)) {
      reach.expiresAt = parseExpiry(value, now);
      if (!reach.expiresAt) hint = `\`--expires\` takes ${EXPIRY_FORMS}.`;
    } else if (/^files?$/.test(name)) {
      const list = (written ?? "").replace(/[`"']/g, "");
      reach.files = list.split(",").map((path) => path.replace(/^\.?\//, ""));
      if (reach.files.includes("")) hint = "`--files` takes paths or globs, with commas and no spaces.";
    } else return text;
    return "";
  });
  return hint ? { hint } : { ...reach, rest: rest.replace(/ {2,}/g, " ").trim() };
}
