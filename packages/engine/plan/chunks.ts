import type { Plan } from "../artifact/plan.ts";
import { cutListing, type Listing, tokensOf } from "../code/listing.ts";
import type { ReviewerRole } from "../policy/config.ts";
import type { ChosenRole } from "./roles.ts";

/** Code for one call. A model finds less in a longer listing, and a shorter one repeats more overhead. */
export const CHUNK_TOKENS = { small: 40_000, medium: 24_000, large: 24_000 };

/** One call: some roles, and the part of a chunk that they read. */
export interface Pass {
  roles: ReviewerRole[];
  listings: readonly Listing[];
}

export function cutToSize(listing: Listing, maxTokens: number): Listing[] {
  if (listing.tokens <= maxTokens || listing.rows.length < 2) return [listing];
  return cutListing(listing, Math.ceil(listing.tokens / maxTokens)).flatMap((part) =>
    cutToSize(part, maxTokens),
  );
}

/** Sorts a test next to its subject, and both next to their neighbours. */
function kinship(path: string): string {
  return path.replace(
    /(?<=^|\/)(?:src|main|tests?|__tests__|spec)\/|(?<=^|\/)test_|(?:[._-](?:test|spec)|Tests?)?\.\w+$/g,
    "",
  );
}

function packed(listings: readonly Listing[], maxTokens: number): Listing[][] {
  const total = tokensOf(listings);
  const even = total / Math.ceil(total / maxTokens);
  const chunks: Listing[][] = [];
  let size = 0;
  for (const listing of listings) {
    const last = chunks.at(-1);
    if (last && size < even && size + listing.tokens <= maxTokens) {
      last.push(listing);
      size += listing.tokens;
    } else {
      chunks.push([listing]);
      size = listing.tokens;
    }
  }
  return chunks;
}

/** Files are regrouped by kinship only within this many chunks, so that a budget still ends at the least risky. */
const CHUNKS_PER_TIER = 4;

/** Chunks of related files, of about equal size. `listings` come riskiest first, and so do the chunks. */
export function intoChunks(listings: readonly Listing[], maxTokens: number): Listing[][] {
  const byKinship = (a: Listing, b: Listing) =>
    kinship(a.file.path).localeCompare(kinship(b.file.path), "en");
  return packed(listings, maxTokens * CHUNKS_PER_TIER).flatMap((tier) => {
    const rank = (chunk: Listing[]) => tier.findIndex((listing) => chunk.includes(listing));
    return packed(tier.toSorted(byKinship), maxTokens)
      .sort((a, b) => rank(a) - rank(b))
      .map((chunk) => tier.filter((listing) => chunk.includes(listing)));
  });
}

/** A role that would read most of the chunk again joins the bug hunter's call, unless it is independent. */
export function passesOf(
  chunk: readonly Listing[],
  roles: readonly ChosenRole[],
  scale: Plan["scale"],
): Pass[] {
  const specialists = roles.filter(({ role }) => role !== "bug-hunter");
  const hunter = roles.find(({ role }) => role === "bug-hunter");
  // A file in nobody's field is still the bug hunter's.
  const hunted = chunk.filter(
    ({ file }) =>
      scale === "small" ||
      hunter?.inField(file.path) ||
      !specialists.some(({ inField }) => inField(file.path)),
  );
  const main: Pass = { roles: ["bug-hunter"], listings: hunted };
  const passes = [main];
  for (const { role, inField, independent } of specialists) {
    const field = scale === "small" ? chunk : chunk.filter(({ file }) => inField(file.path));
    const joins = !independent && hunted.length === chunk.length && tokensOf(field) * 2 >= tokensOf(chunk);
    if (joins) main.roles.push(role);
    else passes.push({ roles: [role], listings: field });
  }
  return passes.filter(({ listings }) => listings.length > 0);
}

/** For a chunk that the model could not take or answer in full. Empty when it is too small to cut. */
export function splitChunk(chunk: readonly Listing[]): Listing[][] {
  const [only] = chunk;
  if (only && chunk.length === 1)
    return only.rows.length < 2 || only.tokens < 300 ? [] : cutListing(only, 2).map((half) => [half]);
  const middle = Math.ceil(chunk.length / 2);
  return [chunk.slice(0, middle), chunk.slice(middle)];
}
