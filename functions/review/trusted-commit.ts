import type { ForgeReader } from "@riffle/platforms/forge";

/** An unprotected target, as under a stacked change, may be the author's own work and cannot set the rules. */
export async function trustedCommit(forge: ForgeReader, targetBranch: string): Promise<string> {
  const target = await forge.readBranch(targetBranch);
  return (target.protected ? target : await forge.readBranch()).commit;
}
