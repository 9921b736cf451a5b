import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { MemoryRepository } from "../../../test/support/memory-repository.ts";
import { splitLines } from "../text/lines.ts";
import { anchorOf } from "./anchor.ts";
import { loadChange } from "./load.ts";

const folder = mkdtempSync(join(tmpdir(), "riffle-hunks-"));
afterAll(() => rmSync(folder, { recursive: true }));

function gitPatch(before: string, after: string): string {
  writeFileSync(join(folder, "a"), before);
  writeFileSync(join(folder, "b"), after);

  const { stdout } = spawnSync("git", ["diff", "--no-index", "--no-color", "--no-ext-diff", "a", "b"], {
    cwd: folder,
    encoding: "utf8",
  });
  return stdout.slice(stdout.indexOf("\n@@") + 1);
}

async function load(before: string | Uint8Array, after: string | Uint8Array, patch?: string) {
  const repository = new MemoryRepository();
  const base = repository.commit({ f: before });
  const diff = repository.diff(base, repository.commit({ f: after }, base));
  const { files } = await loadChange({ ...diff, files: [{ ...diff.files[0], patch }] }, repository);
  return { file: files[0], reads: repository.calls.length };
}

const line = fc.constantFrom(
  "",
  "a",
  "b",
  "  c",
  "-- d",
  "++ e",
  "@@ -1 +1 @@",
  "\\ f",
  "é",
  "g\r",
  "diff --git a b",
);
const edits = fc.array(
  fc.record({ line, keep: fc.constantFrom("both", "both", "both", "both", "both", "old", "new") }),
  { maxLength: 60, size: "max" },
);
const versions = fc
  .tuple(edits, fc.constantFrom("\n", "z"), fc.constantFrom("\n", "z"))
  .map(([rows, ...endings]) =>
    ["new", "old"].map(
      (other, side) =>
        rows
          .filter(({ keep }) => keep !== other)
          .map((row) => row.line)
          .join("\n") + endings[side],
    ),
  )
  .filter(([before, after]) => before !== after);

test("with git's own patch, every line has both sides' true numbers and anchors stay inside one hunk", async () => {
  await fc.assert(
    fc.asyncProperty(versions, fc.nat(60), fc.nat(12), async ([before, after], start, length) => {
      const patch = gitPatch(before, after);
      const { file, reads } = await load(before, after, patch);
      expect(reads).toBe(1);
      expect(file.oldLines).toEqual(splitLines(before));
      for (const row of file.hunks.flatMap((hunk) => hunk.lines)) {
        if (row.kind !== "added") expect(splitLines(before)[row.oldLine - 1]).toBe(row.text);
        if (row.kind !== "removed") expect(splitLines(after)[row.newLine - 1]).toBe(row.text);
      }
      const ranges = [...patch.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)].map(([, from, count = 1]) => [
        Number(from),
        Number(from) + Number(count) - 1,
      ]);
      const anchor = anchorOf(file, { side: "new", line: start, endLine: start + length });
      expect(Boolean(anchor)).toBe(ranges.some(([from, to]) => from <= start + length && to >= start));
      if (anchor)
        expect(ranges.some(([from, to]) => from <= anchor.start.newLine && anchor.end.newLine <= to)).toBe(
          true,
        );
    }),
    { numRuns: 80 },
  );
});

test.each([
  ["left out", undefined],
  ["empty", ""],
  ["cut short", "@@ -1,3 +1,3 @@\n one\n-two"],
  ["of another commit", "@@ -1,1 +1,1 @@\n-zero\n+nought"],
])("a patch that is %s is rebuilt from the blobs", async (_, patch) => {
  const { file } = await load("one\ntwo\nthree\n", "one\n2\nthree\n", patch);
  expect(file).toMatchObject({ additions: 1, deletions: 1, oldLines: ["one", "two", "three"] });
});

test("a byte-order mark, CRLF and Latin-1 leave line numbers true", async () => {
  const saved = (word: string) =>
    Buffer.concat([Buffer.from("\uFEFFa\r\n"), Buffer.from(`caf\xe9\r\n${word}\r\n`, "latin1")]);
  const { file } = await load(saved("old"), saved("new"));
  expect(file.newLines[0]).toBe("a");
  expect(file.hunks[0].lines.at(-1)).toMatchObject({ kind: "added", text: "new", newLine: 3 });
});

test.each([
  [{ files: 150, characters: 1e6 }, 150],
  [{ files: 1000, characters: 100 }, 25],
])("past %j the files are named and not read", async (limits, loaded) => {
  const repository = new MemoryRepository();
  const base = repository.commit({});
  const added = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`f${n}.js`, "abc\n"]));
  const { files } = await loadChange(
    repository.diff(base, repository.commit(added, base)),
    repository,
    limits,
  );
  expect(files.map(({ kind }) => kind)).toEqual([
    ...Array(loaded).fill("text"),
    ...Array(500 - loaded).fill("unread"),
  ]);
  expect(repository.calls).toHaveLength(Math.ceil(loaded / 32));
});
