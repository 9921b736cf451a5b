import { PermanentError } from "@riffle/engine/errors";
import type { ForgeName } from "./event.ts";
import { DEFAULT_GITHUB_API, DEFAULT_GITLAB } from "./settings.ts";

export interface ChangeAddress {
  forge: ForgeName;
  path: string;
  number: number;
}

/** github.com and GHE.com serve the API from `api.`; Enterprise Server from `/api/v3`. */
export function githubWebUrl(apiUrl: string): string {
  const base = apiUrl.replace(/\/+$/, "");
  return base.endsWith("/api/v3") ? base.slice(0, -"/api/v3".length) : base.replace("://api.", "://");
}

const SHAPES = [
  {
    forge: "gitlab",
    setting: "GITLAB_URL",
    shape: /^\/([\w./-]+?)(?:\/-)?\/merge_requests\/(\d{1,9})(?:\/|$)/,
  },
  { forge: "github", setting: "GITHUB_API_URL", shape: /^\/([\w.-]+\/[\w.-]+)\/pull\/(\d{1,9})(?:\/|$)/ },
] as const;

/** The URL only picks among the configured forges. It never decides where a token goes. */
export function parseChangeUrl(
  text: string,
  hosts: {
    github?: { apiUrl?: string | undefined } | undefined;
    gitlab?: { url?: string | undefined } | undefined;
  },
): ChangeAddress {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const kind = SHAPES.find(({ shape }) => url && shape.test(url.pathname));
  if (!url || !kind) {
    throw new PermanentError("expected a URL that ends in /pull/<number> or /-/merge_requests/<number>");
  }
  const home = new URL(
    kind.forge === "github"
      ? githubWebUrl(hosts.github?.apiUrl ?? DEFAULT_GITHUB_API)
      : (hosts.gitlab?.url ?? DEFAULT_GITLAB),
  );
  const prefix = home.pathname.replace(/\/+$/, "");
  const isHome = url.origin === home.origin && url.pathname.startsWith(`${prefix}/`);
  const [, path, number] = (isHome && kind.shape.exec(url.pathname.slice(prefix.length))) || [];
  if (!path) {
    throw new PermanentError(
      `the URL is on ${url.origin}, but the configured forge is ${home.origin}${prefix}. ` +
        `A token goes only to its own host: set ${kind.setting} and that host's token to use another`,
    );
  }
  return { forge: kind.forge, path, number: Number(number) };
}
