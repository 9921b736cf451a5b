import * as z from "zod";
import type { Cache } from "../../ports/cache.ts";
import { readCached, writeCached } from "../../text/cached-json.ts";
import { digest } from "../../text/digest.ts";

/** Raise it whenever the layout, the identifier scan or the choice of indexable files changes. */
const VERSION = 3;

const SegmentRef = z.object({
  /** SHA-256 of the table, which holds the checksums of the rest. */
  id: z.string().regex(/^[0-9a-f]{64}$/),
  tableBytes: z.int().positive(),
  packBytes: z.int().nonnegative(),
  checksum: z.int(),
  /** On a base of `commit` that a rate limit cut short. Until it is `checked` against the tree, it may lack any file. */
  unfinished: z.object({ commit: z.string(), checked: z.boolean() }).optional(),
});
export type SegmentRef = z.infer<typeof SegmentRef>;

const Manifest = z
  .object({
    version: z.literal(VERSION),
    commit: z.string(),
    segments: z.array(SegmentRef).min(1),
    seal: z.string(),
  })
  .refine(({ commit, segments, seal }) => seal === digest(commit, segments));
type Manifest = z.infer<typeof Manifest>;

/** Copies of a commit's manifest: the default branch's newest, and that of the last archive read. */
export const TIP_KEY = `index/v${VERSION}/tip`;
export const LAST_BUILT_KEY = `index/v${VERSION}/last-built`;

export function commitKey(commit: string): string {
  return `index/v${VERSION}/commits/${digest(commit)}`;
}

/** The furthest that any job has come with the base of this commit, for the stacks that still stand on an earlier one. */
export const continuedKey = (commit: string) => `index/v${VERSION}/continued/${digest(commit)}`;
export const listingKey = (commit: string) => `index/v${VERSION}/listings/${digest(commit)}`;

export function segmentKey({ id }: SegmentRef): string {
  return `index/v${VERSION}/segments/${id}`;
}

export function readManifest(cache: Cache, key: string): Promise<Manifest | undefined> {
  return readCached(cache, key, Manifest);
}

export function writeManifest(
  cache: Cache,
  key: string,
  commit: string,
  segments: SegmentRef[],
): Promise<void> {
  const manifest: Manifest = { version: VERSION, commit, segments, seal: digest(commit, segments) };
  return writeCached(cache, key, manifest);
}
