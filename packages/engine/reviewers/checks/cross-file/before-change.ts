import type { Snapshot } from "../../../context/index/snapshot.ts";
import type { CheckInput } from "../check.ts";

/** The head's snapshot with the change undone, to ask what an import resolved to before. */
export function beforeChange({ files, snapshot }: CheckInput): Snapshot {
  const existing = files.filter(({ status }) => status !== "added");
  const oldTexts = new Map(existing.map((file) => [file.oldPath, file.oldLines.join("\n")]));
  const changed = new Set(files.flatMap(({ path, oldPath }) => [path, oldPath]));
  const unchanged = (paths: readonly string[]) => paths.filter((path) => !changed.has(path));
  const filesWith = (identifier: string) => [
    ...unchanged(snapshot.filesWith(identifier)),
    ...[...oldTexts].filter(([, text]) => text.includes(identifier)).map(([path]) => path),
  ];
  let paths: string[] | undefined;
  return {
    ...snapshot,
    get paths() {
      paths ??= [...unchanged(snapshot.paths), ...oldTexts.keys()].sort();
      return paths;
    },
    has: (path) => (changed.has(path) ? oldTexts.has(path) : snapshot.has(path)),
    filesWith,
    countWith: (identifier) => filesWith(identifier).length,
    async read(wanted) {
      const old = [...oldTexts].filter(([path]) => wanted.includes(path));
      return new Map([...(await snapshot.read(unchanged(wanted))), ...old]);
    },
  };
}
