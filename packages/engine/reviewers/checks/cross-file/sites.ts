export interface Site {
  path: string;
  line: number;
}

const NAMED_SITES = 5;

export function listSites(sites: readonly Site[]): string {
  const all = [...new Set(sites.map(({ path, line }) => `\`${path}:${line}\``))];
  const more = all.length - NAMED_SITES;
  return all.slice(0, NAMED_SITES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
