import { codeFrameColumns } from "@babel/code-frame";
import type { Artifact, Cost } from "@riffle/engine/artifact/artifact";
import type { Finding } from "@riffle/engine/artifact/finding";
import { billedTokens } from "@riffle/engine/artifact/rules";
import { headline } from "@riffle/engine/render/headline";
import { count } from "@riffle/engine/text/count";
import { clip, paragraphs } from "@riffle/engine/text/lines";
import { describeCost } from "./figures.ts";
import type { Colors } from "./print.ts";
import { printable, printableLine } from "./printable.ts";
import { describePart, textSections } from "./text-sections.ts";

const COLOR = { critical: "red", major: "yellow", minor: "cyan", info: "gray" } as const;
const FRAME_LINES = 12;
const FRAME_WIDTH = 200;

/** The result comes last, where a terminal leaves it in sight. */
export function renderText(
  artifact: Artifact,
  colors: Colors,
  stateOf = ({ state }: Finding): string => state,
): string {
  const findings = artifact.findings.map((finding) => findingText(finding, stateOf(finding), colors));
  const sections = textSections(artifact).map(([title, lines]) =>
    [colors.bold(title), ...lines.map((line) => `  ${printableLine(line)}`)].join("\n"),
  );
  const text = paragraphs(
    printableLine(artifact.summary),
    walkthroughText(artifact, colors),
    ...findings,
    ...sections,
    resultText(artifact, colors),
  );
  return `${text}\n`;
}

function walkthroughText({ walkthrough }: Artifact, colors: Colors): string {
  const steps = walkthrough.flatMap(({ purpose, paths, attention }, index) => [
    `${index + 1}. ${printableLine(purpose)}`,
    `   ${colors.dim(printableLine(clip(paths.join(", "), FRAME_WIDTH)))}`,
    ...attention.map(
      ({ path, line, why }) => `   ${printableLine(`Look at ${path}${line ? `:${line}` : ""}: ${why}`)}`,
    ),
  ]);
  return steps.length > 0 ? [colors.bold("Walkthrough"), ...steps].join("\n  ") : "";
}

function findingText(finding: Finding, state: string, colors: Colors): string {
  const { priority, severity, path, line, side, category, fingerprint } = finding;
  const place = `${printableLine(path)}:${line}${side === "old" ? " (removed code)" : ""}`;
  const parts = {
    Why: finding.explanation,
    Impact: finding.impact,
    Fix: finding.suggestion,
    "Replace with": finding.replacement && `\n${finding.replacement}`,
    "Already raised by": finding.raised && [finding.raised.name, finding.raised.url].join(" ").trim(),
    Rule: finding.rule,
    Skill: finding.skill,
  };
  const details = Object.entries(parts).flatMap(([label, text]) =>
    text ? [`${colors.bold(`${label}:`)} ${printable(text).replaceAll("\n", "\n  ")}`] : [],
  );
  return [
    colors.bold(`${colors[COLOR[severity]](priority)} ${printableLine(finding.title)}`),
    `${colors.underline(place)}  ${colors.dim([category, state, fingerprint].join(" · "))}`,
    frame(finding).replace(/^>.*?\|/gm, colors[COLOR[severity]]),
    ...details,
  ]
    .join("\n")
    .replaceAll("\n", "\n   ");
}

/** Drawn from the evidence and not from the file, whose secrets are not masked. */
function frame({ evidence, line }: Finding): string {
  const lines = printable(evidence).split("\n").slice(0, FRAME_LINES);
  const source = "\n".repeat(Math.max(line - 1, 0)) + lines.map((text) => clip(text, FRAME_WIDTH)).join("\n");
  const span = { start: { line }, end: { line: line + lines.length - 1 } };
  return codeFrameColumns(source, span, { linesAbove: 0, linesBelow: 0 });
}

function describeEstimate(cost: Cost): string {
  if (cost.tokens === 0) return "The review would cost nothing: a model has no file left to read.";
  const hint = cost.dollars === undefined ? " For dollars, set RIFFLE_PRICES." : "";
  return `The review would cost about ${describeCost(cost)}.${hint}`;
}

function resultText(artifact: Artifact, colors: Colors): string {
  const { status, statusReason, verdict, findings, earlier, coverage, usage, runId, estimate } = artifact;
  if (status === "skipped") return `Nothing was reviewed: ${printableLine(statusReason ?? status)}.`;
  const fresh = findings.filter(({ state }) => state !== "open").length;
  const fixed = earlier.filter(({ standing, outcome }) => standing === "open" && outcome === "fixed").length;
  const paint =
    verdict === "clear" ? colors.green : verdict === "changes-needed" ? colors.red : colors.yellow;
  const cost = [
    count(coverage.length, "changed file"),
    ...(estimate ? [] : [count(usage.modelCalls, "model call"), count(billedTokens(usage), "token")]),
    ...(usage.dollars === undefined ? [] : [`$${usage.dollars.toFixed(4)}`]),
    `run ${runId}`,
  ];
  return [
    `${colors.bold(paint(headline(artifact)))} (${fresh} new, ${findings.length - fresh} open, ${fixed} fixed)`,
    `Status: ${status}${statusReason ? ` (${printableLine(statusReason)})` : ""}. Verdict: ${verdict}.`,
    ...(artifact.only ? [colors.yellow(printableLine(describePart(artifact)))] : []),
    ...(estimate ? [describeEstimate(estimate)] : []),
    colors.dim(printableLine(cost.join(" · "))),
  ].join("\n");
}
