import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { checkOf, summaryOf, threadsOf } from "../../support/posted.ts";
import { talkIn } from "../conversation/talk.ts";
import { BAD_LOOP, CLEAN, cart, LOOP, MENDED } from "../shop.ts";

const POLICY = "gate:\n  failOn: major\nexclude:\n  prLabelsToIgnore: [no-review]\n";
const MORE = { "src/more.js": "export const more = 1;\n" };

onBothForges(
  "who opens the gate",
  { base: { ...CLEAN, ".riffle.yaml": POLICY }, defects: [LOOP] },
  (world) => {
    const { comment, reply } = talkIn(world);
    const first = (change) => threadsOf(change)[0]!;
    const skipped = world.forge === "github" ? "skipped" : "success";

    it.each(["draft", "stacked"])(
      "keeps a commit failed while a %s change shares it with a failing one",
      async (kind) => {
        const change = await world.review(BAD_LOOP);
        change.repository.setBranch("parent", change.head);
        await world.push(change, MORE);
        const other = change.repository.open({
          head: change.head,
          ...(kind === "draft" ? { draft: true } : { target: "parent" }),
        });
        await world.settle();
        expect(checkOf(change)).toBe("failure");
        if (kind === "draft") return;

        await world.store.erase("state/");
        await comment(other, "/riffle review");
        expect(checkOf(change)).toBe("failure");
        change.close();
        await world.settle();
        expect(checkOf(other)).toBe("success");
        change.reopen();
        await world.settle();
        expect(checkOf(other)).toBe("failure");
      },
    );

    it.each([
      ["resolves", (change) => change.resolve(first(change), { by: "author" }), "resolved by `author`"],
      [
        "dismisses",
        (change) => reply(change, "/riffle dismiss accepted_risk fine", "author"),
        "dismissed by `author`",
      ],
      ["deletes", (change) => change.deleteComment(first(change).comments[0]), "deleted by a member"],
    ])(
      "stays shut when the author %s their own thread, until another member agrees",
      async (_, waive, named) => {
        const change = await world.review(BAD_LOOP);
        const { fingerprint } = (await world.artifact(change)).findings[0]!;
        await waive(change);
        await world.settle();
        expect(checkOf(change)).toBe("failure");
        const threads = threadsOf(change).map(({ resolved }) => resolved);
        await world.push(change, MORE);
        expect([checkOf(change), threadsOf(change).map(({ resolved }) => resolved)]).toEqual([
          "failure",
          threads,
        ]);
        expect(summaryOf(change)).toMatch(new RegExp(`still blocking\\n\\n.*${LOOP.title}.*${named}`));

        await comment(change, `/riffle dismiss ${fingerprint}`, "colleague");
        expect(checkOf(change)).toBe("success");
        expect(summaryOf(change)).toMatch(/Riffle: 0 P1 · 0 P2 · 1 waived.*dismissed by `colleague`/s);
      },
    );

    it("opens when the author, having resolved their own thread, fixes the code", async () => {
      const change = await world.review(BAD_LOOP);
      change.resolve(first(change), { by: "author" });
      await world.push(change, MENDED);
      expect([checkOf(change), summaryOf(change).includes("No findings")]).toEqual(["success", true]);
      await world.push(change, BAD_LOOP);
      expect(checkOf(change)).toBe("failure");
    });

    it("lets a maintainer waive on their own change", async () => {
      const change = await world.review(BAD_LOOP, { by: "maintainer" });
      change.resolve(first(change), { by: "maintainer" });
      await world.settle();
      expect(checkOf(change)).toBe("success");
    });

    it("names a waived P2 with no gate too, until it is fixed", async () => {
      const change = await world.review(BAD_LOOP, { base: CLEAN });
      change.resolve(first(change), { by: "author" });
      await world.push(change, MORE);
      expect(summaryOf(change)).toMatch(/1 waived.*#### Waived\n\n.*resolved by `author`/s);
      await world.push(change, MENDED);
      expect(summaryOf(change)).toContain("No findings");
    });

    it("takes an override only from a maintainer", async () => {
      const change = await world.review(BAD_LOOP);
      for (const by of ["author", "colleague"])
        expect(await comment(change, "/riffle override trust me", by)).toContain("Only a maintainer");
      expect(checkOf(change)).toBe("failure");
    });

    it("does not count the author's own dismissal from another change", async () => {
      const earlier = await world.review(BAD_LOOP);
      await reply(earlier, "/riffle dismiss accepted_risk fine", "author");
      const [own, others] = ["author", "colleague"].map((by) =>
        earlier.repository.open({ files: { ...BAD_LOOP, [`${by}.js`]: "run();\n" }, by }),
      );
      await world.settle();
      expect([checkOf(own), checkOf(others)]).toEqual(["failure", "success"]);
      expect(summaryOf(others)).toContain("memory by `author`");
    });

    it("takes a skip label from another member, and not from the author", async () => {
      const change = await world.review(BAD_LOOP);
      change.label("no-review", { by: "author" });
      await world.push(change, MORE);
      expect(checkOf(change)).toBe("failure");
      change.unlabel("no-review", { by: "colleague" });
      await world.settle();
      change.label("no-review", { by: "colleague" });
      await world.settle();
      expect(checkOf(change)).toBe(skipped);
      expect(summaryOf(change)).toMatch(new RegExp(`colleague waives.*${LOOP.title}`, "s"));
      change.unlabel("no-review");
      await world.settle();
      expect(checkOf(change)).toBe("failure");
    });

    it("lifts nothing for a draft, and passes what the policy skips by author", async () => {
      const change = await world.review(BAD_LOOP);
      change.setDraft(true);
      await world.push(change, MORE);
      expect(checkOf(change)).toBe("failure");
      expect(checkOf(await world.review(BAD_LOOP, { draft: true }))).toBeUndefined();
      const base = { ...CLEAN, ".riffle.yaml": `${POLICY}  authors: [author]\n` };
      expect(checkOf(await world.review(BAD_LOOP, { base }))).toBe(skipped);
    });

    it.each(["kept", "lost"])(
      "fails where a gate was last known when its file cannot be read, with the bucket %s",
      async (bucket) => {
        const change = await world.review(MENDED);
        change.repository.push({ ".riffle.yaml": "gate:\n\tfailOn: major\n" });
        if (bucket === "lost") world.store.objects.clear();
        for (const files of [MORE, { "src/last.js": "run();\n" }]) {
          await world.push(change, files);
          expect(checkOf(change)).toBe("failure");
        }
      },
    );

    it("brings a defect back that returns after someone thanked for its fix", async () => {
      const change = await world.review(BAD_LOOP);
      await world.push(change, MENDED);
      change.reply(first(change), "Thanks");
      await world.push(change, BAD_LOOP);
      expect([first(change).resolved, checkOf(change)]).toEqual([false, "failure"]);
    });

    it("keeps a member's resolution when Riffle replies last", async () => {
      const change = await world.review(BAD_LOOP);
      change.resolve(first(change));
      expect(await reply(change, "/riffle help", "author")).toContain("/riffle review");
      await world.push(change, { "src/cart.js": cart({ loop: LOOP.quote, above: 2 }) });
      expect([first(change).resolved, checkOf(change)]).toEqual([true, "success"]);
    });

    it("gives agents the check's answer about an exempt path", async () => {
      world.defects = [{ ...LOOP, severity: "minor" }];
      const base = {
        ...CLEAN,
        ".riffle.yaml": "gate:\n  failOn: minor\n",
        ".riffle/risk-map.yaml": "rules:\n  - pattern: src/cart.js\n    action: comment_only\n",
      };
      const change = await world.review(BAD_LOOP, { base });
      expect(await world.artifact(change)).toMatchObject({
        verdict: "clear",
        suggestedLoopSignal: "CONVERGED",
      });
      expect([threadsOf(change).length, checkOf(change)]).toEqual([1, "success"]);
    });

    it("leaves a dependency bot's manifests to the checks, and reads anything else on its branch", async () => {
      const change = await world.review(
        { "package.json": "{}\n", "package-lock.json": "{}\n" },
        { by: "dependency-bot" },
      );
      expect([checkOf(change), world.prompts.length]).toEqual([
        world.forge === "github" ? "neutral" : "success",
        0,
      ]);
      await world.push(change, BAD_LOOP);
      expect([threadsOf(change).length, checkOf(change)]).toEqual([1, "failure"]);
    });
  },
);
