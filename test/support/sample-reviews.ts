import { DAY } from "@riffle/runtime/clock";
import { runIdAt, saveArtifact } from "@riffle/runtime/records/artifacts";
import { feedbackSlot } from "@riffle/runtime/records/feedback";
import type { Store } from "@riffle/runtime/store/store";
import { sampleArtifact, sampleFinding } from "./artifact.ts";

export const SAMPLE_END = Date.parse("2027-01-01T00:00:00Z");

const NAMES = ["cart", "checkout", "invoice", "session", "search", "stock", "refund", "tax"];
const DEFECTS = [
  ["correctness", undefined, "The loop reads past the last item"],
  ["correctness", "nullability", "An absent coupon is dereferenced"],
  ["correctness", undefined, "Cents are passed where euros are expected"],
  ["security", "security", "The new route skips the session check"],
  ["error-handling", "error-handling", "A failed payment is swallowed"],
  ["concurrency", undefined, "Two orders can take the last item"],
  ["performance", undefined, "One query runs for each row"],
  ["testing", "tests", "The new field has no test"],
  ["i18n", undefined, "The German locale lacks the new key"],
] as const;
const SEVERITIES = [
  "critical",
  "major",
  "major",
  "major",
  "minor",
  "minor",
  "minor",
  "minor",
  "info",
] as const;

/** Made-up reviews of a usual size, the same on every run: two of each change, over 45 days. */
export async function storeSampleReviews(store: Store, total: number): Promise<void> {
  let seed = 7;
  const below = (limit: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const pick = <T>(items: readonly T[]) => items[below(items.length)]!;
  const file = () => `src/${pick(NAMES)}/${pick(NAMES)}-${below(90)}.ts`;
  const snippet = () => {
    const startLine = 1 + below(400);
    const reason = `${pick(["calls", "defines", "tests"])} ${pick(NAMES)}Total, which ${file()} changes`;
    return {
      path: file(),
      startLine,
      endLine: startLine + below(40),
      reason,
      score: 1,
      tokens: 40 + below(500),
      cut: false,
    };
  };
  const usage = () => {
    const stage = (stage: string, milliseconds: number, modelCalls = 0, inputTokens = 0) => ({
      ...{ stage, milliseconds, modelCalls, inputTokens, outputTokens: modelCalls * 900 },
    });
    const [inputTokens, waited] = [12_000 + below(50_000), 14_000 + below(12_000) * (1 + below(3))];
    const stages = [
      ...[stage("change", below(900)), stage("index", below(2500)), stage("context", below(1200))],
      ...[
        stage("reviewers", waited),
        stage("find", waited, 2, inputTokens - 6000),
        stage("verify", 6000, 1, 6000),
      ],
    ];
    const dollars = inputTokens * 2e-6 + 0.027;
    return {
      modelCalls: 3,
      inputTokens,
      outputTokens: 2700,
      cachedTokens: 4096,
      cacheWriteTokens: 0,
      sequentialCalls: 2,
      dollars,
      stages,
    };
  };

  for (let number = 1; number <= total / 2; number++) {
    const id = pick(["shop", "billing", "mobile"]);
    const change = { repository: { forge: "github", id }, number };
    const title = `${pick(["Speed up", "Rework", "Add limits to", "Translate"])} the ${pick(NAMES)} page`;
    const day = 1 + below(45);
    const isWeekend = new Date(SAMPLE_END - day * DAY).getUTCDay() % 6 === 0;
    const opened = SAMPLE_END - (isWeekend && below(4) > 0 ? day + 2 : day) * DAY + below(DAY / 2);
    const findings = Array.from({ length: below(5) }, () => {
      const [category, skill, title] = pick(DEFECTS);
      const evidence = "for (let i = 0; i <= items.length; i++) {";
      return sampleFinding({
        path: file(),
        line: 1 + below(300),
        severity: pick(SEVERITIES),
        category,
        skill,
        title,
        evidence,
      });
    });
    const fates = findings.map(({ severity }) =>
      below(10) < (severity === "critical" || severity === "major" ? 8 : 5)
        ? "fixed"
        : pick(["dismissed", "dismissed", "resolved", "open", "open"]),
    );
    for (const again of [false, true]) {
      const time = opened + (again ? DAY / 8 : 0);
      const standing = findings.filter((_, at) => !again || fates[at] === "open");
      const earlier = findings.map((finding, at) => {
        const outcome = fates[at] === "fixed" || fates[at] === "open" ? fates[at] : "settled";
        return { ...finding, commit: "c", standing: "open", outcome, reason: "checked again" };
      });
      const artifact = sampleArtifact({
        runId: `${runIdAt(time)}-${String(number).padStart(8, "0")}`,
        createdAt: new Date(time).toISOString(),
        change: { title, url: `https://github.example/acme/${id}/pull/${number}` },
        status: below(25) === 0 ? "partial" : "complete",
        model: "sample-model",
        findings: standing.map((finding) => ({ ...finding, state: again ? "open" : "new" })),
        earlier: again ? earlier : [],
        candidates: [
          ...standing.map((finding) => ({ ...finding, outcome: "kept", reason: "the verifier traced it" })),
          {
            ...sampleFinding({ path: file() }),
            outcome: "dropped",
            reason: "its only caller checks for this",
          },
        ],
        coverage: Array.from({ length: 8 }, () => ({ path: file(), state: "reviewed", reason: "" })),
        context: Array.from({ length: 30 }, snippet),
        omittedContext: Array.from({ length: 15 }, snippet),
        usage: usage(),
      });
      await saveArtifact(store, change, artifact);
    }
    const threads = findings.map(({ fingerprint, category }, at) => {
      const thumb = Number(below(4) === 0);
      return {
        fingerprint,
        category,
        state: fates[at],
        up: fates[at] === "fixed" ? thumb : 0,
        down: fates[at] === "dismissed" ? thumb : 0,
      };
    });
    await store.put(feedbackSlot(change).key, Buffer.from(JSON.stringify({ version: 1, threads })));
  }
}
