/** What the commits before a change say about its files. Every score runs from 0 to 1. */
export interface History {
  /** Other files that usually change together with one of `paths`, strongest first. */
  coChanged(paths: readonly string[]): Map<string, number>;
  /** 1 for a file of the newest commit, falling with each older one; 0 when no commit that was read touched it. */
  recency(path: string): number;
}

/** A commit that touches more is a reformatting, a move or a release, and links nothing. */
export const MAX_COMMIT_PATHS = 40;
const RECENCY_HALF_LIFE = 20;
/** Changing together once is chance. */
const MIN_SHARED_COMMITS = 2;

/** `commits` holds each commit's paths, newest first. */
export function historyOf(commits: readonly (readonly string[])[]): History {
  const ages = new Map<string, number[]>();
  commits.forEach((paths, age) => {
    for (const path of paths) ages.set(path, [...(ages.get(path) ?? []), age]);
  });

  return {
    recency: (path) => 0.5 ** ((ages.get(path)?.[0] ?? Number.POSITIVE_INFINITY) / RECENCY_HALF_LIFE),
    coChanged(paths) {
      const scores = new Map<string, number>();
      for (const path of paths) {
        const own = ages.get(path) ?? [];
        const shared = new Map<string, number>();
        for (const other of own.flatMap((age) => commits[age] ?? []))
          shared.set(other, (shared.get(other) ?? 0) + 1);
        for (const [other, count] of shared) {
          if (count < MIN_SHARED_COMMITS) continue;
          // Dividing by both files' counts discounts one that changes with everything, such as a change log.
          const score = count / Math.sqrt(own.length * (ages.get(other)?.length ?? count));
          scores.set(other, Math.max(score, scores.get(other) ?? 0));
        }
      }
      for (const path of paths) scores.delete(path);
      return new Map([...scores].sort(([, a], [, b]) => b - a));
    },
  };
}
