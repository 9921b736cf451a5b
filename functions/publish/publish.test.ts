import { earlierFindings, readHistory } from "@riffle/engine/lifecycle/history";
import { createForges } from "@riffle/platforms/forges";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import { afterAll, describe, expect, it } from "vitest";
import { startSimulator } from "../../test/simulators/start.ts";
import { sampleArtifact, sampleFinding } from "../../test/support/artifact.ts";
import { manualClock } from "../../test/support/manual-clock.ts";
import { checkOf, summariesOf, summaryOf, threadsOf } from "../../test/support/posted.ts";
import { publishNotice } from "./publish-notice.ts";
import { publishReply } from "./publish-reply.ts";
import { publishReview } from "./publish-review.ts";

const CART = Array.from({ length: 20 }, (_, index) => `code at line ${index + 1};\n`).join("");
const at = (line, fields = {}) => sampleFinding({ line, title: `Finding ${line}`, ...fields });
const outcome = (finding, result, standing = "open") => ({
  ...finding,
  commit: "c",
  standing,
  outcome: result,
  reason: "",
});

describe.each(["github", "gitlab"] as const)("publishing to %s", async (name) => {
  const sim = await startSimulator(name, { listen: false, quickDiffs: true, hideAppResolver: true });
  const forges = createForges({
    ...forgeSettings({ ...sim.env, GITLAB_NOTES_PER_MINUTE: "100000" }),
    fetch: sim.fetch,
  });
  afterAll(() => sim.close());

  function open() {
    sim.reset();
    const change = sim
      .createRepository({ files: { "README.md": "Shop\n" } })
      .open({ files: { "src/cart.ts": CART } });
    const clock = manualClock();
    const target = () => ({
      forge: forges.open(change.repository.ref, "write"),
      number: change.number,
      clock,
    });
    const artifact = (fields = {}) => {
      clock.advance(1000);
      const createdAt = new Date(clock.now()).toISOString();
      const policy = { failOn: "major", ...fields.policy };
      return sampleArtifact({
        createdAt,
        change: { head: change.head, base: change.base },
        ...fields,
        policy,
      });
    };
    const publish = (made, options = {}) =>
      publishReview({ ...target(), record: { gateOverride: options.override } }, made);
    const standings = async () => {
      const { forge } = target();
      const people = { author: (await forge.readChange(change.number)).author, roleOf: forge.roleOf };
      const earlier = earlierFindings(await readHistory(await forge.readDiscussion(change.number), people));
      return Object.fromEntries(earlier.map(({ line, standing }) => [line, standing]));
    };
    return { change, target, artifact, publish, standings };
  }
  const requests = (kind) => sim.requests.filter((request) => request.kind === kind);

  it("writes nothing but the check when it is repeated", async () => {
    const { artifact, publish } = open();
    const review = artifact({ findings: [at(1), at(2), at(3, { severity: "info" })] });
    await publish(review);
    expect(requests("write")).toHaveLength(name === "github" ? 3 : 4);
    expect(requests("read").length).toBeLessThanOrEqual(name === "github" ? 5 : 8);
    sim.requests.length = 0;
    await publish(review);
    expect(requests("write").filter(({ path }) => !/check-runs|statuses/.test(path))).toEqual([]);
  });

  it("ends in the same state wherever it is cut short", async () => {
    for (let writes = 0, cut = true; cut; writes++) {
      const { change, artifact, publish, standings } = open();
      await publish(artifact({ findings: [at(1), at(2)] }));
      await publish(artifact({ findings: [at(2, { state: "open" })], earlier: [outcome(at(1), "fixed")] }));
      const review = artifact({
        findings: [at(1, { state: "returned" }), at(3), at(4), at(5)],
        earlier: [outcome(at(1), "returned", "fixed"), outcome(at(2), "fixed")],
        policy: { maxInlineComments: 2 },
      });
      sim.faults.add({ on: "write", status: "rate-limit", retryAfterSeconds: 600, skip: writes, times: 100 });
      cut = await publish(review).then(
        () => false,
        () => true,
      );
      sim.faults.clear();
      await publish(review);

      expect(threadsOf(change).map(({ line, resolved }) => [line, resolved])).toEqual([
        [1, false],
        [2, true],
        [3, false],
        [4, false],
      ]);
      expect(await standings()).toEqual({ 1: "open", 2: "fixed", 3: "open", 4: "open", 5: "open" });
      expect(summaryOf(change)).toMatch(/3 new · 1 back again · 1 fixed.*Without a thread.*Finding 5/s);
      expect(cut || writes > 5).toBe(true);
    }
  });

  it("leaves one of each comment when it runs twice at once", async () => {
    const { change, artifact, publish } = open();
    const review = artifact({ findings: [at(1), at(2)] });
    await Promise.all([publish(review), publish(review)]);
    expect(requests("write").some(({ method }) => method === "DELETE")).toBe(true);
    expect(threadsOf(change).map(({ line }) => line)).toEqual([1, 2]);
    expect(summariesOf(change)).toHaveLength(1);
  });

  it("puts no older review over a newer one, and none on a head that has moved", async () => {
    const { change, artifact, publish } = open();
    const [older, newer, late] = [
      artifact({ findings: [at(1)] }),
      artifact(),
      artifact({ findings: [at(2)] }),
    ];
    await publish(newer);
    expect(await publish(older)).toMatchObject({ outcome: "superseded" });
    expect(checkOf(change)).toBe("success");
    change.push({ "other.ts": "more\n" });
    expect(await publish(late)).toMatchObject({ outcome: "stale" });
    expect(threadsOf(change)).toEqual([]);
    expect(summaryOf(change)).toContain("No findings");
  });

  it("shows a finding in the summary when the forge refuses its anchor, and still posts the others", async () => {
    const { change, artifact, publish, standings } = open();
    await publish(artifact({ findings: [at(1), at(99), at(3)] }));
    expect(threadsOf(change).map(({ line }) => line)).toEqual([1, 3]);
    expect(summaryOf(change)).toMatch(/Without a thread\n\n.*Finding 99.*Every checkout throws/s);
    expect(await standings()).toEqual({ 1: "open", 3: "open", 99: "open" });
  });

  it("starts no thread beside one that the review did not see", async () => {
    const { change, artifact, publish } = open();
    await publish(artifact({ findings: [at(1)] }));
    await publish(artifact({ findings: [at(1, { fingerprint: "f".repeat(16), title: "Reworded" })] }));
    expect(threadsOf(change)).toHaveLength(1);
    expect(summaryOf(change)).toMatch(/Finding 1.*Reworded/s);
  });

  it("remembers an override for its commit only", async () => {
    const { change, artifact, publish } = open();
    await publish(artifact({ findings: [at(1)] }), {
      override: { head: change.head, by: "maintainer", reason: "hotfix" },
    });
    expect((await publish(artifact({ findings: [at(1)] }))).conclusion.state).toBe("neutral");
    expect(summaryOf(change)).toContain("by `maintainer`: hotfix");
    change.push({ "other.ts": "more\n" });
    expect((await publish(artifact({ findings: [at(1)] }))).conclusion.state).toBe("failure");
  });

  it("puts a notice above the last review, loses none of it, and removes the notice with the next", async () => {
    const { change, target, artifact, publish, standings } = open();
    await publish(artifact({ findings: [at(1, { severity: "info" })] }));
    const before = summaryOf(change);
    const head = change.push({ "other.ts": "more\n" });
    await publishNotice(target(), { head, state: "waiting", reason: "The model is busy.", gate: true });
    await publishNotice(target(), { head, state: "failed", reason: "The key is wrong.", gate: true });

    const [notice, ...rest] = summaryOf(change).split("\n\n");
    expect(notice).toMatch(/^> \*\*Riffle: Review failed.*The key is wrong.*\/riffle review.*earlier review/);
    expect(rest.join("\n\n")).toBe(before);
    expect([checkOf(change), await standings()]).toEqual(["failure", { 1: "open" }]);
    await publish(artifact());
    expect(summaryOf(change)).not.toContain("Review failed");
  });

  it("posts a reply once, and settles the finding that it names, with or without a thread", async () => {
    const { change, target, artifact, publish, standings } = open();
    const review = artifact({ findings: [at(1), at(2, { anchor: undefined })] });
    await publish(review);
    const waiver = { how: "dismissed" as const, by: "maintainer", entitled: true };
    const asked = [change.reply(threadsOf(change)[0]!, "/riffle dismiss"), change.comment("/riffle dismiss")];
    for (const [index, { id }] of [...asked.entries(), ...asked.entries()]) {
      const settle = { fingerprint: review.findings[index]!.fingerprint, as: "dismissed" as const, waiver };
      await publishReply(target(), { key: id, commentId: id, body: "Noted.", settle });
    }
    expect(threadsOf(change)).toMatchObject([
      { resolved: true, body: expect.stringContaining("Dismissed"), comments: { length: 3 } },
    ]);
    expect(change.comments().filter(({ body }) => body.endsWith("Noted."))).toHaveLength(1);
    await publish(review);
    expect([checkOf(change), await standings()]).toEqual(["success", { 1: "settled", 2: "settled" }]);
  });

  it("writes nothing over the comments of a newer version", async () => {
    const { change, artifact, publish } = open();
    change.comment("<!-- riffle:summary:2 future -->\n\nNewer", { by: sim.riffle.login });
    await expect(publish(artifact({ findings: [at(1)] }))).rejects.toThrow(/Upgrade Riffle/);
    expect(requests("write")).toEqual([]);
  });
});
