import { PermanentError } from "@riffle/engine/errors";
import { FORGES, type ForgeSettings } from "./descriptors.ts";
import type { ForgeName } from "./event.ts";
import type { ForgeHost, Forges } from "./forge.ts";
import { connectGitHub } from "./github/host.ts";
import { connectGitLab } from "./gitlab/host.ts";
import type { HostOptions } from "./http/pace.ts";

/** Build this once a process: it keeps App tokens, Riffle's own identity and the pace of posts. */
export function createForges({ github, gitlab, ...options }: ForgeSettings & HostOptions): Forges {
  // Not in the descriptors, which would bring both API clients into ingest.
  const hosts: Record<ForgeName, ForgeHost | undefined> = {
    github: github && connectGitHub(github, options),
    gitlab: gitlab && connectGitLab(gitlab, options),
  };

  function hostOf(forge: ForgeName): ForgeHost {
    const host = hosts[forge];
    if (host) return host;
    const { title, credentials } = FORGES[forge];
    throw new PermanentError(`${title} is not configured: set ${credentials.needs}`);
  }

  return {
    open: (ref, access) => hostOf(ref.forge).open(ref, access),
    find: async (forge, path) => hostOf(forge).find(path),
    listRepositories: async (forge, activeAfter) => hosts[forge]?.listRepositories(activeAfter) ?? [],
  };
}
