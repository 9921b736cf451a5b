/** Python's fnmatch, whose `*` also crosses folders, as one of our globs. */
export function fromFnmatch(pattern: string): string {
  const [, anywhere, rest = ""] = /^(\*\*\/)?(.*)$/.exec(pattern) ?? [];
  const glob = rest
    .replace(/[{}()]/g, "\\$&")
    .replace(/\*+/g, (_, at: number, text: string) =>
      at === 0 || text[at - 1] === "/" ? "**/*" : "{*,*/**/*}",
    );
  if (anywhere) return glob.startsWith("**/") ? glob : anywhere + glob;
  return glob.startsWith("**/") ? glob : `/${glob}`;
}

/** Only a regular expression made of text, `.`, `.*` and anchors is a glob. One left open at an end matches more. */
export function fromRegex(regex: string, isAnchored = false): string | undefined {
  const [, start, body, end] = /^(\^?)((?:\.\*|\\[./-]|[\w./@ -])+)(\$?)$/.exec(regex) ?? [];
  if (!body) return undefined;
  const pattern = body.replace(/\.\*|\\?./g, (token) => ({ ".*": "*", ".": "?" })[token] ?? token.slice(-1));
  return fromFnmatch(`${start || isAnchored ? "" : "*"}${pattern}${end ? "" : "*"}`.replace(/\*+/g, "*"));
}

/** For tools in whose globs `*.ts` means the top folder only. */
export const fromTop = (glob: string) => (glob.includes("/") ? glob : `/${glob}`);

/** A line of a `.gitignore` that lies in `folder`, as seen from the top. */
export function fromFolder(folder: string, line: string): string {
  if (!folder) return line;
  const [, not, glob = ""] = /^(!?)(.*)$/.exec(line) ?? [];
  const start = folder.replace(/[[\]{}()!]/g, "\\$&");
  return `${not}${start}/${/\/./.test(glob) ? glob.replace(/^\//, "") : `**/${glob}`}`;
}
