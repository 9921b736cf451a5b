import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startServer } from "../../cli/serve/server.ts";
import { startSimulator } from "../simulators/start.ts";
import { memoryLog } from "../support/memory-log.ts";

export type Stage = Awaited<ReturnType<typeof startStage>>;

/** `riffle serve` in a scratch folder, connected over loopback to a simulated GitHub and GitLab. */
export async function startStage(environment: NodeJS.ProcessEnv) {
  // The model's settings pass through. Those of a real forge must not.
  const own = Object.entries(environment).filter(([name]) => !/^(GITHUB|GITLAB)_/.test(name));
  const [github, gitlab] = await Promise.all([startSimulator("github"), startSimulator("gitlab")]);
  const folder = await mkdtemp(join(tmpdir(), "riffle-demo-"));
  const forges = [github, gitlab];
  const clear = () => Promise.all([...forges.map((sim) => sim.close()), rm(folder, { recursive: true })]);
  const log = memoryLog();
  const server = await startServer({
    environment: { ...Object.fromEntries(own), ...github.env, ...gitlab.env, RIFFLE_DATA_DIR: folder },
    host: "127.0.0.1",
    port: 0,
    log,
  }).catch(async (error) => {
    await clear();
    throw error;
  });

  return {
    forges,
    /** Delivers the signed webhooks, Riffle's own included, and waits for the work that they start. */
    async deliver(): Promise<void> {
      while (forges.some((sim) => sim.webhooks.pending.length > 0)) {
        await Promise.all(forges.map((sim) => sim.webhooks.deliver(server.url)));
        await server.drain();
      }
      const failure = log.lines.find(({ message }) => message === "job failed");
      if (failure) throw new Error(`A ${failure.function} job failed: ${failure.error}`);
    },
    async stop(): Promise<void> {
      await server.stop();
      await clear();
    },
  };
}
