import { stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { type Git, GitRefusal, runGit, tryGit } from "./process.ts";

export class NotARepository extends PermanentError {}

/** Where a repository keeps its parts. */
export interface Location {
  /** Sees the user's refs and configuration. Only for commands that read no file contents. */
  git: Git;
  /** The top of the work tree, which a bare repository lacks. */
  root: string | undefined;
  gitDir: string;
  /** Shared by linked work trees. */
  commonDir: string;
  objectFormat: string;
  shallow: boolean;
}

const CONFIG_SOURCES = /^GIT_(CONFIG_|CEILING_DIRECTORIES$)/;

export async function locate(path: string): Promise<Location> {
  const entry = await stat(path).catch(() => undefined);
  if (!entry) throw new PermanentError(`${path} does not exist`);
  const cwd = resolve(entry.isDirectory() ? path : dirname(path));
  const env: Git["env"] = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && CONFIG_SOURCES.test(name)) env[name] = value;
  }
  const git = { cwd, env };
  const questions = ["--absolute-git-dir", "--git-common-dir", "--show-object-format"];
  const [answers, root] = await Promise.all([
    runGit(git, ["rev-parse", "--path-format=absolute", ...questions, "--is-shallow-repository"]),
    tryGit(git, ["rev-parse", "--show-toplevel"]),
  ]).catch((error: unknown) => {
    const outside = error instanceof GitRefusal && error.message.includes("not a git repository");
    throw outside ? new NotARepository(`${cwd} is not in a git repository`) : error;
  });
  const [gitDir = "", commonDir = "", objectFormat = "", shallow] = answers.split("\n");
  return { git, root: root?.slice(0, -1), gitDir, commonDir, objectFormat, shallow: shallow === "true" };
}

/** The commit that a name given by a user stands for. */
export async function resolveCommit({ git, shallow }: Location, ref: string): Promise<string> {
  const id = await tryGit(git, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  if (id && !id.startsWith("^")) return id.trim();
  const hint = shallow ? ": this clone is shallow, so fetch it first" : "";
  throw new PermanentError(`no branch, tag or commit is named ${JSON.stringify(ref)}${hint}`);
}
