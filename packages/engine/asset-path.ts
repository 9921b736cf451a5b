import { fileURLToPath } from "node:url";

/** Every bundle ships `assets/` beside its code, as the source tree does beside this file. */
export function assetPath(relative: string): string {
  return fileURLToPath(new URL(`./assets/${relative}`, import.meta.url));
}
