// Warms the cache as pushes to the default branch do, for the project's three newest commits of ten files.
import { refreshHistory } from "@riffle/engine/context/history/read";
import { refreshSnapshot } from "@riffle/engine/context/index/open";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { git } from "../support/clones.ts";
import { commitsOfSize } from "../support/subjects.ts";
import { cacheIn, filledRepository, project, report } from "./subject.ts";

const changes = commitsOfSize(project, 10, 10, 3);
const repository = { ...(await filledRepository()), historyDepth: 100 };
const cache = cacheIn("warm");
for (const change of changes) {
  const commit = git(project, "rev-parse", `${change}^`);
  await refreshSnapshot({ repository, cache, commit, isDenied: createRedactor().isDenied });
  await refreshHistory({ repository, cache, commit });
}
report(changes);
