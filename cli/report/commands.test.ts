import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { newRunId, saveArtifact } from "@riffle/runtime/records/artifacts";
import { rememberRepository } from "@riffle/runtime/records/repositories";
import { diskStore } from "@riffle/runtime/store/disk";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { sampleArtifact, sampleFinding } from "../../test/support/artifact.ts";
import { riffle } from "../../test/support/riffle-command.ts";

const SHOP = "https://github.example/acme/shop/pull/7";
const BILLING = "https://github.example/acme/billing/pull/7";

let folder: string;
let store: ReturnType<typeof diskStore>;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "riffle-report-"));
  store = diskStore({ data: folder, cache: folder });
  vi.stubEnv("RIFFLE_DATA_DIR", folder);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

async function save(url: string, day: number, fields = {}, forge = "github") {
  const time = Date.UTC(2024, 0, day);
  const artifact = sampleArtifact({
    runId: newRunId(time),
    createdAt: new Date(time).toISOString(),
    change: { url },
    ...fields,
  });
  await saveArtifact(store, { repository: { forge, id: url === SHOP ? "1" : "2" }, number: 7 }, artifact);
  return artifact;
}

const saveNewerFormat = () =>
  store.put("artifacts/github/9/7/20240301-000000000-00000000.json", Buffer.from('{"version":99}'));

describe("riffle explain", () => {
  it("shows the context, each candidate's fate, and tokens and time by stage", async () => {
    const finding = sampleFinding();
    const stage = (stage, milliseconds, modelCalls = 0) => ({
      ...{ stage, milliseconds, modelCalls, inputTokens: modelCalls * 600, outputTokens: modelCalls * 150 },
    });
    const { runId } = await save(SHOP, 1, {
      findings: [finding],
      candidates: [
        { ...finding, title: "Unused\u001b[2J", outcome: "dropped", reason: "the caller checks it" },
        { ...finding, outcome: "kept", reason: "confirmed" },
        { ...finding, title: "Slow", outcome: "suppressed", reason: "wont_fix (s-1)" },
      ],
      context: [
        {
          path: "src/pay.ts",
          startLine: 4,
          endLine: 9,
          reason: "calls total",
          score: 1,
          tokens: 80,
          cut: false,
        },
      ],
      usage: {
        ...sampleArtifact().usage,
        stages: [stage("index", 500), stage("reviewers", 3000), stage("find", 5000, 2)],
      },
    });
    const { stdout } = await riffle("explain", runId);
    expect(stdout).toMatch(/kept {2}P2 The loop.*\s+confirmed.*\s+dropped.*\s+the caller checks it/);
    expect(stdout).toMatch(/suppressed {2}P2 Slow, src\/cart.ts:3\s+wont_fix \(s-1\)/);
    expect(stdout).toMatch(/Context sent\s+80 tokens {2}src\/pay.ts:4-9\s+calls total/);
    expect(stdout).toMatch(/1,500 tokens {2}find\s+2 calls, 1,200 in, 300 out, 5 s/);
    expect(stdout).toMatch(/Time +3.5 s/);
    expect(stdout).toContain(finding.impact);
    expect(stdout).not.toContain("\u001b");
  });

  it("finds a change's latest review by any of its URLs, and names the others", async () => {
    const [first, second] = [await save(SHOP, 1), await save(SHOP, 2)];
    await save(BILLING, 3);
    await saveNewerFormat();
    const { stdout } = await riffle("explain", "https://github.example/Acme/Shop/pull/7/files#r1");
    expect(stdout).toMatch(
      new RegExp(`^acme/shop#7 .*\\s+Run +${second.runId}[^]*Others +${first.runId}\\n`),
    );
    expect(JSON.parse((await riffle("explain", first.runId, "--output", "json")).stdout)).toEqual(first);
  });

  it("finds a merge request on a GitLab below a path", async () => {
    const url = "https://example.org/gitlab/group/team/shop/-/merge_requests/7";
    const { runId } = await save(url, 1, {}, "gitlab");
    expect((await riffle("explain", `${url}/diffs`)).stdout).toContain(runId);
  });

  it("says why it has nothing to show", async () => {
    await save(SHOP, 1);
    await expect(riffle("explain", SHOP.replace("github.", "other."))).rejects.toThrow("add --stage");
    await expect(riffle("explain", "../x")).rejects.toThrow("Name a run id");
    await saveNewerFormat();
    await expect(riffle("explain", "20240301-000000000-00000000")).rejects.toThrow("Upgrade Riffle");
  });
});

describe("riffle report", () => {
  const reviewsIn = async (...args: string[]) =>
    /<dt>Reviews<\/dt><dd><b>(\d+)/.exec((await riffle("report", "--out", "-", ...args)).stdout)?.[1];

  it("writes a private page to the data folder, also with no reviews", async () => {
    const file = join(folder, "report.html");
    expect((await riffle("report")).stdout).toBe(`Wrote 0 reviews to file://${file}\n`);
    expect(readFileSync(file, "utf8")).toContain("No reviews are stored");
    expect(statSync(file).mode & 0o077).toBe(0);
  });

  it("narrows by date and by repository", async () => {
    await Promise.all([save(SHOP, 1), save(SHOP, 2), save(BILLING, 3)]);
    await rememberRepository(store, { forge: "github", id: "2", path: "acme/billing" }, 0);
    expect(await reviewsIn()).toBe("3");
    expect(await reviewsIn("--since", "2024-01-02")).toBe("2");
    expect(await reviewsIn("--since", "30d")).toBeUndefined();
    expect(await reviewsIn("--repository", "acme/billing")).toBe("1");
    await expect(riffle("report", "--since", "2024-02-31")).rejects.toThrow("--since takes");
  });

  it("names what it cannot read, and fails when that is everything", async () => {
    await saveNewerFormat();
    await expect(riffle("report")).rejects.toThrow("Upgrade Riffle");
    await save(SHOP, 1);
    const { stdout, stderr } = await riffle("report", "--out", "-");
    expect(stdout).toContain("leave out 1 stored object");
    expect(stderr).toContain("format version 99");
  });

  const exported = async (...args: string[]) =>
    JSON.parse((await riffle("report", "--output=json", ...args)).stdout);
  const outcome = (finding, outcome) => ({
    ...finding,
    commit: "c",
    standing: "open",
    outcome,
    reason: "checked",
  });

  it("gives a finding its final fate in every review that shows it", async () => {
    const finding = sampleFinding();
    const { runId } = await save(SHOP, 1, { findings: [finding] });
    const second = await save(SHOP, 2, {
      findings: [{ ...finding, state: "open" }],
      earlier: [outcome(finding, "open")],
    });
    await save(SHOP, 3, { earlier: [outcome(finding, "fixed")] });
    const { stdout: page } = await riffle("report", "--out", "-");
    expect(page.match(/<span class="chip fixed">Fixed<\/span><\/h4>/g)).toHaveLength(2);
    expect(page).not.toMatch(/· (new|open) ·|<dt>open</);
    for (const run of [runId, second.runId])
      expect((await riffle("explain", run)).stdout).toContain(`Fixed · ${finding.fingerprint}`);
  });

  it("counts no dry run, and lets none change a fate", async () => {
    const finding = sampleFinding();
    await save(SHOP, 1, { findings: [finding] });
    await save(SHOP, 2, {
      status: "checks-only",
      statusReason: "dry run",
      earlier: [outcome(finding, "fixed")],
    });
    await save(BILLING, 3, { status: "skipped", statusReason: "no changes" });
    await save(BILLING, 4, { status: "checks-only", statusReason: "no model is configured" });
    expect((await exported()).totals).toMatchObject({ reviews: 2, findings: 1, open: 1 });
    expect((await riffle("report", "--out", "-")).stdout).toContain("Not counted: 2 runs");
  });

  it("keeps a renamed repository together, and two of one name apart", async () => {
    await save(BILLING.replace("billing", "old"), 1);
    await save(BILLING, 2);
    await save(SHOP, 3);
    await save("https://gitlab.example/acme/shop/-/merge_requests/7", 4, {}, "gitlab");
    expect((await exported()).repositories).toMatchObject([
      { repository: "acme/billing", reviews: 2 },
      { repository: "acme/shop (github:1)", reviews: 1 },
      { repository: "acme/shop (gitlab:2)", reviews: 1 },
    ]);
  });

  it("exports tables in which no cell starts a formula", async () => {
    const titles = ["=1+1", "+1", "-1", "@SUM(A1)", " \t=1", "＝1", "a;=1", "a\r\n=1", 'a,"b"'];
    await save(SHOP, 1, {
      findings: titles.map((title, at) => sampleFinding({ title, line: at + 1, path: `${at}.ts` })),
    });
    const [header, ...rows] = (await riffle("report", "--output=csv")).stdout.trimEnd().split("\r\n");
    expect(header).toMatch(/^repository,change,.*,priority,fate,/);
    expect(rows.map((row) => /\.ts,\d+,(".*"(?=,`)|[^,]*)/.exec(row)[1])).toEqual([
      ...["'=1+1", "'+1", "'-1", "'@SUM(A1)", "'=1", "'＝1", "a;'=1", "a =1", '"a,""b"""'],
    ]);
    expect((await exported()).findings.map(({ title }) => title)).toEqual(titles);

    const file = join(folder, "out.csv");
    await riffle("report", "--out", file, "--table=repositories");
    expect(readFileSync(file, "utf8")).toMatch(
      /^repository,reviews,changes,findings,.*\r\nacme\/shop,1,1,9,/,
    );
    await expect(riffle("report", "--table=reviews")).rejects.toThrow("needs --output csv");
  });

  it("does not pass off a part of the cost as all of it", async () => {
    await save(SHOP, 1);
    expect((await riffle("report", "--out", "-")).stdout).toContain("no model price is set");
    await save(SHOP, 2, { usage: { ...sampleArtifact().usage, dollars: 0.25 } });
    expect((await riffle("report", "--out", "-")).stdout).toContain("<b>$0.25</b> without 1 unpriced review");
  });
});
