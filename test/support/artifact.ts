import { Artifact } from "@riffle/engine/artifact/artifact";
import { Finding, PRIORITY } from "@riffle/engine/artifact/finding";
import { digest } from "@riffle/engine/text/digest";

/** A new, anchored finding. Its fingerprint follows its path and line unless one is given. */
export function sampleFinding(fields: Partial<Finding> = {}): Finding {
  const { path = "src/cart.ts", line = 3, endLine = line, severity = "major" } = fields;
  const point = (newLine: number) => ({ kind: "added", oldLine: 0, newLine });
  return Finding.parse({
    fingerprint: digest(path, line).slice(0, 16),
    ...{ path, side: "new", line, endLine, severity, priority: PRIORITY[severity] },
    category: "correctness",
    title: "The loop reads past the last item",
    evidence: `code at line ${line};`,
    source: "model",
    explanation: "`i <= items.length` runs once too often.",
    impact: "Every checkout throws.",
    suggestion: "Stop before `items.length`.",
    anchor: { path, oldPath: path, start: point(line), end: point(endLine) },
    reviewers: ["bug-hunter"],
    state: "new",
    late: false,
    ...fields,
  });
}

type Fields = Partial<Omit<Artifact, "policy" | "change">> & {
  policy?: Partial<Artifact["policy"]>;
  change?: Partial<Artifact["change"]>;
};

/** A complete review with no findings. */
export function sampleArtifact({ policy, change, ...fields }: Fields = {}): Artifact {
  return Artifact.parse({
    version: 1,
    runId: "run-1",
    createdAt: "2027-01-01T00:00:00.000Z",
    change: {
      url: "http://127.0.0.1/acme/shop/pull/1",
      id: "change",
      title: "Total the cart",
      base: "b".repeat(40),
      head: "a".repeat(40),
      ...change,
    },
    status: "complete",
    verdict: "clear",
    suggestedLoopSignal: "CONVERGED",
    summary: "Adds up the prices in a cart.",
    plan: {
      ...{ phases: [], selectedSkills: [], skippedSkills: [], rules: [], houseRules: "absent" },
      ...{ scale: "small", reviewers: [], chunks: [], tokenBudget: 1000 },
    },
    policy: {
      digest: "p",
      problems: [],
      editedFiles: [],
      risks: [],
      maxInlineComments: 10,
      language: "en",
      ...policy,
    },
    ...{
      findings: [],
      earlier: [],
      candidates: [],
      questions: [],
      context: [],
      omittedContext: [],
      notes: [],
    },
    coverage: [{ path: "src/cart.ts", state: "reviewed", reason: "" }],
    redaction: { hits: {}, deniedPaths: [] },
    usage: {
      modelCalls: 2,
      inputTokens: 1200,
      outputTokens: 300,
      cachedTokens: 0,
      cacheWriteTokens: 0,
      sequentialCalls: 2,
      stages: [],
    },
    ...fields,
  });
}
