import { isUtf8 } from "node:buffer";
import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { PermanentError } from "@riffle/engine/errors";

/** Git ran and gave up. The message is its last word. */
export class GitRefusal extends PermanentError {}

export interface Git {
  cwd: string;
  /** The only `GIT_` variables that git sees: a calling hook's would point it at another repository. */
  env: Record<string, string>;
}

type Input = string | Uint8Array;

export function startGit(git: Git, args: readonly string[], input: Input = "") {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  const child = spawn("git", args, {
    cwd: git.cwd,
    env: { ...Object.fromEntries(inherited), LC_ALL: "C", ...git.env },
  });
  // Git may exit before it has read everything; its exit code tells why.
  child.stdin.on("error", () => {}).end(input);
  const complaint = text(child.stderr);
  const finished = new Promise<void>((resolve, reject) => {
    child.on("error", (cause) =>
      reject(new PermanentError("git could not be started: install it", { cause })),
    );
    child.on("close", async (code) => {
      if (code === 0) return resolve();
      const lines = (await complaint).trim().split("\n");
      const reason = lines.find((line) => line.startsWith("fatal: ")) ?? lines.at(-1) ?? "";
      reject(new GitRefusal(`git: ${reason.replace(/^fatal: /, "")}`));
    });
  });
  finished.catch(() => {});
  const output: Readable = child.stdout;
  return { output, finished, stop: () => child.kill() };
}

export async function runGit(
  git: Git,
  args: readonly string[],
  input?: Input,
  encoding: BufferEncoding = "utf8",
): Promise<string> {
  const { output, finished } = startGit(git, args, input);
  const [bytes] = await Promise.all([buffer(output), finished]);
  return bytes.toString(encoding);
}

/** For questions that git answers with "no" by failing. */
export async function tryGit(
  git: Git,
  args: readonly string[],
  encoding?: BufferEncoding,
): Promise<string | undefined> {
  try {
    return await runGit(git, args, "", encoding);
  } catch (error) {
    if (error instanceof GitRefusal) return undefined;
    throw error;
  }
}

export function splitFields(output: string, separator: "\0" | "\n"): string[] {
  return output.split(separator).filter(Boolean);
}

export function isObjectId(text: string): boolean {
  return /^[0-9a-f]{40}([0-9a-f]{24})?$/.test(text);
}

/** Git's NUL-separated output with one character a byte, so that a name can go back to git as it came. */
export async function rawFields(git: Git, args: readonly string[], input?: string): Promise<string[]> {
  return splitFields(await runGit(git, args, input, "latin1"), "\0");
}

export const bytesOf = (raw: string) => Buffer.from(raw, "latin1");

/** File names are bytes. Those that are not UTF-8 are written `%E9`, which keeps two such names apart. */
export function readable(raw: string): string {
  return raw.replace(/[\x80-\xff]+/g, (run) => {
    const bytes = bytesOf(run);
    return isUtf8(bytes) ? bytes.toString() : bytes.toString("hex").toUpperCase().replace(/../g, "%$&");
  });
}
