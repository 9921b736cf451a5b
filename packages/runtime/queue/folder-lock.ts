import { readFile, rm, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { lock } from "proper-lockfile";
import { SECOND } from "../clock.ts";
import { errorCode, ifMissing } from "../missing-file.ts";

/** Longer than a busy owner's event loop stalls, or a second server could take the folder from under it. */
const STALE_MS = 15 * SECOND;

/** Takes over at once from a process of this machine that has died, and from any other once its lock is stale. */
export async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const ownerFile = join(folder, "owner");
  const lockfilePath = join(folder, "lock");
  const [host, pid] = (await readFile(ownerFile, "utf8").catch(ifMissing))?.split(" ") ?? [];
  if (host === hostname() && hasDied(Number(pid))) await rm(lockfilePath, { recursive: true, force: true });

  const retries = { retries: STALE_MS / SECOND + 2, factor: 1, minTimeout: SECOND };
  const unlock = await lock(folder, { lockfilePath, stale: STALE_MS, update: SECOND, retries }).catch(
    (error: unknown) => {
      if (errorCode(error) !== "ELOCKED") throw error;
      throw new PermanentError(`Another riffle serve uses ${folder}. Stop it, or set RIFFLE_DATA_DIR.`);
    },
  );
  await writeFile(ownerFile, `${hostname()} ${process.pid}`);
  return unlock;
}

function hasDied(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
