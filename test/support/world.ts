import { SECOND } from "@riffle/runtime/clock";
import { listArtifacts, readArtifact } from "@riffle/runtime/records/artifacts";
import { createPipeline } from "../../cli/serve/pipeline.ts";
import type {
  Files,
  ForgeName,
  OpenOptions,
  SimulatedChange,
  SimulatorOptions,
} from "../simulators/simulator.ts";
import { startSimulator } from "../simulators/start.ts";
import { manualClock } from "./manual-clock.ts";
import { memoryLog } from "./memory-log.ts";
import { memoryQueue } from "./memory-queue.ts";
import { memoryStore } from "./memory-store.ts";
import { type ScriptedDefect, scriptedAnswer, scriptedModels } from "./scripted-answers.ts";

export interface WorldOptions {
  /** The default branch of each repository that `open` makes. */
  base?: Files;
  defects?: ScriptedDefect[];
  /** Settings beside the simulator's. Setting `RIFFLE_MODEL`, even to "", turns the scripted model off. */
  env?: Record<string, string>;
  simulator?: SimulatorOptions;
}

/** Answers a prompt as `scriptedModels` does. With no answer, the model reports `world.defects`. */
type Script = (prompt: string) => object | string | undefined | Promise<object | string | undefined>;

export type World = Awaited<ReturnType<typeof startWorld>>;

const MAX_ROUNDS = 200;

/** The real ingest, review, publish and sweep against one simulated forge: in process, on a clock that tests move. */
export async function startWorld(forge: ForgeName, options: WorldOptions = {}) {
  const clock = manualClock();
  const sim = await startSimulator(forge, {
    listen: false,
    quickDiffs: true,
    now: clock.now,
    ...options.simulator,
  });
  const switches = structuredClone(sim.switches);
  let pipeline: ReturnType<typeof createPipeline>;

  function blank() {
    const models = scriptedModels(
      async (prompt) => (await world.script?.(prompt)) ?? scriptedAnswer(prompt, world.defects),
    );
    return {
      models,
      /** Every prompt that the model was sent. */
      prompts: models.prompts,
      defects: options.defects ?? [],
      script: undefined as Script | undefined,
      store: memoryStore(clock.now),
      queues: { review: memoryQueue(clock.now), publish: memoryQueue(clock.now) },
      log: memoryLog(),
      /** The URL of every request for the forge. */
      fetched: [] as string[],
    };
  }

  const world = {
    forge,
    sim,
    clock,
    ...blank(),

    /** A new process on the same store and queues, with these settings on top. */
    restart(env: Record<string, string> = {}): void {
      const environment = { GITLAB_NOTES_PER_MINUTE: "1000000", ...sim.env, ...options.env, ...env };
      pipeline = createPipeline({
        ...{ environment, clock, store: world.store, log: world.log },
        ...{ reviewQueue: world.queues.review, publishQueue: world.queues.publish },
        modelsFor: "RIFFLE_MODEL" in environment ? undefined : () => world.models,
        fetch(input, init) {
          world.fetched.push(input instanceof Request ? input.url : String(input));
          return sim.fetch(input, init);
        },
      });
    },
    /** As it started, at less cost than a new world. */
    reset(): void {
      sim.reset();
      Object.assign(sim.switches, structuredClone(switches));
      Object.assign(world, blank());
      world.restart();
    },
    pipeline: () => pipeline,

    /** Opens a change in a new repository. Its webhooks wait. */
    open(
      files: Files,
      { base = options.base, ...details }: OpenOptions & { base?: Files } = {},
    ): SimulatedChange {
      const repository = sim.createRepository({ files: base });
      return repository.open({ files, ...details });
    },
    async review(files: Files, details: OpenOptions & { base?: Files } = {}): Promise<SimulatedChange> {
      const change = world.open(files, details);
      await world.settle();
      return change;
    },
    async push(change: SimulatedChange, files: Files): Promise<void> {
      change.push(files);
      await world.settle();
    },

    /** Sends the waiting webhooks to ingest, and resolves to its answers' statuses. */
    deliver: () => sim.webhooks.deliver((request) => pipeline.app.fetch(request)),
    /** Works one queue until nothing in it is ready. */
    run(stage: "review" | "publish"): Promise<boolean> {
      clock.advance(SECOND);
      return pipeline.consumers[stage].drain();
    },
    sweep: () => pipeline.sweep(new AbortController().signal),
    /** Delivers and works, moving the clock over retries, until no webhook or job is left. It does not sweep. */
    async settle(): Promise<void> {
      for (let round = 0; round < MAX_ROUNDS; round++) {
        await world.deliver();
        const worked = [await world.run("review"), await world.run("publish")].includes(true);
        const depths = await Promise.all(Object.values(world.queues).map((queue) => queue.depth()));
        if (sim.webhooks.pending.length === 0 && depths.every(({ pending }) => pending === 0)) return;
        if (!worked) clock.advance(60 * SECOND);
      }
      throw new Error(`The pipeline did not come to rest: ${JSON.stringify(world.log.lines.slice(-5))}`);
    },

    /** The change's latest stored review. */
    async artifact({ repository, number }: SimulatedChange) {
      const [latest] = await listArtifacts(world.store, { repository: repository.ref, number });
      if (!latest) throw new Error(`No review is stored: ${JSON.stringify(world.log.lines.slice(-5))}`);
      return (await readArtifact(world.store, latest))!;
    },
    writes: () => sim.requests.filter(({ kind }) => kind === "write"),
    close: () => sim.close(),
  };
  world.restart();
  return world;
}
