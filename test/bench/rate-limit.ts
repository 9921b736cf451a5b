// A first review of a 22,000-file repository at 100 requests a minute, and the sweeps that finish its index.
import "./support/setup.ts";
import { MINUTE, SECOND } from "@riffle/runtime/clock";
import { listPending } from "@riffle/runtime/records/pending";
import { limitRequests } from "../support/request-limit.ts";
import { startWorld } from "../support/world.ts";

const source = (n, body) => [`part${n % 200}/file${n}.ts`, `export const f${n} = (a, b) => ${body};\n`];
const sources = (count, body) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => source(n, body(n))));
const rows = [];

// GitHub lists up to 100,000 entries in one answer, and a larger tree folder by folder.
for (const [name, forge, simulator] of [
  ["GitHub", "github", {}],
  ["GitHub, tree cut short", "github", { maxTreeEntries: 10_000 }],
  ["GitLab", "gitlab", {}],
] as const) {
  const world = await startWorld(forge, { defects: [{ quote: "a - b" }], simulator });
  const { sim, clock } = world;
  const base = sources(22_000, () => "a + b");
  const change = world.open(
    sources(10, (n) => (n === 0 ? "a - b" : "b + a")),
    { base },
  );
  limitRequests(world, 100);
  const [start, started] = [clock.now(), performance.now()];
  await world.settle();
  const first = {
    "waits, s": (clock.now() - start) / SECOND,
    "work, s": Math.round(performance.now() - started) / SECOND,
    requests: sim.requests.length,
    threads: change.threads().length,
    narrowed: (await world.artifact(change)).notes.length > 0,
  };
  let sweeps = 0;
  for (; (await listPending(world.store)).indexes.length > 0 && sweeps < 20; sweeps++) {
    clock.advance(5 * MINUTE);
    await world.sweep();
    await world.settle();
  }
  rows.push({
    forge: name,
    ...first,
    "sweeps to a whole index": sweeps,
    "all requests": sim.requests.length,
  });
  if (first.threads !== 1 || first["waits, s"] + first["work, s"] > 300 || sweeps === 20)
    process.exitCode = 1;
  await world.close();
}
console.table(rows);
