// Warms the cache as pushes to the default branch do, for the project's three newest commits of ten files.
import { refreshHistory } from "@riffle/engine/context/history/read";
import { refreshSnapshot } from "@riffle/engine/context/index/open";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { cacheIn, filledRepository, git, project, report } from "./subject.ts";

const log = git(project, "log", "--first-parent", "-200", "--format=%H", "--shortstat");
const changes = log
  .match(/^\w+(?=\s+10 files changed)/gm)!
  .slice(0, 3)
  .reverse();
const repository = { ...(await filledRepository()), historyDepth: 100 };
const cache = cacheIn("warm");
for (const change of changes) {
  const commit = git(project, "rev-parse", `${change}^`);
  await refreshSnapshot({ repository, cache, commit, isDenied: createRedactor().isDenied });
  await refreshHistory({ repository, cache, commit });
}
report(changes);
