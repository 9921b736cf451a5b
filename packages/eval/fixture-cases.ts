import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { decodeText } from "@riffle/engine/text/lines";
import { runGit } from "@riffle/platforms/git/process";
import { gitRepository } from "@riffle/platforms/git/repository";
import { parse } from "yaml";
import * as z from "zod";
import { type Case, Defect } from "./case.ts";
import { parseAt } from "./parse-at.ts";

const CaseFile = z.strictObject({
  title: z.string(),
  kind: z.enum(["bug", "clean", "style"]),
  /** A folder of files that both sides hold, which several cases can share. */
  project: z.string().optional(),
  description: z.string().optional(),
  issues: z.array(z.string()).default([]),
  /** Other repositories: each name with a folder of its files. */
  related: z.record(z.string(), z.string()).default({}),
  defects: z.array(Defect).default([]),
});

async function filesBelow(folder: string): Promise<string[]> {
  const entries = existsSync(folder) ? await readdir(folder, { recursive: true, withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .sort();
}

/** One commit in git-fast-import's format, holding the folders' files, the later over the earlier. */
async function commitOf(branch: string, folders: readonly string[], parent?: string): Promise<Uint8Array[]> {
  const from = parent ? `from refs/heads/${parent}\n` : "";
  const parts = [
    Buffer.from(`commit refs/heads/${branch}\ncommitter Riffle <> 0 +0000\ndata 0\n${from}deleteall\n`),
  ];
  for (const folder of folders) {
    for (const path of await filesBelow(folder)) {
      const bytes = await readFile(join(folder, path));
      parts.push(
        Buffer.from(`M 100644 inline ${JSON.stringify(path)}\ndata ${bytes.length}\n`),
        bytes,
        Buffer.from("\n"),
      );
    }
  }
  return parts;
}

async function readFixture(file: string, root: string): Promise<Case> {
  const folder = dirname(file);
  const text = decodeText(await readFile(file));
  const { project, issues, related, ...fixture } = parseAt(file, () => CaseFile.parse(parse(text)));
  const absent = [project ?? [], Object.values(related)]
    .flat()
    .find((name) => !existsSync(resolve(folder, name)));
  const fault =
    (absent && `the folder ${absent} does not exist`) ||
    (!["before", "after"].some((name) => existsSync(join(folder, name))) &&
      "it has no change: put the files in before/ and after/ beside it") ||
    (fixture.kind === "bug" && fixture.defects.length === 0 && "a bug case must list its defects");
  if (fault) throw new PermanentError(`${file}: ${fault}`);
  const side = (name: string) => [...(project ? [resolve(folder, project)] : []), join(folder, name)];
  return {
    ...fixture,
    fixes: [],
    id: relative(root, folder).replaceAll(sep, "/") || basename(resolve(folder)),
    async open(scratch) {
      const git = { cwd: scratch, env: {} };
      await runGit(git, ["init", "--quiet", "--bare"]);
      const commits = [
        await commitOf("before", side("before")),
        await commitOf("after", side("after"), "before"),
        ...(await Promise.all(
          Object.entries(related).map(([name, files], index) =>
            commitOf(`related-${index}`, [resolve(folder, files), join(folder, "related", name)]),
          ),
        )),
      ];
      await runGit(git, ["fast-import", "--quiet"], Buffer.concat(commits.flat()));
      return { folder: scratch, base: "before", head: "after" };
    },
    surroundingsIn: (scratch, cache) => ({
      attachments: issues.map((text, index) => ({ kind: "issue", name: `#${index + 1}`, text })),
      repositories: Object.keys(related).map((name, index) => ({
        name,
        async open() {
          const commit = await runGit({ cwd: scratch, env: {} }, ["rev-parse", `related-${index}`]);
          return { repository: gitRepository(scratch), cache, commit: commit.trim(), ...createRedactor() };
        },
      })),
    }),
  };
}

/** Every folder below `root` that holds a `case.yaml`. */
export async function readFixtureCases(root: string): Promise<Case[]> {
  const files = (await filesBelow(root)).filter((path) => basename(path) === "case.yaml");
  return Promise.all(files.map((path) => readFixture(join(root, path), root)));
}
