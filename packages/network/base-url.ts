/** Client libraries add a path to the end of a base URL, which for `…?api-version=1` is inside the query. */
export function splitBaseUrl(url: string): { base: string; query: Record<string, string> } {
  const [, base = "", query] = /^([^?#]*?)\/*(?:\?([^#]*))?(?:#.*)?$/s.exec(url) ?? [];
  return { base, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** The URL with its base's query. A link to the next page may already have it. */
export function withQueryOf(baseUrl: string, url: URL): string {
  const missing = Object.entries(splitBaseUrl(baseUrl).query).filter(([name]) => !url.searchParams.has(name));
  return missing.length === 0
    ? url.href
    : `${url.href}${url.search ? "&" : "?"}${new URLSearchParams(missing)}`;
}
