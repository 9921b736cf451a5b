import { messageOf, PermanentError } from "@riffle/engine/errors";
import { ForgeName, type RepositoryRef } from "@riffle/platforms/event";
import { readRemotes } from "@riffle/platforms/git/remotes";
import { knownRepositories } from "@riffle/runtime/records/repositories";
import { connectedForges, forgeSettings } from "@riffle/runtime/settings/forges";
import type { Deployment } from "./deployment.ts";
import { checkoutNamed } from "./policy/folder-policy.ts";

export const REPOSITORY_HELP = `owner/name or group/name, with ${ForgeName.options.join(": or ")}: in front if both have it`;
export const REPOSITORY_OR_CHECKOUT_HELP = `${REPOSITORY_HELP}; or a checkout, as . or a full path`;

export async function originOf(root: string): Promise<string> {
  const remotes = await readRemotes({ cwd: root, env: {} });
  const path = remotes.find(({ name }) => name === "origin")?.path;
  if (!path) throw new PermanentError(`Name the repository as ${REPOSITORY_HELP}.`);
  return path;
}

/** Stored names come first: they still find a repository that was deleted, or that Riffle was removed from. */
export async function findRepository(
  deployment: Deployment,
  text: string,
  help = REPOSITORY_HELP,
): Promise<RepositoryRef> {
  const [, prefix, path] = /^(?:(\w+):)?([^\s:/]+(?:\/[^\s:/]+)+|\d+)$/.exec(text) ?? [];
  const { success, data: forge } = ForgeName.optional().safeParse(prefix);
  if (!path || !success) throw new PermanentError(`Name the repository as ${help}.`);
  const known = (await knownRepositories(deployment.store, forge)).filter(
    (ref) => ref.path.toLowerCase() === path.toLowerCase() || ref.id === path,
  );
  const [first, ...others] = known.length > 0 ? known : await askForges(deployment, path, forge);
  if (first && others.length === 0) return first;
  const choices = [first, ...others].map((ref) => `${ref?.forge}:${ref?.id}`).join(" or ");
  throw new PermanentError(`More than one repository is named ${path}. Say ${choices}.`);
}

/** Only local data holds the reviews of a checkout. */
export async function findRepositoryOrCheckout(
  deployment: Deployment,
  text: string,
  stage: string | undefined,
) {
  if (stage !== undefined) return findRepository(deployment, text);
  return (await checkoutNamed(text)) ?? findRepository(deployment, text, REPOSITORY_OR_CHECKOUT_HELP);
}

async function askForges({ environment, name }: Deployment, path: string, only: ForgeName | undefined) {
  const settings = forgeSettings(environment);
  const forges = (await import("@riffle/platforms/forges")).createForges(settings);
  const asked = connectedForges(settings).filter((forge) => (only ?? forge) === forge);
  const answers = await Promise.allSettled(asked.map((forge) => forges.find(forge, path)));
  const found = answers.flatMap((answer) => (answer.status === "fulfilled" ? [answer.value] : []));
  if (found.length > 0) return found;
  const failures = answers.flatMap((answer) =>
    answer.status === "rejected" ? [messageOf(answer.reason)] : [],
  );
  throw new PermanentError([`No repository ${path} is known to ${name}.`, ...failures].join(" "));
}
