import { messageOf, PermanentError, RetryableError } from "@riffle/engine/errors";
import { type CentralPolicy, centralErrors, readCentralFiles } from "@riffle/engine/policy/central";
import { describeProblem } from "@riffle/engine/policy/report";
import { SourceFile } from "@riffle/engine/policy/source-file";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { digest } from "@riffle/engine/text/digest";
import { type ForgeName, RepositoryRef } from "@riffle/platforms/event";
import type { Forges } from "@riffle/platforms/forge";
import { plainFolder } from "@riffle/platforms/plain-folder";
import { type RecordSlot, readRecord, updateRecord } from "@riffle/runtime/records/record";
import { storeCache } from "@riffle/runtime/store/cache";
import { prefixOf } from "@riffle/runtime/store/keys";
import type { Store } from "@riffle/runtime/store/store";
import * as z from "zod";

type CentralFiles = Omit<CentralPolicy, "subject">;

/** The last copy that was read whole and had no error. A record, since a cache may vanish during an outage. */
const GoodCopy = z.object({
  version: z.literal(1),
  copy: z
    .object({
      ref: RepositoryRef,
      commit: z.string(),
      files: z.array(SourceFile),
      /** It held a secret, which is not stored. Such a copy serves only in an outage. */
      masked: z.boolean(),
    })
    .optional(),
});
type GoodCopy = z.infer<typeof GoodCopy>;

function copySlot(forge: ForgeName, path: string): RecordSlot<GoodCopy> {
  const name = digest(forge, path.toLowerCase()).slice(0, 16);
  return {
    key: `${prefixOf("state")}central-policy-${name}.json`,
    schema: GoodCopy,
    initial: { version: 1 },
  };
}

/** One request while `known` still names the repository, which a new installation or a new project ends. */
async function readTip(forges: Forges, forge: ForgeName, path: string, known: RepositoryRef | undefined) {
  const reader = forges.open(known ?? (await forges.find(forge, path)), "read");
  try {
    return { reader, commit: await reader.readDefaultCommit() };
  } catch (error) {
    if (!known || !(error instanceof PermanentError)) throw error;
    return readTip(forges, forge, path, undefined);
  }
}

export async function readCentralRepository(
  { forges, store }: { forges: Forges; store: Store },
  forge: ForgeName,
  path: string,
): Promise<CentralFiles> {
  const slot = copySlot(forge, path);
  const { copy } = await readRecord(store, slot);
  try {
    const { reader, commit } = await readTip(forges, forge, path, copy?.ref);
    const { ref, repository } = reader;
    const isKept = copy?.commit === commit && digest(copy.ref) === digest(RepositoryRef.parse(ref));
    if (isKept && !copy.masked) return { files: copy.files };
    const files = await readCentralFiles({ repository, commit, cache: storeCache(store, ref) });
    if (isKept) return { files };
    // One typing error there must not fail the gate of every repository.
    const [error] = await centralErrors(files);
    if (error) return copy ? { files: copy.files, fault: describeProblem(error) } : { files };
    const { mask } = createRedactor();
    const stored = files.map((file) => ({ ...file, text: mask(file.text) }));
    const masked = stored.some(({ text }, at) => text !== files[at]?.text);
    await updateRecord(store, slot, (record) => ({
      ...record,
      copy: { ref, commit, files: stored, masked },
    }));
    return { files };
  } catch (error) {
    if (!(error instanceof PermanentError || error instanceof RetryableError)) throw error;
    return { files: copy?.files, fault: `${path}: ${error.message}` };
  }
}

export async function readCentralFolder(folder: string): Promise<CentralFiles> {
  try {
    return { files: await readCentralFiles({ repository: plainFolder(folder), commit: "" }) };
  } catch (error) {
    return { files: undefined, fault: `${folder}: ${messageOf(error)}` };
  }
}
