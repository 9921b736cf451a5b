import * as z from "zod";
import type { Cache } from "../../ports/cache.ts";
import { readCached, writeCached } from "../../text/cached-json.ts";
import { digest } from "../../text/digest.ts";
import type { Structure } from "./structure.ts";

/** Raise it whenever a grammar, or what is taken from its trees, changes. */
const VERSION = 1;
const MAX_STORED_CHARS = 1_000_000;

/** Each structure stays JSON until it is asked for, since a review needs few of them. */
const Stored = z
  .object({ entries: z.array(z.tuple([z.string(), z.string()])), seal: z.string() })
  .refine(({ entries, seal }) => seal === digest(entries));

const keyOf = (changeId: string) => `index/parses/v${VERSION}/${digest(changeId)}`;

/** What a change's reviews have parsed, by a digest of the text. After a rebase or a small push, little is new. */
export class Parses {
  #stored = new Map<string, string>();
  readonly #used = new Map<string, Structure>();

  get(key: string): Structure | undefined {
    const stored = this.#stored.get(key);
    return this.#used.get(key) ?? (stored && JSON.parse(stored));
  }

  use(key: string, structure: Structure): void {
    this.#used.set(key, structure);
  }

  async load(cache: Cache, changeId: string): Promise<void> {
    this.#stored = new Map((await readCached(cache, keyOf(changeId), Stored))?.entries);
  }

  /** Keeps what this review used, and then as much of the rest as there is room for. */
  async save(cache: Cache, changeId: string): Promise<void> {
    const entries: [string, string][] = [];
    let room = MAX_STORED_CHARS;
    for (const key of new Set([...this.#used.keys(), ...this.#stored.keys()])) {
      const json = this.#stored.get(key) ?? JSON.stringify(this.#used.get(key));
      room -= json.length;
      if (room < 0) break;
      entries.push([key, json]);
    }
    if (entries.some(([key]) => !this.#stored.has(key)))
      await writeCached(cache, keyOf(changeId), { entries, seal: digest(entries) });
  }
}
