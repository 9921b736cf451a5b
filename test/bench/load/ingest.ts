import { Agent, request } from "node:http";
import { join } from "node:path";
import { queueFolder } from "@riffle/runtime/queue/disk";
import { replay } from "@riffle/runtime/queue/journal";
import { openFaultyChanges, withDefect } from "../../support/faulty-changes.ts";
import { startServed } from "../../support/served.ts";
import { sendAtRate } from "../support/open-loop.ts";
import { rounded } from "../support/timing.ts";
import { PROBE, usageOf } from "../support/usage.ts";

const PER_SECOND = 500;
const SECONDS = 60;
const CHANGES = 500;

async function flood(isReviewing: boolean) {
  const served = await startServed("github", withDefect, { NODE_OPTIONS: PROBE });
  const { sim, server, folder } = served;
  if (!isReviewing) sim.faults.onRequest(() => new Promise(() => {}));
  openFaultyChanges(sim, CHANGES, 50);
  const openings = sim.webhooks.take().filter(({ event }) => event === "pull_request");
  const signed = await Promise.all(
    openings.map(async (delivery) => {
      const made = delivery.request(server.url);
      return { url: made.url, headers: Object.fromEntries(made.headers), body: await made.text() };
    }),
  );

  // `fetch` would cost the sender more CPU than the server spends.
  const agent = new Agent({ keepAlive: true, maxSockets: 500 });
  const accepted: string[] = [];
  const times = await sendAtRate(PER_SECOND * SECONDS, PER_SECOND, (n) => {
    const { url, headers, body } = signed[n % signed.length]!;
    const id = `load-${n}`;
    return new Promise((done) => {
      request(url, { method: "POST", agent, headers: { ...headers, "x-github-delivery": id } }, (answer) => {
        if (answer.statusCode === 202) accepted.push(id);
        answer.resume().on("end", done);
      })
        .on("error", done)
        .end(body);
    });
  });
  const { cpu } = await usageOf(served);
  agent.destroy();
  await served.close();

  const journal = await replay(join(queueFolder(folder, "review"), "journal.jsonl"));
  const queued = journal
    .steps()
    .flatMap((step) => (step.op === "add" ? JSON.parse(step.message.body).job : []));
  const kept = new Set([...queued, ...served.logged("job done")].map(({ deliveryId }) => deliveryId));
  const lost = times.sent - accepted.filter((id) => kept.has(id)).length;
  return { ...times, "CPU s": rounded(cpu / 1000), reviews: served.logged("review done").length, lost };
}

/** Signed webhooks at a steady rate. The server is then killed, and each must be done or in its queue on disk. */
export async function ingest() {
  return { "ingest alone": await flood(false), "reviewing meanwhile": await flood(true) };
}
