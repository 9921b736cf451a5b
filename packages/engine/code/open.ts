import { attach } from "../attachments/attach.ts";
import type { ChangeDiff } from "../change/change.ts";
import { loadChange } from "../change/load.ts";
import { openSnapshot } from "../context/index/open.ts";
import type { Snapshot } from "../context/index/snapshot.ts";
import { PermanentError } from "../errors.ts";
import type { Policy } from "../policy/policy.ts";
import { redactionSettings } from "../policy/redaction.ts";
import type { Cache } from "../ports/cache.ts";
import type { Repository } from "../ports/repository.ts";
import type { Surroundings } from "../ports/surroundings.ts";
import { createRedactor } from "../redaction/redactor.ts";
import { MaskedCode } from "./masked-code.ts";

function emptySnapshot(notes: string[]): Snapshot {
  return {
    paths: [],
    has: () => false,
    blobOf: () => undefined,
    sizeOf: () => 0,
    filesWith: () => [],
    countWith: () => 0,
    read: async () => new Map(),
    complete: false,
    notes,
  };
}

/** Reads a change and its surroundings and opens the index of its head, all behind the policy's redaction. */
export async function openCode(
  diff: ChangeDiff,
  policy: Policy,
  { repository, cache }: { repository: Repository; cache: Cache },
  surroundings: Surroundings = {},
): Promise<MaskedCode> {
  const redactor = createRedactor(redactionSettings(policy));
  const change = await loadChange(diff, repository);
  const wanted = { repository, cache, commit: diff.head, near: diff.base, isDenied: redactor.isDenied };
  const snapshot =
    diff.files.length === 0
      ? emptySnapshot([])
      : await openSnapshot(wanted).catch((error: unknown) => {
          if (!(error instanceof PermanentError)) throw error;
          return emptySnapshot([`Only the changed files were read: ${error.message}`]);
        });
  const attachments = await attach(surroundings, change, snapshot, redactor);
  return new MaskedCode(change, snapshot, repository, redactor, attachments);
}
