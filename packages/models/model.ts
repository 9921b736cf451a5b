import type { Model } from "@riffle/engine/ports/model";
import { adapt } from "./adapt.ts";
import { answerToProblem, answerToReply } from "./answer.ts";
import { OPENAI_URL, type Route, routesTo } from "./clients/routes.ts";
import { failureOf, targetOf } from "./failure.ts";
import type { Problem } from "./problem.ts";
import { withRetries } from "./retry.ts";
import type { ModelSettings } from "./settings.ts";
import { chargesForWrites } from "./wire/openai-prompt.ts";
import type { Call, Feature, Reply, Wire } from "./wire/wire.ts";

/** What worked for one model at one endpoint. It outlives a job, so a warm process pays for no rejection twice. */
interface Learned {
  route: number;
  without: ReadonlySet<Feature>;
  paysForWrites: boolean;
}
const learned = new Map<string, Learned>();

export function createModel(settings: ModelSettings, nameSetting: string): Model {
  const { provider, name, baseUrl, temperature, reasoningEffort, maxTokens = Infinity } = settings;
  const id = JSON.stringify([provider, name, temperature, reasoningEffort, settings.maxTokens]);
  const key = `${baseUrl ?? settings.region} ${id}`;
  const extensions =
    settings.openaiExtensions ?? (provider !== "bedrock" && (baseUrl ?? OPENAI_URL).startsWith(OPENAI_URL));
  const mayGuess =
    provider !== "anthropic" && !/anthropic\./.test(name) && settings.openaiExtensions === undefined;
  let routes: Promise<Route[]> | undefined;

  return {
    id,
    name,
    prices: settings.prices,
    async ask(request, signal) {
      routes ??= routesTo(settings);
      const known = learned.get(key);
      const call: Call = {
        model: name,
        request,
        maxTokens: Math.min(request.maxOutputTokens, maxTokens),
        temperature,
        reasoningEffort,
        extensions,
        paysForWrites: mayGuess && (known?.paysForWrites || chargesForWrites(name)),
        without: known?.without ?? new Set(),
      };
      const problems: Problem[] = [];
      const unreachable = new Set<Route["endpoint"]>();
      for (const [route, { endpoint, wire }] of (await routes).entries()) {
        if ((known && known.route !== route) || unreachable.has(endpoint)) continue;
        const outcome = await send(wire, call, signal);
        if ("reply" in outcome) {
          learned.set(key, {
            route,
            // Reasoning is rejected for one conversation, whose start has changed. The next may send its own.
            without: new Set([...outcome.without].filter((feature) => feature !== "past-reasoning")),
            paysForWrites: Boolean(call.paysForWrites || outcome.reply.usage?.cacheWriteTokens),
          });
          return answerToReply(outcome.reply, request);
        }
        const answer = answerToProblem(outcome.problem);
        if (answer) return answer;
        const { kind, status, message } = outcome.problem;
        // Several Regions have no Mantle, and a private network may reach only one of Bedrock's endpoints.
        if (kind === "outage" && status === undefined) unreachable.add(endpoint);
        else if (!["not-found", "rejected", "forbidden"].includes(kind)) {
          throw failureOf(outcome.problem, targetOf(settings, nameSetting));
        }
        const isAbsent = endpoint === "mantle" && !known && message.includes("ENOTFOUND");
        problems.push(isAbsent ? { ...outcome.problem, kind: "not-found" } : outcome.problem);
      }
      throw failureOf(problems.reduce(moreTelling), targetOf(settings, nameSetting));
    },
  };
}

/** An endpoint that did not answer may be the one that serves the model, so the call is worth another try. */
const moreTelling = (first: Problem, next: Problem) =>
  first.kind === "not-found" || next.kind === "outage" ? next : first;

async function send(
  wire: Wire,
  call: Call,
  signal: AbortSignal | undefined,
): Promise<{ reply: Reply; without: Call["without"] } | { problem: Problem }> {
  const outcome = await withRetries(() => wire(call, signal), signal);
  if ("value" in outcome) return { reply: outcome.value, without: call.without };
  const adapted = adapt(call, outcome.problem);
  return adapted ? send(wire, adapted, signal) : outcome;
}
