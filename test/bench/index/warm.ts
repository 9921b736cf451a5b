import { loadChange } from "@riffle/engine/change/load";
import { readCommitHistory } from "@riffle/engine/context/history/read";
import { openSnapshot } from "@riffle/engine/context/index/open";
import { retrieveContext } from "@riffle/engine/context/retrieve";
import type { Cache } from "@riffle/engine/ports/cache";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { CROSS_FILE_CHECKS } from "@riffle/engine/reviewers/checks/cross-file/cross-file-checks";
import { diffCommits } from "@riffle/platforms/git/diff";
import { policyFrom } from "../../support/policy.ts";
import { median, repeat, timed } from "../support/timing.ts";
import { argument, cacheIn, onForge, project, report } from "./subject.ts";

const diff = await diffCommits(project, `${argument}^`, argument);
const repository = {
  ...onForge,
  stream() {
    throw new Error("a warm review downloaded the archive");
  },
};
const { files } = await loadChange(diff, repository);
const settings = (await policyFrom()).config.context;
const stored = cacheIn("warm");

/** Writes are counted and dropped, so that every round meets the change for the first time. */
async function round() {
  let [requests, received, snippets] = [0, 0, 0];
  const cache: Cache = {
    async get(key, range) {
      requests++;
      const bytes = await stored.get(key, range);
      received += bytes?.length ?? 0;
      return bytes;
    },
    put: async () => void requests++,
  };
  const { cpu: ms } = await timed(async () => {
    const { isDenied, mask } = createRedactor();
    const snapshot = await openSnapshot({ repository, cache, commit: diff.head, near: diff.base, isDenied });
    for (const check of CROSS_FILE_CHECKS) await check.run({ files, snapshot });
    const history = await readCommitHistory({ repository, cache, commit: diff.base });
    snippets = (await retrieveContext({ snapshot, files, shown: new Map(), settings, mask, history }))
      .snippets.length;
  });
  return { ms, requests, "MB read": Math.round(received / 1e6), snippets };
}

const { ms: first, ...counts } = await round();
const later = median((await repeat(3, round)).map(({ ms }) => ms));
report({ "new process, CPU ms": first, "again in it, CPU ms": later, ...counts });
