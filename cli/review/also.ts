import { existsSync } from "node:fs";
import { basename } from "node:path";
import { PermanentError } from "@riffle/engine/errors";
import { loadPolicy } from "@riffle/engine/policy/load";
import { redactionSettings } from "@riffle/engine/policy/redaction";
import type { RelatedRepository } from "@riffle/engine/ports/surroundings";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { openWorkspace } from "../local/workspace.ts";
import { checkPolicy } from "../policy/folder-policy.ts";
import { localCentral } from "../policy/local-central.ts";
import { policyTiers } from "./session.ts";

/** The checkouts that `--also` names, as their work trees stand, each behind its own deny list. */
export async function openAlso(paths: readonly string[], ownRoot: string): Promise<RelatedRepository[]> {
  const byRoot = new Map<string, RelatedRepository>();
  for (const path of paths) {
    if (!existsSync(path)) throw new PermanentError(`--also ${path} does not exist`);
    const { checkout, cache } = await openWorkspace(path);
    const { root, repository } = checkout;
    if (root === ownRoot) throw new PermanentError(`--also ${path} is the repository under review`);
    if (byRoot.has(root)) continue;
    const isTaken = [...byRoot.values()].some(({ name }) => name === basename(root));
    byRoot.set(root, {
      name: `${basename(root)}${isTaken ? `-${byRoot.size + 1}` : ""}`,
      async open() {
        const source = { repository, cache, commit: await checkout.workTree() };
        const central = await localCentral(root);
        const policy = await loadPolicy({ ...source, ...policyTiers({}), central, changedPaths: [] });
        checkPolicy(policy);
        return { ...source, ...createRedactor(redactionSettings(policy)) };
      },
    });
  }
  return [...byRoot.values()];
}
