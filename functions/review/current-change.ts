import { PermanentError } from "@riffle/engine/errors";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import { type Clock, SECOND } from "@riffle/runtime/clock";

const PAUSES_MS = [1, 2, 4, 8, 15].map((seconds) => seconds * SECOND);
const LONGEST_LAG_MS = 30 * SECOND;

/**
 * A forge can show a change's previous head for a while after it announced a new one. That looks just like a
 * later push, which needs no wait. The source branch tells the two apart; for a fork, only time does.
 */
export async function readCurrentChange(
  forge: ForgeReader,
  hint: { number: number; head: string | undefined; sentAt: number },
  clock: Clock,
): Promise<ForgeChange> {
  let change = await forge.readChange(hint.number);
  if (hint.head === undefined || change.head === hint.head || change.state === "closed") return change;
  const tip = await sourceTip(forge, change);
  for (const pause of PAUSES_MS) {
    if (change.head === hint.head || change.head === tip) break;
    if (tip === undefined && clock.now() - hint.sentAt > LONGEST_LAG_MS) break;
    await clock.sleep(pause);
    change = await forge.readChange(hint.number);
  }
  return change;
}

async function sourceTip(forge: ForgeReader, change: ForgeChange): Promise<string | undefined> {
  if (change.fromFork) return undefined;
  try {
    return (await forge.readBranch(change.sourceBranch)).commit;
  } catch (error) {
    if (error instanceof PermanentError) return undefined;
    throw error;
  }
}
