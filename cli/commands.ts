import type { Command } from "commander";

interface CommandEntry {
  summary: string;
  alias?: string;
  /** Each follows `riffle NAME`. */
  examples?: string[];
  /** Options that only `--help-all` lists. */
  rare?: string[];
  /** Only the command that is asked for is loaded, which keeps start-up short. */
  load(): Promise<{ define(command: Command): void | Promise<void> }>;
}

const BATCH = ["--requests", "--answers"];

const JOBS: Record<string, Record<string, CommandEntry>> = {
  "Review a change": {
    review: {
      summary: "review local work, a patch or a pull request",
      alias: "run",
      examples: ["--dry-run", "--staged --fail-on major", "--only 'src/api/**'", "URL --post"],
      rare: "--head --diff --also --reviewers --phase --skill-set --context --dependency --save --automatic --afresh".split(
        " ",
      ),
      load: () => import("./commands/review.ts"),
    },
    explain: {
      summary: "show why a review said what it said",
      examples: ["", "URL --stage production"],
      load: () => import("./commands/explain.ts"),
    },
  },
  "Teach it your team's ways": {
    init: { summary: "write a starting configuration and rules", load: () => import("./commands/init.ts") },
    config: {
      summary: "check the configuration and show its values",
      load: () => import("./commands/config.ts"),
    },
    skills: {
      summary: "list, validate or create review skills",
      examples: ["new dropped-errors", "validate"],
      load: () => import("./commands/skills.ts"),
    },
    learn: {
      summary: "propose rules from the team's review threads",
      examples: ["--estimate", "acme/shop --since 90d --budget 2usd"],
      load: () => import("./commands/learn.ts"),
    },
    suppression: {
      summary: "add, list or remove dismissed findings",
      load: () => import("./commands/suppression.ts"),
    },
    memory: {
      summary: "list, export or import what Riffle remembers",
      load: () => import("./commands/memory.ts"),
    },
  },
  "Measure it": {
    backtest: {
      summary: "replay merged changes: what it catches, at what cost",
      examples: ["--estimate", "--regressions --limit 10 --budget 5usd"],
      rare: ["--judge", "--save-cases", "--afresh", ...BATCH],
      load: () => import("./commands/backtest.ts"),
    },
    report: {
      summary: "write an HTML page over the stored reviews",
      examples: ["--stage production --since 30d", "--out findings.csv"],
      load: () => import("./commands/report.ts"),
    },
    eval: {
      summary: "score reviews of labelled changes",
      examples: ["--cases cases.jsonl --repos ~/clones --gate"],
      rare: ["--no-context", "--no-surroundings", "--lift", "--comments", "--ledger", ...BATCH],
      load: () => import("./commands/eval.ts"),
    },
  },
  "Work with coding agents": {
    mcp: {
      summary: "serve an agent over standard input and output",
      load: () => import("./commands/mcp.ts"),
    },
    intent: { summary: "enable or show Intent Documents", load: () => import("./commands/intent.ts") },
  },
  "Run it for a team": {
    setup: {
      summary: "connect a forge",
      rare: ["--rotate-secret", "--drop-previous-secret"],
      load: () => import("./commands/setup.ts"),
    },
    serve: { summary: "run the webhook pipeline in one process", load: () => import("./commands/serve.ts") },
    doctor: { summary: "check a deployment and print each fix", load: () => import("./commands/doctor.ts") },
    mode: {
      summary: "turn reviews on, off or to shadow",
      examples: ["shadow acme/shop --stage production"],
      rare: ["--repo"],
      load: () => import("./commands/mode.ts"),
    },
    redrive: { summary: "replay the dead-letter queues", load: () => import("./commands/redrive.ts") },
    purge: {
      summary: "delete all that is stored about a repository",
      load: () => import("./commands/purge.ts"),
    },
  },
};

export const COMMANDS = Object.fromEntries(Object.values(JOBS).flatMap((job) => Object.entries(job)));

const FIRST_STEPS = [
  "review --dry-run      check and estimate the cost, with no model",
  "review                review this branch with the model in RIFFLE_MODEL",
  "backtest --estimate   forecast a month's cost from the history",
  "review --help         list a command's options",
];

const examplesOf = (lines: string[]) =>
  ["\nExamples:", ...lines.map((line) => `  riffle ${line}`.trimEnd())].join("\n");

function shortenHelp(command: Command, rare: readonly string[]): void {
  for (const step of command.commands) shortenHelp(step, rare);
  const hidden = command.options.filter(({ long = "" }) => rare.includes(long));
  for (const option of hidden) option.hideHelp();
  if (hidden.length === 0) return;
  command.option("--help-all", "also list the rarely used options").on("option:help-all", () => {
    for (const option of hidden) option.hideHelp(false);
    command.help();
  });
}

/** Lists every command, and defines the one that `args` ask for. */
export async function addCommands(program: Command, [first, second]: readonly string[]): Promise<void> {
  const asked = first === "help" ? second : first;
  program.addHelpText("after", examplesOf(FIRST_STEPS));
  program.configureHelp({ subcommandTerm: (command) => [command.name(), ...command.aliases()].join("|") });
  for (const [job, entries] of Object.entries(JOBS)) {
    program.commandsGroup(`${job}:`);
    for (const [name, { summary, alias, examples, rare = [], load }] of Object.entries(entries)) {
      const command = program.command(name).description(summary);
      if (alias) command.alias(alias);
      if (asked !== name && (!alias || asked !== alias)) continue;
      await (await load()).define(command);
      shortenHelp(command, rare);
      if (examples) command.addHelpText("after", examplesOf(examples.map((words) => `${name} ${words}`)));
    }
  }
  program.commandsGroup("Help:").helpCommand(true);
}
