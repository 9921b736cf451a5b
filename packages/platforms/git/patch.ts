import type { ChangeDiff } from "@riffle/engine/change/change";
import { decodeText } from "@riffle/engine/text/lines";
import type { Checkout } from "./checkout.ts";
import { AUTHOR } from "./commits.ts";
import { parseFiles } from "./patch-files.ts";
import { sidesOf } from "./patch-sides.ts";
import { runGit } from "./process.ts";

const PARTIAL = "This change came as a patch. Lines outside its hunks are unknown and shown blank in:";

/** A patch as two commits on top of the work tree. `name` says where the text came from. */
export async function diffPatch(
  checkout: Pick<Checkout, "git" | "repository" | "workTree">,
  text: string,
  name: string,
): Promise<ChangeDiff> {
  const files = parseFiles(text, name);
  const texts = files.filter(({ kind }) => !kind);
  const start = await checkout.workTree();
  const found = await checkout.repository.read(
    start,
    texts.flatMap(({ path, oldPath }) => [path, oldPath]),
  );
  const known = new Map(
    [...found].map(([path, bytes]) => [path, decodeText(bytes).replaceAll("\r\n", "\n")]),
  );
  const sided = texts.map((file) => ({ ...file, ...sidesOf(file, known) }));

  const cleared = sided.flatMap(({ path, oldPath }) => [`D ${quote(path)}\n`, `D ${quote(oldPath)}\n`]);
  const before = sided.filter(({ status }) => status !== "added").map((f) => put(f.oldPath, f.before));
  const after = sided.filter(({ status }) => status !== "removed").map((f) => put(f.path, f.after));
  const commands = [commit(1, start), cleared, before, commit(2, ":1"), cleared, after];
  const script = `${commands.flat().join("")}\nget-mark :1\nget-mark :2\nreset refs/patch\n`;
  const [base = "", head = ""] = (await runGit(checkout.git, ["fast-import", "--quiet"], script)).split("\n");

  const partial = sided.filter((file) => file.partial).map(({ path }) => path);
  return {
    base,
    head,
    title: "",
    description: partial.length > 0 ? `${PARTIAL} ${partial.join(", ")}` : "",
    commitMessages: [],
    files: files.map(({ steps: _, ...file }) => file),
  };
}

function commit(mark: number, parent: string): string {
  return `commit refs/patch\nmark :${mark}\ncommitter ${AUTHOR}\ndata 0\nfrom ${parent}\n`;
}

function put(path: string, text: string): string {
  return `M 100644 inline ${quote(path)}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
}

function quote(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
