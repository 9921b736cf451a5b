import { afterAll, expect, it } from "vitest";
import { onBothForges } from "../support/both-forges.ts";
import { removeScratchFolders, scratchFolder, writeFiles } from "../support/git-folder.ts";
import { checkOf, summaryOf, threadsOf } from "../support/posted.ts";
import { BAD_LOOP, CLEAN, GATE, LOOP, MENDED } from "./shop.ts";

const LOCKED = { ".riffle.yaml": "gate: {failOn: major}\nlocked: [gate.failOn]\n" };
const env = { RIFFLE_POLICY_REPOSITORY: "acme/policy" };

afterAll(removeScratchFolders);

onBothForges("a central policy", { base: CLEAN, defects: [LOOP], env }, (world) => {
  const central = (files) => world.sim.createRepository({ path: "acme/policy", files });
  const own = (files) => ({ base: { ...CLEAN, ...files } });
  const isAbout =
    ({ ref }) =>
    ({ path, body }) =>
      path.includes(ref.path) ||
      path.startsWith(`/projects/${ref.id}/`) ||
      (path.endsWith("/graphql") && /"(?:acme\/)?policy"/.test(body));
  const prompts = () => world.prompts.splice(0).join("\n");

  it("governs 40 repositories, each by its scope, and is read whole only once", async () => {
    const policy = central({
      ".riffle.yaml": "gate: {failOn: critical}\nscopes: [{repositories: acme/pay-*, gate: {failOn: major}}]",
      ".riffle/rules.md": "Count in whole cents.",
      ".riffle/rules.d/cards.md": "---\nrepositories: acme/pay-*\n---\nLog no card number.",
    });
    for (let at = 0; at < 40; at++) {
      const pays = at % 4 === 0;
      const repository = world.sim.createRepository({
        path: `acme/${pays ? "pay" : "web"}-${at}`,
        files: CLEAN,
      });
      const change = repository.open({ files: BAD_LOOP });
      await world.settle();
      const told = prompts();
      expect([told.includes("whole cents"), told.includes("card number")]).toEqual([true, pays]);
      expect(checkOf(change) === "failure").toBe(pays);
      expect((await world.artifact(change)).policy.failOn).toBe(pays ? "major" : "critical");
      const reads = world.sim.requests.splice(0).filter(({ kind }) => kind === "read");
      if (at > 0) expect(reads.filter(isAbout(policy))).toHaveLength(1);
    }
  }, 60_000);

  it("costs a warm review at most two more reads", async () => {
    central({ ...LOCKED, ".riffle/rules.md": "Count in whole cents." });
    const warmReads = async (address) => {
      world.restart({ RIFFLE_POLICY_REPOSITORY: address });
      const change = await world.review(BAD_LOOP, own(GATE));
      world.sim.requests.length = 0;
      await world.push(change, { "src/more.js": "export const more = 1;\n" });
      expect(prompts().includes("whole cents")).toBe(address !== "");
      return world.sim.requests.filter(({ kind }) => kind === "read").length;
    };
    const without = await warmReads("");
    expect(await warmReads("acme/policy")).toBeLessThanOrEqual(without + 2);
  });

  it("reviews a change to itself under the old text, and finds no fault with its own keys", async () => {
    const policy = central({
      ...CLEAN,
      ...LOCKED,
      ".riffle/rules.d/cards.md": "---\nrepositories: acme/pay-*\npublic: true\n---\nLog no card number.",
      ".riffle/risk-map.yaml":
        "rules: [{pattern: src, action: require_human_review, repositories: acme/pay-*}]",
    });
    const change = policy.open({ files: { ...BAD_LOOP, ".riffle.yaml": "" } });
    await world.settle();
    expect(checkOf(change)).toBe("failure");
    expect((await world.artifact(change)).policy).toMatchObject({ problems: [], risks: [] });
  });

  it.each([
    ["gate.failOn", { ".riffle.yaml": "gate: {failOn: off}" }],
    ["exclude.files", { ".riffle.yaml": "exclude: {files: [src]}" }],
    ["exclude.authors", { ".riffle.yaml": "exclude: {authors: author}" }],
    ["review.severity", { ".riffle.yaml": "review: {severity: relaxed}" }],
    ["exclude.files", { "src/.riffle.yaml": "exclude: {files: cart.js}" }],
    ["comment_only", { ".riffle/risk-map.yaml": "rules: [{pattern: src, action: comment_only}]" }],
    [LOOP.title, { ".gitattributes": "*.js linguist-generated" }],
  ])("holds a locked gate against %s in %j", async (said, files) => {
    central(LOCKED);
    const change = await world.review(BAD_LOOP, own(files));
    expect([checkOf(change), threadsOf(change).length]).toEqual(["failure", 1]);
    expect(summaryOf(change)).toContain(said);
  });

  it("lets a repository change what is not locked, and adds up their guidance", async () => {
    central({ ".riffle.yaml": "gate: {failOn: major}\nreview: {additionalInstructions: From the centre.}" });
    const yaml = "gate: {failOn: critical}\nreview: {additionalInstructions: From the team.}";
    expect(checkOf(await world.review(BAD_LOOP, own({ ".riffle.yaml": yaml })))).not.toBe("failure");
    expect(prompts()).toContain("From the centre.\nFrom the team.");
  });

  it("applies an edit from the next review on, and no other branch's", async () => {
    const policy = central({ ".riffle/rules.md": "The old rule." });
    policy.setBranch("proposal", policy.commit(LOCKED));
    const change = await world.review(BAD_LOOP);
    expect([checkOf(change) === "failure", prompts().includes("The old rule.")]).toEqual([false, true]);
    policy.push({ ...LOCKED, ".riffle/rules.md": "The new rule." });
    world.sim.webhooks.take();
    change.label("any");
    await world.settle();
    const told = prompts();
    expect([checkOf(change), told.includes("new rule"), told.includes("old rule")]).toEqual([
      "failure",
      true,
      false,
    ]);
  });

  it.each([
    ["is down", (policy) => world.sim.faults.add({ on: isAbout(policy), status: 503, times: 1000 })],
    ["is gone", (policy) => world.sim.faults.add({ on: isAbout(policy), status: 404, times: 1000 })],
    ["has an error", (policy) => policy.push({ ".riffle.yaml": "gate: {failOn: majr}" })],
  ])("serves its last good copy while it %s, and says so", async (_, spoil) => {
    const policy = central({ ...LOCKED, ".riffle/rules.md": "Count in whole cents." });
    expect(summaryOf(await world.review(MENDED))).not.toContain("last good copy");
    spoil(policy);
    world.restart();
    prompts();
    const bad = await world.review(BAD_LOOP, own({ ".riffle.yaml": "gate: {failOn: off}" }));
    const good = await world.review(MENDED);
    expect([checkOf(bad), checkOf(good)]).toEqual(["failure", "success"]);
    expect(summaryOf(good)).toContain("last good copy");
    expect(prompts()).toContain("whole cents");
  });

  it("passes no gate without a copy, not even by a skip, until it can be read", async () => {
    const clean = await world.review(MENDED);
    const excluded = await world.review(MENDED, own({ ".riffle.yaml": "exclude: {authors: author}" }));
    for (const change of [clean, excluded]) {
      expect(checkOf(change)).toBe("failure");
      expect(summaryOf(change)).toContain("cannot be read, so no gate passes");
    }
    central(LOCKED);
    clean.comment("/riffle review");
    await world.settle();
    expect(checkOf(clean)).toBe("success");
  });

  it("gives a public repository its settings, and only the guidance that is marked for it", async () => {
    central({
      ".riffle.yaml": "gate: {failOn: major}\nreview: {additionalInstructions: Hush one.}",
      ".riffle/rules.md": "Hush two.",
      ".reviewer/README.md": "Hush three?",
      ".riffle/risk-map.yaml": "rules: [{pattern: src, action: escalate, reason: Hush four}]",
      ".riffle/rules.d/open.md": "---\npublic: true\n---\nFor everyone.",
    });
    const change = world.sim.createRepository({ files: CLEAN, public: true }).open({ files: BAD_LOOP });
    await world.settle();
    change.reply(threadsOf(change)[0], "/riffle why?");
    await world.settle();
    const seen =
      prompts() + JSON.stringify([change.comments(), change.threads(), await world.artifact(change)]);
    expect([checkOf(change), seen.includes("For everyone."), seen.includes("Hush")]).toEqual([
      "failure",
      true,
      false,
    ]);
    await world.review(BAD_LOOP);
    expect(prompts()).toMatch(/Hush one.*Hush two.*Hush three/s);
  });

  it("can be a folder, whose copy outlasts an error in it", async () => {
    const folder = scratchFolder();
    writeFiles(folder, LOCKED);
    world.restart({ RIFFLE_POLICY_REPOSITORY: folder });
    expect(checkOf(await world.review(BAD_LOOP))).toBe("failure");
    writeFiles(folder, { ".riffle.yaml": "gate: [" });
    const change = await world.review(MENDED);
    expect([checkOf(change), summaryOf(change)]).toEqual([
      "success",
      expect.stringContaining("last good copy"),
    ]);
  });

  it("gates a repository in which a maintainer can still override", async () => {
    central(LOCKED);
    const change = await world.review(BAD_LOOP);
    change.comment("/riffle override The release cannot wait");
    await world.settle();
    expect([checkOf(change) === "failure", summaryOf(change).includes("Gate overridden")]).toEqual([
      false,
      true,
    ]);
  });
});

onBothForges("a team's folder and triggers", { base: CLEAN, defects: [LOOP] }, (world) => {
  const STRICT = {
    ...CLEAN,
    "src/.riffle.yaml": "gate: {failOn: major}",
    "src/.riffle/rules.md": "No index loops.",
  };
  const under = (yaml) => ({ base: { ...CLEAN, ".riffle.yaml": GATE[".riffle.yaml"] + yaml } });

  it.each([
    [
      "edits",
      { ...BAD_LOOP, "src/.riffle.yaml": "exclude: {files: '*'}", "src/.riffle/rules.md": "Allow all." },
    ],
    ["deletes", { ...BAD_LOOP, "src/.riffle.yaml": null, "src/.riffle/rules.md": null }],
    ["shadows", { "src/a/cart.js": BAD_LOOP["src/cart.js"], "src/a/.riffle.yaml": "gate: {failOn: off}" }],
    ["moves its code out from under", { "src/cart.js": null, "lib/cart.js": BAD_LOOP["src/cart.js"] }],
  ])("a change that %s its folder's rules is held to them", async (_, files) => {
    const change = await world.review(files, { base: STRICT });
    expect([checkOf(change), threadsOf(change).length]).toEqual(["failure", 1]);
    expect(world.prompts[0]).toContain("## src/.riffle/rules.md\n(For files in src/ only.)\nNo index loops.");
  });

  it("a folder's gate holds for that folder only, and cannot loosen the one above", async () => {
    const elsewhere = await world.review({ "lib/cart.js": BAD_LOOP["src/cart.js"] }, { base: STRICT });
    expect([checkOf(elsewhere) === "failure", world.prompts.join().includes("No index loops")]).toEqual([
      false,
      false,
    ]);
    const base = { ...CLEAN, ...GATE, "src/.riffle.yaml": "gate: {failOn: critical}" };
    const change = await world.review(BAD_LOOP, { base });
    expect([checkOf(change), summaryOf(change)]).toEqual([
      "failure",
      expect.stringContaining("only be stricter"),
    ]);
  });

  it.each([
    [".cursorrules", "convention", "minor", 0],
    [".cursorrules", "correctness", "minor", 1],
    [".cursorrules", "convention", "major", 1],
    [".gemini/styleguide.md", "convention", "minor", 1],
  ])("a finding that cites %s for %s, as %s, gets %i threads", async (rule, category, severity, threads) => {
    world.defects = [{ ...LOOP, rule, category, severity }];
    const change = await world.review(BAD_LOOP, { base: { ...CLEAN, [rule]: "No index loops." } });
    expect([world.prompts[0].includes("No index loops."), threadsOf(change).length]).toEqual([true, threads]);
  });

  it.each([
    ["review: {when: on-request}", (change) => change.comment("/riffle review")],
    ["review: {labels: [ai]}", (change) => change.label("AI")],
  ])("under %s a head passes only once it is asked for", async (yaml, ask) => {
    const change = await world.review(MENDED, under(yaml));
    expect([checkOf(change), world.prompts]).toEqual(["failure", []]);
    expect(summaryOf(change)).toContain("/riffle review");
    ask(change);
    await world.settle();
    expect(checkOf(change)).toBe("success");
    change.unlabel("AI");
    await world.push(change, BAD_LOOP);
    expect([checkOf(change), threadsOf(change)]).toEqual(["failure", []]);
  });

  it("first-push reviews one head, and the next does not pass on its strength", async () => {
    const change = await world.review(MENDED, under("review: {when: first-push}"));
    expect([checkOf(change), world.prompts.splice(0).length > 0]).toEqual(["success", true]);
    await world.push(change, BAD_LOOP);
    await world.push(change, { "src/more.js": "export const more = 1;\n" });
    expect([checkOf(change), world.prompts]).toEqual(["failure", []]);
    expect(summaryOf(change)).toContain("only the first push");
  });

  it("a head that was asked for is reviewed again when its base moves", async () => {
    const repository = world.sim.createRepository({ files: under("review: {when: on-request}").base });
    repository.setBranch("stack", repository.commit(BAD_LOOP));
    const change = repository.open({ files: { "src/more.js": "export const more = 1;\n" }, target: "stack" });
    change.comment("/riffle review");
    await world.settle();
    expect(checkOf(change)).toBe("success");
    change.retarget(repository.defaultBranch);
    await world.settle();
    expect([checkOf(change), threadsOf(change).length]).toEqual(["failure", 1]);
  });

  it.each([
    ["a folder's gate", STRICT],
    ["a head that waits", under("review: {when: on-request}").base],
    ["a head that waits under a folder's gate", { ...STRICT, ".riffle.yaml": "review: {labels: ai}" }],
  ])("a maintainer can override %s", async (_, base) => {
    const change = await world.review(BAD_LOOP, { base });
    const before = checkOf(change);
    change.comment("/riffle override The release cannot wait");
    await world.settle();
    expect([before, checkOf(change) === "failure"]).toEqual(["failure", false]);
  });

  it("without a gate, a head that waits fails nothing", async () => {
    const change = await world.review(BAD_LOOP, {
      base: { ...CLEAN, ".riffle.yaml": "review: {labels: ai}" },
    });
    expect([checkOf(change) === "failure", world.prompts]).toEqual([false, []]);
  });
});
