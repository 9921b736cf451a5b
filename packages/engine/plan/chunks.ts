import type { Plan } from "../artifact/plan.ts";
import type { ReviewerRole } from "../policy/config.ts";
import { halveListing, type Listing, tokensOf } from "./listing.ts";
import type { ChosenRole } from "./roles.ts";

/** Code for one call. A model finds less in a longer listing, and a shorter one repeats more overhead. */
export const CHUNK_TOKENS = { small: 40_000, medium: 24_000, large: 24_000 };

/** One call: some roles, and the part of a chunk that they read. */
export interface Pass {
  roles: ReviewerRole[];
  listings: Listing[];
}

export function cutToSize(listing: Listing, maxTokens: number): Listing[] {
  if (listing.tokens <= maxTokens || listing.rows.length < 2) return [listing];
  return halveListing(listing).flatMap((half) => cutToSize(half, maxTokens));
}

/** Sorts a test next to its subject, and both next to their neighbours. */
function kinship(path: string): string {
  return path.replace(
    /(?<=^|\/)(?:src|main|tests?|__tests__|spec)\/|(?<=^|\/)test_|(?:[._-](?:test|spec)|Tests?)?\.\w+$/g,
    "",
  );
}

/** Chunks of related files, of about equal size. `listings` come riskiest first, and so do the chunks. */
export function intoChunks(listings: readonly Listing[], maxTokens: number): Listing[][] {
  const total = tokensOf(listings);
  const even = total / Math.ceil(total / maxTokens);
  const chunks: Listing[][] = [];
  for (const listing of listings.toSorted((a, b) =>
    kinship(a.file.path).localeCompare(kinship(b.file.path), "en"),
  )) {
    const last = chunks.at(-1);
    if (last && tokensOf(last) < even && tokensOf(last) + listing.tokens <= maxTokens) last.push(listing);
    else chunks.push([listing]);
  }
  const rank = (chunk: Listing[]) => listings.findIndex((listing) => chunk.includes(listing));
  return chunks.sort((a, b) => rank(a) - rank(b));
}

/** A role that would read most of the chunk again joins the bug hunter's call, unless it is independent. */
export function passesOf(chunk: Listing[], roles: readonly ChosenRole[], scale: Plan["scale"]): Pass[] {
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
    return only.rows.length < 40 ? [] : halveListing(only).map((half) => [half]);
  const middle = Math.ceil(chunk.length / 2);
  return [chunk.slice(0, middle), chunk.slice(middle)];
}
