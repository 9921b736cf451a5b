import { randomUUID } from "node:crypto";
import type { Model } from "@riffle/engine/ports/model";
import { createModels } from "@riffle/models/create";
import { attempt, type Diagnosis, fail, ok, warn } from "@riffle/platforms/admin/diagnosis";
import { readMode } from "@riffle/runtime/records/mode";
import { modelSettings } from "@riffle/runtime/settings/models";
import { prefixOf } from "@riffle/runtime/store/keys";
import type { Deployment } from "../deployment.ts";
import { commandFor } from "./advice.ts";

const MODEL_TIME_LIMIT_MS = 60_000;
const BACKLOG = 100;

async function ping(model: Model): Promise<Diagnosis[]> {
  const json = {
    type: "object",
    properties: { ok: { type: "boolean" } },
    required: ["ok"],
    additionalProperties: false,
  };
  const { ending, text } = await model.ask(
    {
      purpose: "ping",
      system: 'Answer with the JSON {"ok":true}.',
      turns: [{ role: "user", text: "Are you there?" }],
      schema: { name: "ping", json },
      inputTokens: 12,
      // A reasoning model spends some of these before it answers.
      maxOutputTokens: 2000,
    },
    AbortSignal.timeout(MODEL_TIME_LIMIT_MS),
  );
  const subject = `Model ${model.name}`;
  if (ending === "complete" && /"ok"\s*:\s*true/.test(text)) return [ok(subject, "answers")];
  const detail =
    ending === "complete"
      ? "did not answer with the JSON that was asked for"
      : `its answer ended as ${ending}`;
  return [fail(subject, detail, "Choose a model that supports structured output, in RIFFLE_MODEL.")];
}

export function diagnoseModels({ environment }: Deployment): Promise<Diagnosis[]> {
  const fix = "Check the model's name, key, address and quota: RIFFLE_MODEL and the provider's settings.";
  return attempt("Model", fix, async () => {
    const settings = modelSettings(environment);
    const models = settings && (await createModels(settings));
    if (!models)
      return [
        warn("Model", "none is set, so only the model-free checks run", "Set RIFFLE_MODEL and its key."),
      ];
    const distinct = models.verifier.id === models.main.id ? [models.main] : [models.main, models.verifier];
    return (
      await Promise.all(distinct.map((model) => attempt(`Model ${model.name}`, fix, () => ping(model))))
    ).flat();
  });
}

function accessAdvice({ stage }: Deployment): string {
  return stage
    ? `Check that your AWS credentials may use it, or deploy stage ${stage} again.`
    : "Check that RIFFLE_DATA_DIR is writable and has room.";
}

export async function diagnoseQueues(deployment: Deployment): Promise<Diagnosis[]> {
  const redrive = `Read the log for the cause, then run ${commandFor("redrive", deployment.stage)}.`;
  const found = Object.entries(deployment.queues).map(([name, queue]) => {
    const subject = `The ${name} queue`;
    return attempt(subject, accessAdvice(deployment), async () => {
      const { pending, dead } = await queue.depth();
      const detail = `${pending} pending, ${dead} dead`;
      if (dead > 0) return [fail(subject, detail, redrive)];
      return [
        pending > BACKLOG ? warn(subject, detail, `Read the ${name} function's log.`) : ok(subject, detail),
      ];
    });
  });
  return (await Promise.all(found)).flat();
}

export function diagnoseStore(deployment: Deployment): Promise<Diagnosis[]> {
  const { store, stage } = deployment;
  const subject = stage ? "The bucket" : "The data folder";
  return attempt(subject, accessAdvice(deployment), async () => {
    const key = `${prefixOf("cache")}doctor-${randomUUID()}`;
    const create = () => store.putIf(key, Buffer.from(key), undefined);
    const works = (await create()) && !(await create()) && (await store.get(key)) !== undefined;
    await store.delete(key);
    const mode = await readMode(store);
    return [
      works
        ? ok(subject, "reads, and writes conditionally")
        : fail(
            subject,
            "a conditional write misbehaved",
            "Use a store that honours If-None-Match, as S3 does.",
          ),
      mode === "on"
        ? ok("Mode", mode)
        : warn("Mode", `${mode}, so nothing is posted`, `Run ${commandFor("mode on", stage)}.`),
    ];
  });
}
