// The built `riffle serve` under load, with a simulated forge and a scripted model on loopback.
import "./support/setup.ts";
import { reviewThroughKills } from "../support/kills.ts";
import { burst } from "./load/burst.ts";
import { ingest } from "./load/ingest.ts";
import { memory } from "./load/memory.ts";
import { pushes } from "./load/pushes.ts";
import { isChosen } from "./support/options.ts";

const kill = async () => ({
  github: await reviewThroughKills("github", 100),
  gitlab: await reviewThroughKills("gitlab", 100),
});

for (const [name, run] of Object.entries({ ingest, burst, pushes, memory, kill })) {
  if (!isChosen(name)) continue;
  const rows = await run();
  console.log(name);
  console.table(rows);
  if (Object.values(rows).some((row) => row.lost || row.repeated || row.unfinished)) process.exitCode = 1;
}
