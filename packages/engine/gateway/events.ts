import type { Plan } from "../artifact/plan.ts";
import type { ModelRequest, Prices, TokenUsage } from "../ports/model.ts";

export type Stage = "index" | "checks" | "plan" | "context" | "reviewers" | "findings";

/** What a review tells a watcher while it runs. Its text is masked, except for the plan's paths. */
export type ReviewEvent =
  | { kind: "stage"; stage: Stage }
  | { kind: "plan"; plan: Pick<Plan, "scale" | "chunks" | "tokenBudget"> }
  /** The total grows when a chunk is cut to fit the budget. */
  | { kind: "chunks"; done: number; total: number }
  | { kind: "reading" | "verifying"; paths: string[] }
  | { kind: "look-up"; subjects: string[] }
  /** An embedding has no `answer`. */
  | {
      kind: "call";
      purpose: string;
      usage: TokenUsage;
      prices?: Prices | undefined;
      answer?: { request: ModelRequest; text: string };
    };

export type OnProgress = (event: ReviewEvent) => void;
