import type { Command } from "commander";

interface CommandEntry {
  summary: string;
  alias?: string;
  /** Only the command that is asked for is loaded, which keeps start-up short. */
  load(): Promise<{ define(command: Command): void }>;
}

export const COMMANDS: Record<string, CommandEntry> = {
  review: {
    summary: "review local work, a patch or a pull request",
    alias: "run",
    load: () => import("./commands/review.ts"),
  },
  backtest: {
    summary: "replay merged changes: what would it have caught, and at what cost",
    load: () => import("./commands/backtest.ts"),
  },
  init: { summary: "write a starting configuration and rules", load: () => import("./commands/init.ts") },
  config: {
    summary: "check the configuration and show its values",
    load: () => import("./commands/config.ts"),
  },
  skills: { summary: "list, validate or create review skills", load: () => import("./commands/skills.ts") },
  suppression: {
    summary: "add, list or remove dismissed findings",
    load: () => import("./commands/suppression.ts"),
  },
  memory: {
    summary: "list memory, or copy it between a deployment and the repository",
    load: () => import("./commands/memory.ts"),
  },
  learn: {
    summary: "propose rules from the team's review comments and dismissals",
    load: () => import("./commands/learn.ts"),
  },
  explain: {
    summary: "show why a stored review said what it said",
    load: () => import("./commands/explain.ts"),
  },
  report: {
    summary: "write an HTML page over the stored reviews",
    load: () => import("./commands/report.ts"),
  },
  mcp: {
    summary: "serve coding agents over standard input and output",
    load: () => import("./commands/mcp.ts"),
  },
  intent: { summary: "enable or show Intent Documents", load: () => import("./commands/intent.ts") },
  eval: { summary: "measure review quality on labelled changes", load: () => import("./commands/eval.ts") },
  serve: { summary: "run the webhook pipeline in one process", load: () => import("./commands/serve.ts") },
  setup: { summary: "connect a forge", load: () => import("./commands/setup.ts") },
  doctor: { summary: "check a deployment and print each fix", load: () => import("./commands/doctor.ts") },
  mode: { summary: "turn reviews on, off or to shadow", load: () => import("./commands/mode.ts") },
  redrive: { summary: "replay the dead-letter queues", load: () => import("./commands/redrive.ts") },
  purge: {
    summary: "delete all that is stored about a repository",
    load: () => import("./commands/purge.ts"),
  },
};
