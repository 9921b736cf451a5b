import type { Artifact } from "@riffle/engine/artifact/artifact";
import type { ReviewEvent } from "@riffle/engine/gateway/events";
import type { Policy } from "@riffle/engine/policy/policy";
import { redactionSettings } from "@riffle/engine/policy/redaction";
import { flatten } from "@riffle/engine/policy/resolve-config";
import { type ModelRequest, textsOf } from "@riffle/engine/ports/model";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { count } from "@riffle/engine/text/count";
import { paragraphs } from "@riffle/engine/text/lines";
import { printableLine } from "../output/printable.ts";
import { sectionsOf } from "../report/data/detail.ts";

/** Prints the set-up, each prompt and answer as it happens, and at the end what was used and why. */
export function startDebug(print: (text: string) => void) {
  let { mask } = createRedactor();
  const numbers = new Map<ModelRequest, number>();
  /** Where each text was first printed. */
  const printed = new Map<string, string>();
  const list = (title: string, lines: string[]) =>
    print([`== ${title}`, ...lines.map((line) => `  ${printableLine(mask(line))}`), ""].join("\n"));

  return {
    onStart({ base, head, policy }: { base: string; head: string; policy: Policy }) {
      ({ mask } = createRedactor({ ...redactionSettings(policy), enabled: true }));
      const settings = flatten(policy.config).map(
        ([key, value]) => `${key} = ${JSON.stringify(value)} (${policy.origins[key] ?? "built in"})`,
      );
      list(`Configuration for ${base}..${head}`, settings);
    },
    /** A request repeats its conversation, of which only the new end is printed. */
    onPrompt(request: ModelRequest) {
      const number = numbers.set(request, numbers.size + 1).size;
      const texts = textsOf(request);
      const repeated = texts.findIndex((text, at) => !printed.has(text) || at === texts.length - 1);
      const sources = new Set(texts.slice(0, repeated).map((text) => printed.get(text)));
      for (const text of texts) if (!printed.has(text)) printed.set(text, `prompt ${number}`);
      const heading = `== Prompt ${number}: ${request.purpose}, ${count(request.inputTokens, "token")}`;
      const earlier = repeated > 0 && `[It starts with text from ${[...sources].join(", ")}.]`;
      print(`${heading}\n${paragraphs(earlier, ...texts.slice(repeated))}\n`);
    },
    onProgress(event: ReviewEvent) {
      if (event.kind === "plan") {
        const { scale, tokenBudget, chunks } = event.plan;
        list(
          `Plan: a ${scale} change, with a budget of ${count(tokenBudget, "token")}`,
          chunks.map(
            ({ roles, paths, tokens }) =>
              `${roles.join(" + ")} on ${paths.join(", ")} (${count(tokens, "token")})`,
          ),
        );
      }
      if (event.kind !== "call" || !event.answer) return;
      const { request, text } = event.answer;
      printed.set(text, `answer ${numbers.get(request)}`);
      print(`== Answer ${numbers.get(request)}: ${count(event.usage.outputTokens, "token")}\n${text}\n`);
    },
    onEnd(artifact: Artifact) {
      const { phases, houseRules } = artifact.plan;
      list("Guidance", [`phases: ${phases.join(", ") || "none"}; house rules: ${houseRules}`]);
      for (const { title, entries } of sectionsOf(artifact))
        list(
          title,
          entries.map(({ tag, subject, reason }) => `${subject}: ${tag}${reason && `, ${reason}`}`),
        );
    },
  };
}
