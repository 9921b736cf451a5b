import { randomUUID } from "node:crypto";
import type { Allowance, Reservation } from "@riffle/engine/ports/allowance";
import * as z from "zod";
import { type Clock, DAY } from "../clock.ts";
import { VISIBILITY_MS } from "../queue/queue.ts";
import type { BudgetSettings } from "../settings/table.ts";
import { prefixOf, type RepositoryId } from "../store/keys.ts";
import type { Store } from "../store/store.ts";
import { type RecordSlot, updateRecord } from "./record.ts";

const DayRecord = z.object({
  version: z.literal(1),
  spent: z.number(),
  /** No job outlives `until`, so a hold that does was left by a crash. */
  holds: z.array(z.object({ id: z.string(), tokens: z.number(), until: z.number() })),
});
type DayRecord = z.infer<typeof DayRecord>;

/** Days are UTC. Without a repository, the deployment's day. */
export function budgetSlot(now: number, repository?: RepositoryId): RecordSlot<DayRecord> {
  return {
    key: `${prefixOf("budgets", repository)}${new Date(now).toISOString().slice(0, 10)}.json`,
    schema: DayRecord,
    initial: { version: 1, spent: 0, holds: [] },
  };
}

export function dailyAllowance(
  store: Store,
  repository: RepositoryId,
  settings: BudgetSettings,
  clock: Clock,
): Allowance {
  return {
    async reserve(tokens) {
      const now = clock.now();
      const take = (scope: RepositoryId | undefined, limit: number) =>
        hold(store, budgetSlot(now, scope), { tokens, limit, now });
      const own = await take(repository, settings.RIFFLE_REPOSITORY_DAILY_TOKENS);
      if (!own) return refusal("repository", "RIFFLE_REPOSITORY_DAILY_TOKENS", now);
      const shared = await take(undefined, settings.RIFFLE_DAILY_TOKENS).catch(async (error: unknown) => {
        await own.settle(0);
        throw error;
      });
      if (!shared) {
        await own.settle(0);
        return refusal("deployment", "RIFFLE_DAILY_TOKENS", now);
      }
      return {
        async settle(spent) {
          await Promise.all([own.settle(spent), shared.settle(spent)]);
        },
      };
    },
  };
}

function refusal(scope: string, setting: keyof BudgetSettings, now: number) {
  return {
    refused: `The ${scope}'s token budget for today (${setting}) is spent. It renews at 00:00 UTC.`,
    retryAfterMs: DAY - (now % DAY),
  };
}

async function hold(
  store: Store,
  slot: RecordSlot<DayRecord>,
  { tokens, limit, now }: { tokens: number; limit: number; now: number },
): Promise<Reservation | undefined> {
  const id = randomUUID();
  const day = await updateRecord(store, slot, (current) => {
    const holds = current.holds.filter(({ until }) => until > now);
    const taken = holds.reduce((sum, other) => sum + other.tokens, current.spent);
    if (taken + tokens > limit) return current;
    return { ...current, holds: [...holds, { id, tokens, until: now + VISIBILITY_MS }] };
  });
  if (!day.holds.some((other) => other.id === id)) return undefined;
  return {
    async settle(spent) {
      await updateRecord(store, slot, (current) => ({
        ...current,
        spent: current.spent + spent,
        holds: current.holds.filter((other) => other.id !== id),
      }));
    },
  };
}
