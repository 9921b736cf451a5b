import { InvalidArgumentError, Option } from "commander";

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Expected 0 to 65535.");
  return Number(text);
}

export const PATH = ["[path]", "a folder of the repository", "."] as const;

export function textOrJson(): Option {
  return new Option("--output <format>", "how to print it").choices(["text", "json"]).default("text");
}
