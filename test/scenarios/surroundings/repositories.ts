import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { PLANTED } from "../../support/planted-secrets.ts";
import { summaryOf, threadsOf } from "../../support/posted.ts";
import { purposeOf, sectionOf } from "../../support/scripted-answers.ts";
import { talkIn } from "../conversation/talk.ts";

const routes = (path: string) => ({ "routes.js": `app.get("${path}/:id/lines", listLines);\n` });
const [BEFORE, RENAMED] = [routes("/invoices"), routes("/bills")];
const CALL = 'get("/invoices/" + invoice.id + "/lines");';
const CLIENT = {
  "src/api.js": `${PLANTED[0]!.line}\n${CALL}\n`,
  "src/theme.js": "export const accent = 'teal';\n",
  "vault/calls.js": `hiddenCall(); ${CALL}\n`,
  ".riffle.yaml": "security: {redact: {denyFiles: ['vault/**']}}\n",
};
const USES = "Other repositories' mentions of names that the change drops";
const BREAK = {
  quote: "/bills",
  title: "The web app calls the old route",
  persists: (prompt) => prompt.includes(CALL),
};
const env = { RIFFLE_RELATED_REPOSITORIES: "acme/a,acme/b; Acme/API, acme/web" };

onBothForges("other repositories", { env }, (world) => {
  const { comment } = talkIn(world);
  async function rename({ api = {}, web = {}, files = {}, description = "" } = {}) {
    const client = world.sim.createRepository({ path: "acme/web", files: CLIENT, ...web });
    client.openIssue({ title: "Plans", body: "A takeover is planned." });
    const server = world.sim.createRepository({ path: "acme/api", files: { ...BEFORE, ...files }, ...api });
    const change = server.open({ files: RENAMED, description });
    await world.settle();
    return { client, change, uses: sectionOf(world.prompts[0]!, USES) };
  }

  it("show the uses of a renamed route, behind their own redaction, until they are mended", async () => {
    world.defects = [BREAK];
    const { client, change, uses } = await rename();
    expect(uses).toContain(
      `## acme/web:src/api.js\nmentions /invoices/:id/lines\n1 use("<REDACTED:githubToken>");\n2 ${CALL}`,
    );
    expect(world.prompts.join()).not.toContain("hiddenCall");
    expect(threadsOf(change)).toMatchObject([{ resolved: false }]);

    world.defects = [{ ...BREAK, path: "elsewhere" }];
    client.push({ "src/api.js": CALL.replace("invoices", "bills") });
    await world.settle();
    world.sim.requests.length = 0;
    await comment(change, "/riffle review");
    expect(threadsOf(change)).toMatchObject([{ resolved: true }]);
    expect(world.sim.requests.filter(({ path }) => /tarball|archive/.test(path))).toEqual([]);
  });

  it("answer look-ups, but not in a denied file", async () => {
    const lookUps = [
      { kind: "search", path: "acme/web:", query: "accent" },
      { kind: "read", path: "acme/web:vault/calls.js" },
    ];
    world.script = (prompt) => (purposeOf(prompt) === "find" ? { lookUps } : undefined);
    const { change } = await rename();
    expect(sectionOf(world.prompts[1]!, "Looked up")).toMatch(/acme\/web:src\/theme\.js.*teal/s);
    expect(world.prompts.join()).not.toContain("hiddenCall");
    expect((await world.artifact(change)).attachments).toMatchObject([
      { kind: "usage", name: "acme/web:src/api.js", path: "routes.js", state: "whole" },
      { name: "acme/web:src/theme.js", state: "looked-up" },
    ]);
  });

  it.each([
    [{ public: true }, {}],
    [{ public: true }, { internal: true }],
    [{ internal: true }, {}],
  ])("are neither read nor named for wider readers: %j and %j", async (api, web) => {
    const { change } = await rename({ api, web, description: "Closes acme/web#1001" });
    expect(summaryOf(change)).toContain("A related repository was left out");
    expect(summaryOf(change) + JSON.stringify(await world.artifact(change))).not.toContain("acme/web");
    expect(world.prompts.join()).not.toMatch(/invoice\.id|takeover|acme\/web:/);
  });

  it("are related by the central policy, and never by a repository's own file", async () => {
    const related = { ".riffle.yaml": "related: [acme/api, acme/web]\n" };
    world.restart({ RIFFLE_RELATED_REPOSITORIES: "" });
    const { change, uses } = await rename({ files: related, web: { public: true } });
    expect(uses).toBe("");
    change.repository.push({ ".riffle.yaml": null });
    world.sim.createRepository({ path: "acme/policy", files: related });
    world.restart({ RIFFLE_RELATED_REPOSITORIES: "", RIFFLE_POLICY_REPOSITORY: "acme/policy" });
    await comment(change, "/riffle review");
    expect(sectionOf(world.prompts.at(-1)!, USES)).toContain(CALL);
  });

  it.each([false, true])("are a note when they cannot be read (public: %s)", async (isPublic) => {
    const server = world.sim.createRepository({ path: "acme/api", files: BEFORE, public: isPublic });
    const change = server.open({ files: RENAMED });
    await world.settle();
    const { status, notes } = await world.artifact(change);
    expect([status, notes.length, notes[0]!.includes("acme/web")]).toEqual(["complete", 1, !isPublic]);
  });
});
