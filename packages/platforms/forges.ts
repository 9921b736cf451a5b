import { PermanentError } from "@riffle/engine/errors";
import * as z from "zod";
import type { ForgeName } from "./event.ts";
import type { ForgeHost, Forges } from "./forge.ts";
import { connectGitHub } from "./github/host.ts";
import { connectGitLab } from "./gitlab/host.ts";
import { ForgeSettings } from "./settings.ts";

const NOT_CONFIGURED = {
  github: "GitHub is not configured: set GITHUB_APP_ID and GITHUB_PRIVATE_KEY, or GITHUB_TOKEN",
  gitlab: "GitLab is not configured: set GITLAB_TOKEN",
};

/** Build this once a process: it keeps App tokens, Riffle's own identity and the pace of posts. */
export function createForges(settings: ForgeSettings): Forges {
  const parsed = ForgeSettings.safeParse(settings);
  if (!parsed.success) throw new PermanentError(z.prettifyError(parsed.error));
  const { github, gitlab, fetch } = parsed.data;
  const hosts = {
    github: github && connectGitHub(github, fetch),
    gitlab: gitlab && connectGitLab(gitlab, fetch),
  };

  function hostOf(forge: ForgeName): ForgeHost {
    const host = hosts[forge];
    if (!host) throw new PermanentError(NOT_CONFIGURED[forge]);
    return host;
  }

  return {
    open: (ref, access) => hostOf(ref.forge).open(ref, access),
    find: async (forge, path) => hostOf(forge).find(path),
    listRepositories: async (forge, activeAfter) => hosts[forge]?.listRepositories(activeAfter) ?? [],
  };
}
