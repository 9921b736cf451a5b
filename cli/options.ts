import { PermanentError } from "@riffle/engine/errors";
import type { Budget } from "@riffle/eval/spending";
import { DAY } from "@riffle/runtime/clock";
import { InvalidArgumentError, Option } from "commander";
import * as z from "zod";
import { money, whole } from "./output/figures.ts";

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Expected 0 to 65535.");
  return Number(text);
}

export function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number from 1.");
  return Number(text);
}

export const PATH = ["[path]", "a folder of the repository", "."] as const;

export function textOrJson(): Option {
  return new Option("--output <format>", "how to print it").choices(["text", "json"]).default("text");
}

export const SINCE_FORMS = "a number of days such as 30d, or a date such as 2030-01-31";

export function parseSince(text: string, now: number): number {
  if (/^\d{1,4}d$/.test(text)) return now - Number.parseInt(text, 10) * DAY;
  if (z.iso.date().safeParse(text).success) return Date.parse(text);
  throw new PermanentError(`--since takes ${SINCE_FORMS}.`);
}

export const tokenBudget = (amount: number): Budget => ({
  amount,
  inDollars: false,
  words: `${whole(amount)} tokens`,
});

export function parseBudget(text: string): Budget {
  const [, sign, digits = "", unit = ""] =
    /^(\$?)(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) ?(k|m|usd)?$/i.exec(text) ?? [];
  const amount = Number(digits.replaceAll(",", "")) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1);
  if (amount > 0 && (sign || unit.toLowerCase() === "usd"))
    return { amount, inDollars: true, words: money(amount) };
  if (amount >= 1) return tokenBudget(Math.round(amount));
  throw new InvalidArgumentError("Expected tokens, such as 500000 or 2M, or dollars, such as 5usd.");
}
