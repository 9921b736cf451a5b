import { basename } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import type { CentralPolicy } from "@riffle/engine/policy/central";
import { readRemotes } from "@riffle/platforms/git/remotes";
import { connectedForges, forgeSettings } from "@riffle/runtime/settings/forges";
import { localEnvironment } from "@riffle/runtime/settings/local-file";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { parseSettings } from "@riffle/runtime/settings/parse";
import { CentralSettings } from "@riffle/runtime/settings/table";
import { diskStore } from "@riffle/runtime/store/disk";

/** The path in the address of `upstream` or `origin`, or else the folder's own name. */
async function repositoryName(root: string): Promise<string> {
  const remotes = await readRemotes({ cwd: root, env: {} });
  return remotes.find(({ name }) => name === "upstream" || name === "origin")?.path ?? basename(root);
}

/** The central policy for a checkout, if one is set. Whoever can read it here may see all of its guidance. */
export async function localCentral(
  root: string,
  as: { repository?: string | undefined; public?: boolean | undefined } = {},
): Promise<CentralPolicy | undefined> {
  const environment = await localEnvironment(process.env);
  const address = parseSettings(CentralSettings, environment).RIFFLE_POLICY_REPOSITORY;
  if (!address) return undefined;
  const subject = { name: as.repository ?? (await repositoryName(root)), isPublic: as.public ?? false };
  const { centralSource, readCentral } = await import("@riffle/review/central-policy");
  // Whoever edits the folder must see its errors, so no earlier copy stands in for it.
  if ("folder" in address) return { ...(await readCentral(address)), subject };

  const settings = forgeSettings(environment);
  const [forge, ...others] = address.forge ? [address.forge] : connectedForges(settings);
  if (!forge || others.length > 0) {
    const remedy = forge
      ? `write it as ${forge}:${address.path}, or with the other forge's name`
      : "set a token for its forge, or name a clone of it, as ./folder";
    throw new PermanentError(`RIFFLE_POLICY_REPOSITORY names ${address.path}: ${remedy}`);
  }
  const { createForges } = await import("@riffle/platforms/forges");
  const source = centralSource(address, createForges(settings), forge);
  return { ...(await readCentral(source, diskStore(localFolders(process.env)))), subject };
}
