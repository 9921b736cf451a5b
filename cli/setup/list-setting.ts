import { commaList } from "@riffle/platforms/settings";

/** A comma-separated setting with these items added. */
export function withItems(setting: string | undefined, ...items: (string | undefined)[]): string {
  return [...new Set([...commaList(setting ?? ""), ...items.filter(Boolean)])].join(",");
}
