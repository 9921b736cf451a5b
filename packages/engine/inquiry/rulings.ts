import { isDeepStrictEqual } from "node:util";
import * as z from "zod";

const Named = z.object({ id: z.union([z.string(), z.number()]) });

/**
 * Collects a model's ruling on each of some numbered items, over the turns of an inquiry. Silence about an item is
 * never a ruling: the model is asked once more, and what it then leaves out stays absent.
 */
export class Rulings<Ruling> {
  readonly #given = new Map<string, Ruling>();
  readonly #ids: readonly string[];
  readonly #read: (entry: unknown) => Ruling | undefined;
  #hasAskedAgain = false;

  /** `read` gives nothing for an entry that it cannot understand. */
  constructor(ids: readonly string[], read: (entry: unknown) => Ruling | undefined) {
    this.#ids = ids;
    this.#read = read;
  }

  get(id: string): Ruling | undefined {
    return this.#given.get(id);
  }

  readonly lacksAny = (): boolean => this.#given.size < this.#ids.length;

  /** Takes an answer's entries, and gives what must still be asked. `isLacking` can find a ruling incomplete. */
  hear(
    entries: readonly unknown[],
    willLookUp: boolean,
    isLacking?: (id: string, ruling: Ruling) => boolean,
  ): string {
    const heard = new Map<string, Ruling[]>();
    for (const entry of entries) {
      const named = String(Named.safeParse(entry).data?.id).trim().toUpperCase();
      const id = this.#ids.find((own) => own === named || own.slice(1) === named);
      const ruling = this.#read(entry);
      if (id && ruling) heard.set(id, [...(heard.get(id) ?? []), ruling]);
    }
    for (const [id, [first, ...others]] of heard) {
      // Two different rulings on one item in one answer are none.
      if (first && others.every((other) => isDeepStrictEqual(other, first))) this.#given.set(id, first);
      else this.#given.delete(id);
    }
    const owed = this.#ids.filter((id) => {
      const ruling = this.#given.get(id);
      return !ruling || isLacking?.(id, ruling);
    });
    if (willLookUp || owed.length === 0 || this.#hasAskedAgain) return "";
    this.#hasAskedAgain = true;
    return `Give one complete entry, with every field, for each of ${owed.join(", ")}.`;
  }
}
