import { posix } from "node:path";
import * as z from "zod";
import { MAX_FILE_BYTES, type Repository } from "../ports/repository.ts";
import { createRedactor } from "../redaction/redactor.ts";
import { decodeText, isBinary } from "../text/lines.ts";
import { folderOf } from "../text/paths.ts";

export const SourceFile = z.object({
  path: z.string(),
  /** Where a symbolic link led. */
  target: z.string().optional(),
  text: z.string(),
  truncated: z.boolean().optional(),
  /** Why there is no text. */
  fault: z.string().optional(),
});
export type SourceFile = z.infer<typeof SourceFile>;

export const Entry = z.object({ path: z.string(), kind: z.enum(["file", "folder", "symlink", "submodule"]) });
export type Entry = z.infer<typeof Entry>;

export type PolicyReader = Pick<Repository, "list" | "read">;

export const MAX_PROSE_LENGTH = 64_000;
const MAX_LINK_HOPS = 3;

export function unreadable(path: string, fault: string): SourceFile {
  return { path, text: "", fault };
}

function fromBytes(path: string, target: string, bytes: Uint8Array): SourceFile {
  if (isBinary(bytes)) return unreadable(path, "it is not UTF-8 text: save it as UTF-8");
  const text = decodeText(bytes).replace(/\r\n?/g, "\n");
  const truncated = !/\.(?:ya?ml|json|toml)$/.test(path) && text.length > MAX_PROSE_LENGTH;
  return { path, target, text: truncated ? text.slice(0, MAX_PROSE_LENGTH) : text, truncated };
}

function linkFault(link: string, target: string): string | undefined {
  if (posix.isAbsolute(link) || /^\.\.(?:\/|$)/.test(target))
    return "it is a link that leads out of the repository";
  return createRedactor().isDenied(target) ? "it is a link to a denied file" : undefined;
}

/**
 * Reads the paths in one batch, following links that stay inside the repository. `listed` holds the entries known
 * to exist; any other path is a guess, and is left out if it is absent.
 */
export async function readSourceFiles(
  paths: readonly string[],
  listed: ReadonlyMap<string, Entry>,
  commit: {
    read(paths: string[]): Promise<Map<string, Uint8Array>>;
    siblings(folder: string): Promise<Entry[]>;
  },
): Promise<SourceFile[]> {
  const isLink = async (path: string, text: string) => {
    if (listed.has(path)) return listed.get(path)?.kind === "symlink";
    // A link reads as its target's name, so only such a text is worth a request.
    if (!/^[^\n]{1,1000}$/.test(text) || !/[./]\S/.test(text)) return false;
    const siblings = await commit.siblings(folderOf(path));
    return siblings.some((entry) => entry.path === path && entry.kind === "symlink");
  };
  const files: SourceFile[] = [];
  let pending = paths.map((path) => ({ path, target: path }));
  for (let hop = 0; pending.length > 0; hop++) {
    const contents = await commit.read([...new Set(pending.map(({ target }) => target))]);
    const batch = pending;
    pending = [];
    for (const { path, target } of batch) {
      const bytes = contents.get(target);
      if (!bytes) {
        if (hop > 0) files.push(unreadable(path, "it is a link to no file"));
        else if (listed.has(path) && listed.get(path)?.kind !== "folder")
          files.push(unreadable(path, `it is no file of up to ${MAX_FILE_BYTES} bytes`));
        continue;
      }
      const file = fromBytes(path, target, bytes);
      if (!(await isLink(target, file.text))) {
        files.push(file);
        continue;
      }
      const next = posix.join(posix.dirname(target), file.text);
      const fault = hop === MAX_LINK_HOPS ? "it is a chain of links" : linkFault(file.text, next);
      if (fault) files.push(unreadable(path, fault));
      else pending.push({ path, target: next });
    }
  }
  return files;
}
