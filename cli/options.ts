import { PermanentError } from "@riffle/engine/errors";
import { DAY } from "@riffle/runtime/clock";
import { InvalidArgumentError, Option } from "commander";
import * as z from "zod";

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
