// The forge requests of a 10-file review, from webhook to comments, through the real handlers.
import "./support/setup.ts";
import { startWorld } from "../support/world.ts";
import { options } from "./support/options.ts";
import { countRequests } from "./support/requests.ts";

const sources = (count, body) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [
      `src/part${at % 4}/f${at}.ts`,
      `export const f${at} = (a, b) => ${body(at)};\n`,
    ]),
  );
const rows = [];

for (const forge of ["github", "gitlab"] as const) {
  const { sim, settle, close } = await startWorld(forge, { defects: [{ quote: "a - b" }] });
  const repository = sim.createRepository({
    files: { ...sources(40, () => "a + b"), "AGENTS.md": "Keep it simple.\n" },
  });

  async function measure(step, change) {
    await settle();
    const requests = sim.requests.splice(0);
    rows.push({ forge, step, ...countRequests(requests), threads: change.threads().length });
    if (options.details) console.table(requests, ["method", "path", "query"]);
    return change;
  }

  const open = (term) =>
    repository.open({ files: sources(10, (at) => (at === 0 ? "a - b" : `a + b + ${term}`)) });
  await measure("cold", open(1));
  const change = await measure("warm, a new change", open(2));
  change.push(sources(1, () => "b + a"));
  await measure("warm, a fix", change);
  await close();
}
console.table(rows);
