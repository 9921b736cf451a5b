// Prints retrieval cases for a clone's newest commits, with a language server as the oracle:
//   tsx test/bench/cases/make.ts --repos DIR --repo gofr-dev/gofr --extensions go --server gopls
//   tsx test/bench/cases/make.ts --repos DIR --repo browser-use/browser-use --extensions py \
//     --server "pyright-langserver --stdio"
// clangd needs a command that first writes a compile_commands.json into the folder it starts in.
// A commit needs the definitions that its added lines call and the call sites of its changed functions, in
// non-test files that it did not touch. No code of Riffle's retrieval takes part.
import "../../offline.ts";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import type { ChangedFile } from "@riffle/engine/change/change";
import { fileType } from "@riffle/engine/change/file-type";
import { linesOf } from "@riffle/engine/change/hunks";
import { loadChange } from "@riffle/engine/change/load";
import { diffCommits } from "@riffle/platforms/git/diff";
import { gitRepository } from "@riffle/platforms/git/repository";
import { startLanguageServer } from "./language-server.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: { repos: text, repo: text, extensions: text, server: text, count: text },
});
const { repos, repo, extensions, server: command, count = "25" } = values;
if (!repos || !repo || !extensions || !command)
  throw new Error("give --repos, --repo, --extensions and --server");

const clone = join(repos, repo);
const isCode = (path: string) =>
  fileType(path) === "source" && extensions.split(",").includes(path.split(".").at(-1)!);
/** What a server needs on disk. Tests hold nothing that is scored, and would double its work. */
const isRead = (path: string) =>
  fileType(path) !== "test" &&
  /\.(?:[cm]?[jt]sx?|pyi?|go|mod|toml|rs|[ch])$|(?:package|config.*)\.json$/.test(path);
const git = (...args: string[]) => execFileSync("git", ["-C", clone, ...args], { maxBuffer: 2 ** 30 });

/** Method, constructor and function, as the protocol numbers them; and constant, which holds an arrow function. */
const CALLABLE = [6, 9, 12, 14];
const CALLED = /^(?:<[^()]*>|\?\.)?\(/;
type Server = Awaited<ReturnType<typeof startLanguageServer>>;

async function* calledDefinitions(server: Server, file: ChangedFile) {
  for (const { text, newLine } of linesOf(file.hunks, "added")) {
    for (const { 0: name, index } of text.matchAll(/\w+(?=\()/g)) {
      for (const { path, start } of await server.definitions(file.path, {
        line: newLine - 1,
        character: index,
      })) {
        const symbols = isCode(path) ? await server.symbols(path) : [];
        const symbol = symbols.find(({ selectionRange }) => selectionRange.start.line === start.line);
        const end_line = (symbol?.range.end ?? start).line + 1;
        yield { kind: "definition", name, path, start_line: start.line + 1, end_line };
      }
    }
  }
}

async function* callSites(server: Server, file: ChangedFile) {
  const changed = file.hunks.flatMap(({ lines }) =>
    lines.filter(({ kind, text }) => kind !== "context" && text.trim()),
  );
  for (const symbol of await server.symbols(file.path)) {
    const { start, end } = symbol.range;
    const holds = ({ kind, newLine }) =>
      start.line + (kind === "removed" ? 1 : 0) < newLine && newLine <= end.line + 1;
    if (!CALLABLE.includes(symbol.kind) || !changed.some(holds)) continue;
    const called = symbol.name === "__init__" ? symbol.parent! : symbol;
    for (const use of await server.references(file.path, called.selectionRange.start)) {
      const line = server.linesOf(use.path)[use.end.line]!;
      const [before, after] = [line.slice(0, use.start.character), line.slice(use.end.character)];
      const declares =
        /\b(?:def|class|async|function|public|protected|private|override|abstract|static|get|set) $/.test(
          before,
        ) ||
        (symbol.kind === 6 && before.trim() === "");
      if (declares || !(CALLED.test(after) || /(?:^|\s)<$/.test(before))) continue;
      const name = line.slice(use.start.character, use.end.character);
      yield { kind: "call", name, path: use.path, start_line: use.end.line + 1, end_line: use.end.line + 1 };
    }
  }
}

const root = mkdtempSync(join(tmpdir(), "riffle-case-"));
let current: { commit: string; server: Server } | undefined;

async function serverAt(commit: string): Promise<Server> {
  const fields =
    current && git("diff", "--name-status", "--no-renames", "-z", current.commit, commit).toString();
  const written = [...(fields ?? "").matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, path]) => ({
    status,
    path,
  }));
  const paths = git("ls-tree", "-r", "--name-only", "-z", commit).toString().split("\0").filter(isRead);
  const fresh = paths.filter((path) => !current || written.some((file) => file.path === path));
  for (const { path, status } of written) if (status === "D") rmSync(join(root, path), { force: true });
  for (const [path, bytes] of await gitRepository(clone).read(commit, fresh)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), bytes);
  }
  await current?.server.refresh(written.filter(({ path }) => isRead(path)));
  current = { commit, server: current?.server ?? (await startLanguageServer(command!, root)) };
  return current.server;
}

async function neededBy(head: string, files: ChangedFile[]) {
  const server = await serverAt(head);
  const needed = new Map<string, object>();
  for (const file of files.filter(({ path, status }) => isCode(path) && status !== "removed")) {
    for (const items of [calledDefinitions(server, file), callSites(server, file)]) {
      for await (const item of items) {
        const isOutside = isCode(item.path) && !files.some(({ path }) => path === item.path);
        if (isOutside) needed.set(`${item.path}:${item.start_line}`, item);
      }
    }
  }
  return [...needed.values()];
}

let made = 0;
for (const line of git("log", "--no-merges", "-1000", "--format=%H %P").toString().trim().split("\n")) {
  const [head_sha, base_sha] = line.split(" ") as [string, string];
  const { files } = await loadChange(await diffCommits(clone, base_sha, head_sha), gitRepository(clone));
  const code = files.filter(({ path }) => isCode(path));
  const size = code.reduce((sum, { additions, deletions }) => sum + additions + deletions, 0);
  if (size < 5 || size > 400 || files.length > 15) continue;
  const needed = await neededBy(head_sha, files);
  if (needed.length === 0) continue;
  console.log(JSON.stringify({ repo, base_sha, head_sha, needed }));
  if (++made === Number(count)) break;
}
await current?.server.stop();
rmSync(root, { recursive: true });
