/** A `RepositoryRef`, or `{ forge: "local", id }` for a checkout. */
export interface RepositoryId {
  forge: string;
  id: string;
}

/** A key is `<area>/<forge>/<repository id>/…`, or `<area>/deployment/…`. */
export const EXPIRING_AREAS = ["cache", "artifacts", "budgets"] as const;
export const LASTING_AREAS = ["state", "memory", "pending", "repositories"] as const;

export const AREAS = [...EXPIRING_AREAS, ...LASTING_AREAS];
export type Area = (typeof AREAS)[number];

/** Without a repository, the prefix of what belongs to the whole deployment. */
export function prefixOf(area: Area, repository?: RepositoryId): string {
  return repository ? `${area}/${repository.forge}/${repository.id}/` : `${area}/deployment/`;
}
