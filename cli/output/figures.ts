import type { Cost, Usage } from "@riffle/engine/artifact/artifact";
import { PURPOSES } from "@riffle/engine/ports/model";

const formatter = (options: Intl.NumberFormatOptions) => new Intl.NumberFormat("en-US", options).format;

export const whole = formatter({ maximumFractionDigits: 0 });
export const compact = formatter({ notation: "compact", maximumFractionDigits: 1 });
export const percent = formatter({ style: "percent" });
const cents = formatter({ style: "currency", currency: "USD" });
const fractionOfCent = formatter({ style: "currency", currency: "USD", maximumSignificantDigits: 2 });
const tenths = formatter({ maximumFractionDigits: 1 });

export const money = (dollars: number) => (dollars > 0 && dollars < 0.01 ? fractionOfCent : cents)(dollars);

export function describeCost({ tokens, dollars }: Cost): string {
  return `${compact(tokens)} tokens${dollars === undefined ? "" : `, ${money(dollars)}`}`;
}

export const duration = (ms: number) => (ms < 1000 ? `${whole(ms)} ms` : `${tenths(ms / 1000)} s`);

export const iso = (time: number | string) => new Date(time).toISOString();
export const minuteOf = (time: number | string) => `${iso(time).slice(0, 16).replace("T", " ")} UTC`;

export const dayOf = (time: number | string) => iso(time).slice(0, 10);

export const short = (commit: string) => commit.slice(0, 9);

export function sum<Item>(items: readonly Item[], amount: (item: Item) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}

/** By nearest rank, and 0 of no values. */
export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? 0;
}

const MODEL_STAGES = new Set([...PURPOSES, "embed"]);

/** Model calls are metered under their purpose. They run inside the other stages, and side by side. */
export const isModelWork = (stage: string) => MODEL_STAGES.has(stage);

export const timeOf = ({ stages }: Usage) =>
  sum(stages, ({ stage, milliseconds }) => (isModelWork(stage) ? 0 : milliseconds));
