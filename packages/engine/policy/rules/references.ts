import { posix } from "node:path";
import { globMatcher } from "../../text/glob.ts";
import { folderOf, joinPath } from "../../text/paths.ts";
import type { PolicyFiles } from "../files.ts";

/** Another file that a rule brings in. It is the first of `paths` that exists. */
export interface Reference {
  written: string;
  paths: string[];
  /** It holds for this folder only. */
  folder?: string;
}

const CODE = /^ {0,3}(```|~~~).*?(?:^ {0,3}\1|$(?!.))|`[^`\n]*`/gms;
const IMPORT = /(?<=^|[\s(*])@((?:\\ |[^\s`*,;()<>"'])+)/g;
const LINK = /\]\((?:mdc:)?([^\s():#]+\.mdc?)(?:#[^\s()]*)?\)/g;

/** As from the file's own folder, or else from `folder`, where Cursor starts. None leaves the repository. */
function reference(written: string, path: string, folder: string): Reference {
  const starts = written.startsWith("/") ? [] : [folderOf(path), folder];
  const paths = starts.map((start) => joinPath(start, written));
  return { written, paths: [...new Set(paths)].filter((one) => one && !/^\.\.(?:\/|$)/.test(one)) };
}

/** The `@path` imports of a Markdown text, and if asked its links. A mention such as `@ada` names no file. */
export function referencesIn(
  { text, path, folder }: { text: string; path: string; folder: string },
  followsLinks = false,
): Reference[] {
  const prose = text.replace(CODE, "");
  const imports = [...prose.matchAll(IMPORT)].map(([, name = ""]) =>
    name.replace(/#.*|[.:!?]+$/, "").replaceAll("\\ ", " "),
  );
  const links = followsLinks ? [...prose.matchAll(LINK)].map(([, name = ""]) => name) : [];
  return [
    ...[...new Set(imports)].map((name) => reference(name, path, folder)),
    // A link that starts with a slash starts at the top of the repository.
    ...[...new Set(links)].map((name) =>
      name.startsWith("/") ? reference(name.slice(1), "", "") : reference(name, path, folder),
    ),
  ].filter(({ written }) => written !== "" && !written.startsWith("~"));
}

/** What a path or a glob in another reviewer's settings names. `folders` are those above the changed files. */
export async function referencesTo(
  pattern: string,
  folder: string,
  files: PolicyFiles,
  folders: readonly string[],
): Promise<Reference[]> {
  const name = posix.normalize(pattern).replace(/^\//, "");
  if (!/[*?{]/.test(name)) return [reference(name, joinPath(folder, "-"), folder)];
  const anywhere = /^\*\*\/([^*?{]+)$/.exec(name)?.[1];
  if (anywhere) {
    return ["", ...folders].map((one) => ({ written: "", paths: [joinPath(one, anywhere)], folder: one }));
  }
  const glob = joinPath(folder, name);
  if (glob.startsWith("..")) return [];
  const start = folderOf(glob.slice(0, glob.search(/[*?{]/)));
  const matches = globMatcher([`/${glob}`]);
  return (await files.list(start, start ? "all" : "children"))
    .filter(({ path, kind }) => kind !== "folder" && matches(path))
    .map(({ path }) => ({ written: path, paths: [path] }))
    .sort((a, b) => (a.written < b.written ? -1 : 1));
}
