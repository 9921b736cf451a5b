import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import type { Location } from "./location.ts";
import type { Git } from "./process.ts";

let scratch: string | undefined;
/** By object format. Nothing but objects is ever written to these, so all repositories can share them. */
const sharedDirs = new Map<string, string>();

/** An empty git folder that goes away with the process. */
export function blankGitDir(objectFormat: string): string {
  if (!scratch) {
    const folder = mkdtempSync(join(tmpdir(), "riffle-git-"));
    process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
    scratch = folder;
  }
  const gitDir = mkdtempSync(join(scratch, "git-"));
  mkdirSync(join(gitDir, "refs"));
  writeFileSync(join(gitDir, "HEAD"), "ref: refs/heads/none\n");
  const config = [
    `[core]\nrepositoryFormatVersion = 1\nattributesFile = ${JSON.stringify(devNull)}`,
    `[extensions]\nobjectFormat = ${objectFormat}\n`,
  ];
  writeFileSync(join(gitDir, "config"), config.join("\n"));
  return gitDir;
}

/**
 * Git on a repository's objects and nothing else of it. With none of the user's configuration there is no
 * hook, filter, diff driver or remote to run. New objects go to `snapshots`.
 */
export function sealedGit(location: Location | undefined, snapshots?: string): Git {
  const format = location?.objectFormat ?? "sha1";
  const gitDir = sharedDirs.get(format) ?? blankGitDir(format);
  sharedDirs.set(format, gitDir);
  const objects = snapshots ?? join(gitDir, "objects");
  mkdirSync(objects, { recursive: true, mode: 0o700 });
  return {
    cwd: gitDir,
    env: {
      GIT_DIR: gitDir,
      GIT_OBJECT_DIRECTORY: objects,
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      ...(location && {
        // Quoted, since a colon would otherwise start a second folder.
        GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(location.commonDir, "objects")),
        GIT_SHALLOW_FILE: join(location.commonDir, "shallow"),
      }),
    },
  };
}
