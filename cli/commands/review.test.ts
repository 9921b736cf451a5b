import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { AWKWARD, expectAwkwardReview } from "../../test/scenarios/awkward-files.ts";
import { GUIDED, guide } from "../../test/scenarios/guided-change.ts";
import { startModelServer } from "../../test/simulators/model.ts";
import { startSimulator } from "../../test/simulators/start.ts";
import { gitFolder, removeScratchFolders, scratchFolder } from "../../test/support/git-folder.ts";
import { riffle } from "../../test/support/riffle-command.ts";
import * as print from "../output/print.ts";

process.env.RIFFLE_DATA_DIR = scratchFolder();
const SECRET = ["ghp", "Zq8vN2xK7pLm4Rt9Wb3Yc6Hd1Fg5Js0AeUi7"].join("_");
const fee = (body) => ({ "fee.js": `export function computeFee(amount) {\n  ${body}\n}\n` });
const [START, BROKEN, FIXED] = [fee("return amount;"), fee("return amount / 0;"), fee("return amount / 2;")];
const defects = [{ quote: "amount / 0", title: "Divides by \x1b[2Jzero\x9b" }];

const model = await startModelServer(({ text }) => {
  if (text.includes("lookItUp") && !/# (Looked up|Candidates)/.test(text))
    return {
      findings: guide(text, defects).findings,
      lookUps: [
        { kind: "usages", query: "computeFee" },
        { kind: "read", path: "fee.js", startLine: 1, endLine: 3 },
      ],
    };
  if (text.includes("You summarize source code")) return { file: "Computes a fee.", functions: [] };
  return text.includes("garble") ? "no JSON" : guide(text, [...defects, ...AWKWARD.defects]);
});
const setEnv = (settings) => {
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
};
const useModel = () => setEnv(model.env);
const json = async (...args) => JSON.parse((await riffle("review", ...args, "--output=json")).stdout);

afterEach(() => vi.unstubAllEnvs());
afterAll(async () => {
  await model.close();
  removeScratchFolders();
});

test("a branch's findings are new, open, fixed and returned, and a dry run forgets none", async () => {
  useModel();
  const repo = gitFolder(START);
  repo.write(BROKEN);
  const first = await riffle("review", repo.root, "--fail-on=major");
  expect(first.code).toBe(2);
  expect(first.stdout).toMatch(/fee\.js:2.*\n.*> 2 \| +return amount \/ 0;/);
  expect(first.stdout).toContain("(1 new, 0 open, 0 fixed)");
  expect(first.stdout + first.stderr).not.toMatch(/(?!\n)\p{Cc}/u);
  expect((await riffle("review", repo.root)).stdout).toContain("(0 new, 1 open, 0 fixed)");

  repo.write(FIXED);
  const calls = model.calls.length;
  expect(await json(repo.root, "--dry-run")).toMatchObject({ status: "checks-only" });
  expect(model.calls).toHaveLength(calls);
  expect(await json(repo.root)).toMatchObject({
    suggestedLoopSignal: "CONVERGED",
    earlier: [{ standing: "open", outcome: "fixed" }],
  });

  repo.write(BROKEN);
  expect(await json(repo.root)).toMatchObject({ suggestedLoopSignal: "STOP_OSCILLATED" });
  repo.git("checkout", "-qb", "other");
  expect((await json(repo.root)).findings).toMatchObject([{ state: "new" }]);
});

test("awkward paths, encodings, links, submodules and modes are reviewed, before and after a commit", async () => {
  useModel();
  const repo = gitFolder(AWKWARD.before);
  repo.git("switch", "-qc", "work");
  repo.write(AWKWARD.after);
  chmodSync(join(repo.root, "run.sh"), 0o755);
  symlinkSync("crlf.sql", join(repo.root, "latest"));
  mkdirSync(join(repo.root, "vendor"));
  repo.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor`);
  expectAwkwardReview(await json(repo.root));
  repo.commit({});
  repo.git("switch", "-qc", "other");
  expectAwkwardReview(await json(repo.root, "--base=main", "--head=other"));
});

test("an embedding model gets summaries after a review, and none after a dry run", async () => {
  setEnv({ ...model.env, RIFFLE_EMBEDDING_MODEL: "embedder" });
  const repo = gitFolder(START);
  repo.write(FIXED);
  const calls = model.calls.length;
  await riffle("review", repo.root, "--dry-run");
  expect(model.calls).toHaveLength(calls);
  expect((await riffle("review", repo.root)).code).toBe(0);
  expect(model.calls.slice(calls).map(({ protocol }) => protocol)).toContain("embeddings");
});

test("--fail-on takes a priority and spares an exempt path; explain and purge find the local review", async () => {
  const riskMap = "rules:\n  - pattern: spikes/**\n    action: comment_only\n";
  const repo = gitFolder({ ...START, ".riffle/risk-map.yaml": riskMap });
  repo.write({ "spikes/a.test.js": 'it.only("tries", run);\n' });
  expect(await riffle("review", repo.root, "--fail-on=P2")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("only the model-free checks"),
  });
  repo.write({ "b.test.js": 'it.only("adds", run);\n' });
  expect((await riffle("review", repo.root, "--fail-on=P2")).code).toBe(2);
  await riffle("review", gitFolder(START).root);
  const cwd = process.cwd();
  process.chdir(join(repo.root, "spikes"));
  expect((await riffle("explain").finally(() => process.chdir(cwd))).stdout).toContain("b.test.js:1");
  await riffle("purge", repo.root);
  await expect(riffle("explain", repo.root)).rejects.toThrow(`No review of ${repo.root} is stored`);
  expect((await json(repo.root)).earlier).toEqual([]);
});

test("--focus reaches the reviewers of files that were not read with it, and --output prompt briefs an agent", async () => {
  useModel();
  const repo = gitFolder(START);
  repo.write(BROKEN);
  const isAsked = async (...args) => {
    const calls = model.calls.length;
    await riffle("review", repo.root, ...args);
    return model.calls.slice(calls).some(({ text }) => text.includes("\nrounding\n"));
  };
  expect([await isAsked(), await isAsked("--focus=rounding"), await isAsked("--focus=rounding")]).toEqual([
    false,
    true,
    false,
  ]);
  const { stdout } = await riffle("review", repo.root, "--output=prompt");
  expect(stdout).toMatch(/^Fix these.*At: fee.js:2\n {2}Code:\n +return amount \/ 0;.*Fix: Use/s);
  expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
  repo.write(fee("return garble;"));
  expect((await riffle("review", repo.root, "--output=prompt")).stdout).toContain("no all-clear");
});

test("the terminal shows the walkthrough", async () => {
  useModel();
  const repo = gitFolder(START);
  repo.write(GUIDED);
  expect((await riffle("review", repo.root)).stdout).toMatch(
    /Walkthrough\n {2}1\. Define.*Look at src\/coupons.js:41/s,
  );
});

test("an incomplete review exits 3 and does not converge", async () => {
  useModel();
  const repo = gitFolder(START);
  repo.write(fee("return garble;"));
  const { code, stdout } = await riffle("review", repo.root, "--output=json");
  expect([code, JSON.parse(stdout).suggestedLoopSignal]).toEqual([3, "NO_SIGNAL"]);
});

test("--dry-run --debug shows what was used and why, with no secret", async () => {
  const repo = gitFolder({
    ...START,
    "cart.js": 'import { computeFee } from "./fee.js";\nexport const total = () => computeFee(7);\n',
    ".riffle.yaml": "review:\n  language: ja\n",
    ".riffle/rules.md": `Fees are whole cents. ${SECRET}\n`,
  });
  repo.write(fee(`return charge("${SECRET}");`));
  const sarif = join(scratchFolder(), "out.sarif");
  const { stdout, stderr } = await riffle(
    "review",
    repo.root,
    "--dry-run",
    "--debug",
    "--reviewers=test-gap",
    `--save=sarif=${sarif}`,
  );
  for (const shown of [
    'review.language = "ja" (.riffle.yaml:2)',
    'review.reviewers = ["test-gap"] (the command line)',
    ".riffle/rules.md: used, applies to every file",
    "adr-consistency: skipped, ",
    "cart.js:",
    'charge("<REDACTED:githubToken>")',
  ])
    expect(stderr).toContain(shown);
  expect(JSON.parse(readFileSync(sarif, "utf8")).runs[0].results).toHaveLength(1);
  expect(stdout + stderr + readFileSync(sarif)).not.toContain(SECRET);
});

test("CI's log follows a review, and --debug prints each turn once, as it happens", async () => {
  setEnv({ ...model.env, CI: "true", RIFFLE_PRICES: "2,10" });
  const repo = gitFolder(START);
  repo.write(fee("return amount / 0; // lookItUp"));
  const { stderr } = await riffle("review", repo.root, "--debug");
  const steps = [
    "== Configuration",
    "== Plan",
    "riffle: Reading fee.js",
    "== Prompt 1: find",
    "== Answer 1",
    "Looking up usages of computeFee; fee.js:1-3",
    "== Prompt 2: follow-up",
    "text from prompt 1, answer 1",
    "riffle: Verifying",
    "1 of 1 chunks done · [\\d.]+K tokens, \\$0",
    "== Candidates",
  ];
  expect(stderr).toMatch(new RegExp(steps.join(".*"), "s"));
  for (const once of ["# Code to review", '"query":"computeFee"']) expect(stderr.split(once)).toHaveLength(2);
});

test("--dry-run estimates what is still to pay, within the budget", async () => {
  const repo = gitFolder(START);
  repo.write(BROKEN);
  expect((await riffle("review", repo.root, "--dry-run")).stdout).toMatch(
    /would cost about [\d.]+K tokens. For dollars/,
  );
  setEnv({ RIFFLE_PRICES: "2,10", RIFFLE_MODEL: "keyless" });
  const estimate = async (...args) => (await json(repo.root, "--dry-run", ...args)).estimate;
  const cold = await estimate();
  expect(cold.dollars).toBeGreaterThan((cold.tokens * 2) / 1e6);
  useModel();
  expect((await json(repo.root)).estimate).toBeUndefined();
  expect(await estimate()).toEqual({ tokens: 0, dollars: 0 });
  expect((await estimate("--afresh")).tokens).toBeGreaterThan(cold.tokens * 0.9);
  setEnv({ RIFFLE_REVIEW_TOKENS: "3000" });
  expect((await estimate("--afresh")).tokens).toBe(3000);
});

test("--only answers for its part, reuses whole reviews, and changes nothing that they remember", async () => {
  useModel();
  const repo = gitFolder({ ...START, "lib/tax.js": "export const tax = 1;\n" });
  repo.write({ ...BROKEN, "lib/tax.js": "export const tax = 2;\n", "a.test.js": 'it.only("adds", run);\n' });
  const part = await riffle("review", repo.root, "--only=lib", "--fail-on=major");
  expect(part.code).toBe(0);
  expect(part.stdout).toMatch(
    /Not shown: 1 finding.*Part of the change only.*Only lib: 1 of 3 changed files/s,
  );
  expect(model.calls.at(-1).text).not.toContain("amount / 0");
  expect((await riffle("review", repo.root, "--only=lib", "--only=fee.*", "--fail-on=major")).code).toBe(2);

  const states = ({ findings }) => findings.map(({ path, state }) => `${path} ${state}`);
  expect(states(await json(repo.root))).toEqual(["a.test.js new", "fee.js new"]);
  const calls = model.calls.length;
  expect(states(await json(repo.root, "--only=fee.js"))).toEqual(["fee.js open"]);
  expect(await json(repo.root, "--only=lib")).toMatchObject({ only: ["lib"], findings: [], earlier: [] });
  expect(states(await json(repo.root))).toEqual(["a.test.js open", "fee.js open"]);
  expect(model.calls).toHaveLength(calls);
  repo.write(FIXED);
  for (const args of [["--only=fee.js"], []])
    expect((await json(repo.root, ...args)).earlier).toContainEqual(
      expect.objectContaining({ standing: "open", outcome: "fixed" }),
    );
});

test("--only says so in every format, and is refused where it could pass for the whole", async () => {
  useModel();
  const repo = gitFolder(START);
  repo.write({ ...FIXED, "b.js": "b();\n" });
  const review = (...args) => riffle("review", repo.root, ...args);
  for (const format of ["markdown", "sarif", "codequality", "prompt"])
    expect((await review("--only=b.js", `--output=${format}`)).stdout).toMatch(/part of the change/i);
  const file = join(scratchFolder(), "review.json");
  writeFileSync(file, (await riffle("review", "plan", repo.root, "--only=b.js")).stdout);
  const { stdout, stderr } = await riffle("review", "exec", repo.root, "--plan", file, "--output=json");
  expect(stderr).toContain("Only b.js: 1 of 2");
  writeFileSync(file, stdout);
  await expect(riffle("review", "verify", file, repo.root)).rejects.toThrow("without --only");
  await expect(riffle("review", "http://127.0.0.1/a/b/pull/1", "--only=a", "--post")).rejects.toThrow(
    "with --post",
  );
  await expect(review("--only=scr/**")).rejects.toThrow("matches nothing among 2 changed files");
  await expect(review("--only=")).rejects.toThrow("it is empty");
  await expect(riffle("review", "--only", "b.js", join(repo.root, "fee.js"))).rejects.toThrow(
    "Quote the glob",
  );
});

test("a policy file that git ignores still holds, and is not reviewed", async () => {
  const repo = gitFolder({ ...START, ".gitignore": ".riffle.yaml\n" });
  repo.write({ ...BROKEN, ".riffle.yaml": "security:\n  redact:\n    denyFiles: fee.js\n" });
  expect(await json(repo.root)).toMatchObject({
    coverage: [{ path: "fee.js" }],
    redaction: { deniedPaths: ["fee.js"] },
  });
});

test("a patch is reviewed with no repository", async () => {
  useModel();
  const folder = scratchFolder();
  writeFileSync(
    join(folder, "x.patch"),
    "--- a/fee.js\n+++ b/fee.js\n@@ -40 +40 @@\n-return amount;\n+return amount / 0;\n",
  );
  expect((await json(folder, "--diff", join(folder, "x.patch"))).findings).toMatchObject([
    { path: "fee.js", line: 40 },
  ]);
});

test("plan, exec and verify hold a review to its change and policy", async () => {
  useModel();
  const repo = gitFolder(START);
  repo.git("checkout", "-qb", "work");
  repo.write(BROKEN);
  const [plan, artifact] = [join(repo.root, "plan.json"), join(repo.root, "review.json")];
  const calls = model.calls.length;
  writeFileSync(plan, (await riffle("review", "plan", repo.root)).stdout);
  expect(model.calls).toHaveLength(calls);
  await riffle("review", "exec", repo.root, "--plan", plan, `--save=json=${artifact}`);
  const verify = (...options) => riffle("review", "verify", artifact, repo.root, ...options);

  repo.git("commit", "-qam", "Commit what was reviewed");
  expect([(await verify()).code, (await verify("--fail-on=major")).code]).toEqual([0, 2]);
  await expect(verify("--reviewers=test-gap")).rejects.toThrow("another policy");
  await expect(verify("--base=HEAD")).rejects.toThrow("starts from");
  repo.write(FIXED);
  await expect(verify()).rejects.toThrow("the code here differs");
  await expect(riffle("review", "exec", repo.root, "--plan", plan)).rejects.toThrow(
    "run riffle review plan again",
  );
  repo.git("checkout", "-qb", "unreviewed");
  await riffle("review", repo.root, "--dry-run", `--save=json=${artifact}`);
  expect((await verify("--fail-on=major")).code).toBe(3);
  await expect(riffle("review", "verify", plan, repo.root)).rejects.toThrow(
    /The artifact .* Write it with riffle review --output json\.$/,
  );
  await expect(riffle("review", "exec", repo.root, "--plan", artifact)).rejects.toThrow(
    /The plan .* Write it with riffle review plan\.$/,
  );
  writeFileSync(artifact, (await riffle("review", repo.root, "--dry-run")).stdout);
  await expect(verify()).rejects.toThrow("is not JSON. Write it with riffle review --output json.");
});

test("a folder's gate does not loosen --fail-on", async () => {
  useModel();
  const repo = gitFolder({ "pay/fee.js": START["fee.js"], "pay/.riffle.yaml": "gate: {failOn: critical}" });
  repo.write({ "pay/fee.js": BROKEN["fee.js"] });
  expect((await riffle("review", repo.root, "--fail-on=major")).code).toBe(2);
});

test("no changes, and bad input, each get one line", async () => {
  const repo = gitFolder(START);
  expect(await riffle("review", repo.root)).toMatchObject({
    code: 0,
    stdout: "Nothing was reviewed: no changes.\n",
  });
  await expect(riffle("review", repo.root, "--post")).rejects.toThrow("--post needs the URL");
  await expect(riffle("review", repo.root, "--diff=absent")).rejects.toThrow(
    "cannot read absent: no such file",
  );
  repo.write({ ".riffle.yaml": "review:\n  severity: loud\n" });
  await expect(riffle("review", repo.root)).rejects.toThrow(".riffle.yaml:2: review.severity");
});

describe.each(["github", "gitlab"])("a URL on %s", async (forge) => {
  const sim = await startSimulator(forge, { auth: "token" });
  afterAll(() => sim.close());
  const open = (options = {}) => {
    useModel();
    setEnv({ ...sim.env, RIFFLE_DATA_DIR: scratchFolder() });
    const change = sim.createRepository({ files: START, public: true }).open({ files: BROKEN, ...options });
    const kind = forge === "github" ? "pull" : "-/merge_requests";
    return { change, url: `${sim.url}/${change.repository.ref.path}/${kind}/${change.number}` };
  };

  test("is posted only with --post, and keeps its lifecycle with no stored data", async () => {
    const { change, url } = open();
    expect((await riffle("review", url, "--debug")).stderr).toContain("review.language");
    await riffle("review", url, "--post", "--dry-run");
    expect(sim.requests.filter(({ kind }) => kind === "write")).toEqual([]);
    await riffle("review", url, "--post");
    change.push(FIXED);
    setEnv({ RIFFLE_DATA_DIR: scratchFolder() });
    await riffle("review", url, "--post");
    expect(change.threads()).toMatchObject([{ path: "fee.js", line: 2, resolved: true }]);
    expect(change.comments()).toHaveLength(1);
  });

  test("prints the summary's prompt, and with --dry-run the posted findings at no cost", async () => {
    const { change, url } = open();
    const { stdout } = await riffle("review", url, "--post", "--output=prompt");
    expect(change.comments()[0].body).toContain(`\`\`\`\n${stdout}\`\`\``);
    setEnv({ RIFFLE_DATA_DIR: scratchFolder() });
    const calls = model.calls.length;
    expect((await riffle("review", url, "--dry-run", "--output=prompt")).stdout).toMatch(
      /At: fee.js:2\n.*amount \/ 0;\n {2}Why: The value is wrong/s,
    );
    expect(model.calls).toHaveLength(calls);
  });

  test("is estimated, and reviewed in part", async () => {
    const { url } = open({ files: { ...BROKEN, "b.js": "b();\n" } });
    expect((await json(url, "--dry-run")).estimate.tokens).toBeGreaterThan(1000);
    expect((await riffle("review", url, "--only=b.js", "--fail-on=major")).code).toBe(0);
    expect((await riffle("review", url, "--fail-on=major")).code).toBe(2);
    expect((await json(url, "--dry-run")).estimate.tokens).toBe(0);
  });

  test("is printed when the token cannot post", async () => {
    const { url } = open();
    sim.faults.add({ on: "write", status: 403, times: 99 });
    const { code, stdout, stderr } = await riffle("review", url, "--post").finally(() => sim.faults.clear());
    expect([code, stdout, stderr]).toEqual([
      0,
      expect.stringContaining("fee.js:2"),
      expect.stringContaining("cannot post"),
    ]);
  });

  test("--automatic spends nothing on a draft or an outsider", async () => {
    const calls = model.calls.length;
    expect((await riffle("review", open({ draft: true }).url, "--automatic", "--post")).stderr).toContain(
      "it is a draft",
    );
    expect(await json(open({ by: "outsider", fork: true }).url, "--automatic")).toMatchObject({
      status: "checks-only",
    });
    expect(model.calls).toHaveLength(calls);
  });

  test("--automatic follows the central policy, and a head that it leaves unreviewed does not pass", async () => {
    const files = { ".riffle.yaml": "review: {when: on-request}\ngate: {failOn: major}" };
    setEnv({ RIFFLE_POLICY_REPOSITORY: sim.createRepository({ files }).ref.path });
    const [{ url, change }, calls] = [open(), model.calls.length];
    const waiting = await riffle("review", url, "--automatic", "--post");
    expect(waiting).toMatchObject({ code: 3, stderr: expect.stringMatching(/review.when.*by hand/) });
    expect([change.checks().at(-1).state, model.calls.length]).toEqual(["failure", calls]);
    expect(await json(url)).toMatchObject({ policy: { failOn: "major" }, verdict: "changes-needed" });
  });

  test("follows a central policy on the other forge, until purge takes its last good copy", async () => {
    const other = await startSimulator(forge === "github" ? "gitlab" : "github", { auth: "token" });
    const { ref } = other.createRepository({ files: { ".riffle.yaml": "gate: {failOn: critical}" } });
    const [{ url, change }, name] = [open(), `${ref.forge}:${ref.path}`];
    setEnv({ ...other.env, RIFFLE_POLICY_REPOSITORY: name });
    expect((await json(url, "--dry-run")).policy).toMatchObject({ failOn: "critical", problems: [] });
    await riffle("purge", name);
    other.faults.add({ status: 404, times: 99 });
    await expect(riffle("review", url, "--post").finally(other.close)).rejects.toThrow("no gate passes");
    expect(change.checks().at(-1).state).toBe("failure");
  });

  test("on another host gets no request", async () => {
    const other = await startSimulator(forge);
    await expect(riffle("review", open().url.replace(sim.url, other.url))).rejects.toThrow(
      "A token goes only to its own host",
    );
    expect(other.requests).toEqual([]);
    await other.close();
  });
});

test("--staged finds a secret that only the index holds, and leaves the branch's findings alone", async () => {
  const repo = gitFolder(START);
  repo.write({ "fee.js": `use("${SECRET}");\n` });
  repo.git("add", "fee.js");
  repo.write(START);
  const staged = await riffle("review", repo.root, "--staged", "--fail-on=major");
  expect(staged.code).toBe(2);
  expect(staged.stdout).not.toContain(SECRET);

  const plain = await riffle("review", repo.root, "--output=json");
  expect(JSON.parse(plain.stdout)).toMatchObject({ findings: [], earlier: [] });
  expect(plain.stderr).toContain("what is staged of fee.js differs");
  await expect(riffle("review", repo.root, "--staged", "--head=main")).rejects.toThrow("cannot be used with");
  await expect(riffle("review", "-", "--staged")).rejects.toThrow("cannot be used with a patch");
});

test("a review names the base that it chose, and refuses to save into a folder", async () => {
  const repo = gitFolder(START);
  repo.git("checkout", "-b", "fees");
  repo.write(BROKEN);
  expect((await riffle("review", repo.root)).stderr).toContain("compared with main");
  expect((await riffle("review", repo.root, "--base=main")).stderr).not.toContain("compared with");
  await expect(riffle("review", repo.root, `--save=json=${repo.root}`)).rejects.toThrow("is a folder");
});

test.runIf(process.platform === "linux")("an untracked file with a Latin-1 name is reviewed", async () => {
  useModel();
  const repo = gitFolder({ "a.js": "a\n" });
  writeFileSync(Buffer.from(join(repo.root, "caf\xe9.js"), "latin1"), BROKEN["fee.js"]);
  expect(await json(repo.root)).toMatchObject({
    coverage: [{ path: "caf%E9.js", state: "reviewed" }],
    verdict: "changes-needed",
  });
});

test("--also follows a renamed export into another checkout, and explain lists the use", async () => {
  useModel();
  const repo = gitFolder(START);
  repo.write({ "fee.js": START["fee.js"].replace("computeFee", "feeOf") });
  const till = gitFolder({ ".riffle.yaml": "security: {redact: {denyFiles: [vault.js]}}\n" });
  till.write({ "pay.js": "pay(computeFee(order));\n", "vault.js": "hide(computeFee(1));\n" });
  const { runId, attachments } = await json(repo.root, "--also", till.root, "--also", till.root);
  expect(attachments).toMatchObject([{ name: expect.stringMatching(/:pay\.js$/), path: "fee.js" }]);
  expect(model.calls.at(-1).text).toContain("pay(computeFee(order))");
  expect((await riffle("explain", runId)).stdout).toMatch(/Surroundings\n +usage .*:pay\.js, for fee\.js/);
  for (const [path, message] of [
    [join(till.root, "nowhere"), "does not exist"],
    [repo.root, "is the repository under review"],
    [scratchFolder(), "repository"],
  ])
    await expect(json(repo.root, "--also", path)).rejects.toThrow(message);
  await expect(json("http://127.0.0.1/a/b/pull/1", "--also", till.root)).rejects.toThrow("with a URL");
});

test("--dry-run says when the model's settings would stop a real review", async () => {
  const { root } = gitFolder({ "a.js": "1\n" });
  vi.stubEnv("RIFFLE_MODEL", "m");
  vi.stubEnv("RIFFLE_TEMPERATURE", "warm");
  expect(await riffle("review", root, "--dry-run")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("RIFFLE_TEMPERATURE"),
  });
});

test("a report can be narrowed to one checkout's reviews", async () => {
  useModel();
  const [mine, other] = [gitFolder(START), gitFolder(START)];
  for (const repo of [mine, other]) {
    repo.write(BROKEN);
    await riffle("review", repo.root);
  }
  const { stdout } = await riffle("report", "--repository", mine.root, "--output=csv");
  expect(stdout.trim().split("\n").slice(1)).toEqual([expect.stringContaining(basename(mine.root))]);
  await expect(riffle("report", "--repository", basename(mine.root))).rejects.toThrow("or a checkout, as .");
});

test("a dry run says once how to write the prices", async () => {
  setEnv({ ...model.env, RIFFLE_PRICES: "$3,$15" });
  const repo = gitFolder(START);
  const written = vi.spyOn(print, "remark");
  await expect(riffle("review", repo.root, "--dry-run")).rejects.toThrow(
    /^Fix the settings: RIFFLE_PRICES: expected dollars[^;]*such as 3,15\.$/,
  );
  expect(written).not.toHaveBeenCalled();
  written.mockRestore();
});

test("work that was taken back leaves no summary behind", async () => {
  const server = await startModelServer(() => ({ summary: "Halves the fee.", findings: [] }));
  onTestFinished(server.close);
  setEnv(server.env);
  const repo = gitFolder(START);
  repo.write(FIXED);
  expect((await riffle("review", repo.root)).stdout).toContain("Halves the fee.");
  repo.write(START);
  expect((await riffle("review", repo.root)).stdout).toBe("Nothing was reviewed: no changes.\n");
});
