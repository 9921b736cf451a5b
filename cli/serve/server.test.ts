import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listArtifacts } from "@riffle/runtime/records/artifacts";
import { AREAS, prefixOf } from "@riffle/runtime/store/keys";
import { Command } from "commander";
import { expect, it, onTestFinished, vi } from "vitest";
import { startModelServer } from "../../test/simulators/model.ts";
import { startSimulator } from "../../test/simulators/start.ts";
import { manualClock } from "../../test/support/manual-clock.ts";
import { memoryLog } from "../../test/support/memory-log.ts";
import { BUG, DEFECTS } from "../../test/support/pipeline.ts";
import { scriptedAnswer } from "../../test/support/scripted-answers.ts";
import { COMMANDS } from "../commands.ts";
import { openDeployment } from "../deployment.ts";
import { startServer } from "./server.ts";

async function setUp(beforeAnswer = (_text) => {}) {
  const forge = await startSimulator("github");
  const model = await startModelServer(async ({ text }) => {
    await beforeAnswer(text);
    return scriptedAnswer(text, DEFECTS);
  });
  const folder = mkdtempSync(join(tmpdir(), "riffle-serve-"));
  const environment = {
    ...forge.env,
    RIFFLE_DATA_DIR: folder,
    RIFFLE_MODEL: "scripted",
    OPENAI_BASE_URL: model.url,
  };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  const clock = manualClock();
  const running = new Set();
  onTestFinished(async () => {
    await Promise.all([...running].map((server) => server.stop()));
    await Promise.all([forge.close(), model.close()]);
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  async function start(port = 0) {
    const server = await startServer({ environment, host: "127.0.0.1", port, log: memoryLog(), clock });
    running.add(server);
    return { ...server, stop: () => running.delete(server) && server.stop() };
  }
  const open = () => forge.createRepository({ files: { "README.md": "# Shop\n" } }).open({ files: BUG });
  return { forge, model, clock, start, open };
}

async function riffle(name, ...args) {
  const printed = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    const command = new Command(name).exitOverride();
    (await COMMANDS[name].load()).define(command);
    await command.parseAsync(args, { from: "user" });
    return printed.mock.calls.join("\n");
  } finally {
    printed.mockRestore();
  }
}

it("stops in the middle of two parallel reviews, and finishes both after a restart", async () => {
  let waiting = 0;
  let hanging = true;
  const { forge, model, start, open } = await setUp((text) =>
    hanging && text.includes('"verdicts":[{') ? new Promise(() => waiting++) : undefined,
  );
  const changes = [open(), open()];
  const first = await start();
  await forge.webhooks.deliver(first.url);
  await vi.waitUntil(() => waiting === 2, { timeout: 30_000 });
  await first.stop();
  hanging = false;
  await (await start()).drain();
  expect(changes.map((change) => change.threads().length)).toEqual([1, 1]);
  expect(model.calls.filter(({ text }) => !text.includes('"verdicts":[{'))).toHaveLength(4);
});

it("says that its port is taken, and leaves its data free for the next start", async () => {
  const { forge, start } = await setUp();
  await expect(start(Number(new URL(forge.url).port))).rejects.toThrow("--port");
  expect((await fetch(`${(await start()).url}/health`)).status).toBe(200);
});

it("obeys mode, redrive and purge while it runs", async () => {
  const { forge, clock, start, open } = await setUp();
  const server = await start();
  const [piloted, other] = [open(), open()];
  const { ref } = piloted.repository;
  expect(await riffle("mode", "shadow", ref.path)).toContain(`${ref.path} is shadow`);
  forge.faults.add({ on: new RegExp(`${other.repository.ref.path}/compare`), status: 403, times: 5 });
  await forge.webhooks.deliver(server.url);
  for (let attempt = 0; attempt < 6; attempt++) {
    await server.drain();
    clock.advance(2000);
  }
  expect(await riffle("redrive")).toBe(
    "review: 1 dead letter queued again\npublish: 0 dead letters queued again",
  );
  await server.drain();
  expect([piloted.threads().length, other.threads().length]).toEqual([0, 1]);

  const { store } = await openDeployment(undefined);
  await riffle("purge", ref.path, "--dry-run");
  expect(await listArtifacts(store)).toHaveLength(2);
  expect(await riffle("purge", `github:${ref.path}`)).toContain("Its mode stays shadow");
  const left = await Promise.all(AREAS.map((area) => store.list(prefixOf(area, ref))));
  expect(left.flat().map(({ key }) => key)).toEqual([`state/github/${ref.id}/mode.json`]);
  expect(await listArtifacts(store)).toMatchObject([{ repository: { id: other.repository.ref.id } }]);
  await expect(riffle("purge", "acme/absent")).rejects.toThrow("No repository acme/absent");
  await expect(riffle("purge", "..")).rejects.toThrow("Name the repository");
});
