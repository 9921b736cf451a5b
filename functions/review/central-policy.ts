import { resolve } from "node:path";
import { errorsIn } from "@riffle/engine/artifact/rules";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import { type CentralPolicy, centralProblems, readCentralFiles } from "@riffle/engine/policy/central";
import type { FilesRequest } from "@riffle/engine/policy/files";
import { describeProblem } from "@riffle/engine/policy/report";
import { SourceFile } from "@riffle/engine/policy/source-file";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { digest } from "@riffle/engine/text/digest";
import { type ForgeName, RepositoryRef } from "@riffle/platforms/event";
import type { Forges } from "@riffle/platforms/forge";
import { plainFolder } from "@riffle/platforms/plain-folder";
import { type RecordSlot, readRecord, updateRecord } from "@riffle/runtime/records/record";
import type { PolicyAddress } from "@riffle/runtime/settings/policy-address";
import { storeCache } from "@riffle/runtime/store/cache";
import { prefixOf } from "@riffle/runtime/store/keys";
import type { Store } from "@riffle/runtime/store/store";
import * as z from "zod";

export type CentralSource = { folder: string } | { forges: Forges; forge: ForgeName; path: string };

/** An address that names no forge is on `forge`. */
export function centralSource(address: PolicyAddress, forges: Forges, forge: ForgeName): CentralSource {
  return "folder" in address ? address : { forges, forge: address.forge ?? forge, path: address.path };
}

/** The last copy that was read whole and had no error. A record, since a cache may vanish during an outage. */
const GoodCopy = z.object({
  version: z.literal(1),
  ref: RepositoryRef.optional(),
  /** Absent where `files` serve only in an outage: they are a folder's, or a secret in them was masked. */
  commit: z.string().optional(),
  files: z.array(SourceFile).optional(),
});
type GoodCopy = z.infer<typeof GoodCopy>;

export function copyPrefix(source: { folder: string } | { forge: string; path: string }): string {
  const name = "folder" in source ? resolve(source.folder) : `${source.forge}:${source.path.toLowerCase()}`;
  return `${prefixOf("state")}central-policy-${digest(name).slice(0, 16)}/`;
}

function copySlot(source: CentralSource): RecordSlot<GoodCopy> {
  return { key: `${copyPrefix(source)}copy.json`, schema: GoodCopy, initial: { version: 1 } };
}

/**
 * A `known` ref saves looking the repository up. It goes stale when the App is reinstalled or the project
 * recreated.
 */
async function openTip(
  source: CentralSource,
  known?: RepositoryRef,
): Promise<FilesRequest & { ref?: RepositoryRef }> {
  if ("folder" in source) return { repository: plainFolder(source.folder), commit: "" };
  const { forges, forge, path } = source;
  const ref = known ?? RepositoryRef.parse(await forges.find(forge, path));
  const reader = forges.open(ref, "read");
  try {
    return { ref, repository: reader.repository, commit: await reader.readDefaultCommit() };
  } catch (error) {
    if (!known || !(error instanceof PermanentError)) throw error;
    return openTip(source);
  }
}

/** The central policy as it stands. With a store, its last good copy when it cannot be read or has an error. */
export async function readCentral(
  source: CentralSource,
  store?: Store,
): Promise<Omit<CentralPolicy, "subject">> {
  const copy = store && (await readRecord(store, copySlot(source)));
  let tip: Awaited<ReturnType<typeof openTip>>;
  let files: SourceFile[];
  try {
    tip = await openTip(source, copy?.ref);
    if (tip.commit === copy?.commit && tip.ref === copy.ref) return { files: copy.files };
    files = await readCentralFiles({ ...tip, cache: store && tip.ref && storeCache(store, tip.ref) });
  } catch (error) {
    return {
      files: copy?.files,
      fault: `${"folder" in source ? source.folder : source.path}: ${messageOf(error)}`,
    };
  }
  if (!store) return { files };

  // One typing error there must not fail the gate of every repository.
  const [error] = errorsIn(await centralProblems(files));
  if (error) return copy?.files ? { files: copy.files, fault: describeProblem(error) } : { files };
  const { mask } = createRedactor();
  const masked = files.map((file) => ({ ...file, text: mask(file.text) }));
  const commit = tip.ref && digest(masked) === digest(files) ? tip.commit : undefined;
  const next = GoodCopy.parse({ version: 1, ref: tip.ref, commit, files: masked });
  if (digest(next) !== digest(copy)) await updateRecord(store, copySlot(source), () => next);
  return { files };
}
