import { forgeSettings } from "@riffle/runtime/settings/forges";
import { expect, onTestFinished, test } from "vitest";
import { startSimulator } from "../../../test/simulators/start.ts";
import { createForges } from "../forges.ts";

const KINDS = ["branch", "merge-request", "merged-results"];

async function scene(opening = {}, options = {}) {
  const sim = await startSimulator("gitlab", { listen: false, quickDiffs: true, ...options });
  onTestFinished(() => sim.close());
  const repository = sim.createRepository({ files: { "a.txt": "a\n" }, public: options.public });
  const change = repository.open({ files: { "a.txt": "b\n" }, ...opening });
  const set = (state, head = change.head) =>
    createForges({ ...forgeSettings(sim.env), fetch: sim.fetch })
      .open(repository.ref, "write")
      .setCheck({ head, number: change.number, state, title: state, summary: "", gate: true });
  return { sim, repository, change, set };
}

test.each([undefined, ...KINDS])("the status decides the merge, with a pipeline of kind %s", async (kind) => {
  const { change, set } = await scene();
  if (kind) change.runPipeline({ kind }).finish();
  for (const state of ["running", "failure", "success"]) {
    expect(await set(state)).toEqual({ inForce: true });
    expect(change.mayMerge()).toBe(state === "success");
  }
});

test.each(KINDS)("a passing status does not stand in for the failed jobs of a %s pipeline", async (kind) => {
  const { change, set } = await scene();
  change.runPipeline({ kind }).finish("failed");
  await set("success");
  expect(change.mayMerge()).toBe(false);
});

test("a merge request pipeline gets the status, and not a newer branch pipeline", async () => {
  const { change, set } = await scene();
  const pipelines = ["merge-request", "branch"].map((kind) => change.runPipeline({ kind }));
  await set("failure");
  expect(pipelines.map((pipeline) => pipeline.checks().length)).toEqual([1, 0]);
});

test("without a pipeline, the status goes to the source branch and no other that holds the commit", async () => {
  const { repository, change, set } = await scene();
  repository.setBranch("a-copy", change.head);
  await set("success");
  expect(change.mayMerge()).toBe(true);
});

test.each(KINDS)(
  "a %s pipeline that starts mid-review gets the result, and none is left running",
  async (kind) => {
    const { change, set } = await scene();
    await set("running");
    change.runPipeline({ kind }).finish();
    await set("failure");
    expect(change.mayMerge()).toBe(false);
    expect(change.checks().map(({ state }) => state)).toEqual(["failure", "failure"]);
  },
);

test.each(KINDS)("a commit's status stays off another commit's %s pipeline", async (kind) => {
  const { change, set } = await scene();
  const [old, first] = [change.head, change.runPipeline({ kind })];
  await set("running");
  change.push({ "a.txt": "c\n" });
  await set("success");
  expect(first.checks()).toMatchObject([{ state: "running" }]);

  const second = change.runPipeline({ kind });
  await set("failure", old);
  expect([first.checks(), second.checks()]).toMatchObject([[{ state: "failure" }], []]);
});

test("each merge request at the commit gets the status in its own pipeline", async () => {
  const { repository, change, set } = await scene();
  const twin = repository.open({ head: change.head });
  for (const each of [change, twin]) each.runPipeline().finish();
  await set("failure");
  expect([change.mayMerge(), twin.mayMerge()]).toEqual([false, false]);
});

test("a status that a finished pipeline has already is not written again", async () => {
  const { sim, change, set } = await scene();
  change.runPipeline({ kind: "merged-results" }).finish();
  for (const _ of [1, 2]) await set("failure");
  expect(sim.requests.filter(({ kind }) => kind === "write")).toHaveLength(1);
});

test.each([
  ["private", false, true],
  ["public", true, true],
  ["private and without a pipeline", false, false],
])("a fork that is %s is gated once a member runs the pipeline here", async (_, isPublic, hasPipeline) => {
  const { change, set } = await scene({ fork: true, branch: "main" }, { public: isPublic });
  if (hasPipeline) change.runPipeline().finish();
  expect(await set("failure")).toEqual({
    inForce: false,
    reason: expect.stringMatching(/fork.*Run pipeline/),
  });
  expect(change.checks()).toEqual([]);

  change.runPipeline({ inTarget: true }).finish();
  expect(await set("failure")).toEqual({ inForce: true });
  expect(change.mayMerge()).toBe(false);
});

test("a fork in which Riffle is a Developer gets the status on its own pipeline", async () => {
  const { change, set } = await scene({ fork: true, roleInFork: "writer" });
  change.runPipeline({ kind: "branch" }).finish();
  expect(await set("failure")).toEqual({ inForce: true });
  expect(change.mayMerge()).toBe(false);
});

test("a protected source branch is gated only by an account that may merge to it", async () => {
  const { repository, change, set } = await scene({ branch: "develop" });
  repository.protect("develop");
  change.runPipeline().finish();
  expect(await set("failure")).toEqual({
    inForce: false,
    reason: expect.stringContaining("Allowed to merge"),
  });
  repository.setRole("riffle", "maintainer");
  expect(await set("failure")).toEqual({ inForce: true });
  expect(change.mayMerge()).toBe(false);
});

test("a project that merges whatever its pipelines say gets the status, and the advice", async () => {
  const { change, set } = await scene({}, { pipelinesMustSucceed: false });
  expect(await set("failure")).toEqual({
    inForce: false,
    reason: expect.stringContaining("Pipelines must succeed"),
  });
  expect(change.checks()).toMatchObject([{ state: "failure" }]);
});
