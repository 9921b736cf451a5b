import { RetryableError } from "@riffle/engine/errors";
import { forgeSettings } from "@riffle/runtime/settings/forges";
import { expect, onTestFinished, test } from "vitest";
import { startSimulator } from "../../test/simulators/start.ts";
import { createForges } from "./forges.ts";
import { openToken } from "./github/admin/token.ts";

/** A change on a simulated forge whose answers pass through `alter`. */
async function scene(name, alter) {
  const sim = await startSimulator(name, { listen: false, quickDiffs: true });
  onTestFinished(() => sim.close());
  const repository = sim.createRepository({ files: { "a.txt": "1\n" } });
  const { number } = repository.open({ files: { "a.txt": "2\n" } });
  const fetch = async (url, init) => alter(String(url), await sim.fetch(url, init));
  const settings = forgeSettings(sim.env);
  const forge = createForges({ ...settings, fetch }).open(repository.ref, "read");
  return { forge, change: await forge.readChange(number) };
}

test("a proxy's page in place of GitLab's answer is not an empty list", async () => {
  const { forge, change } = await scene("gitlab", (url, answer) =>
    /repository\/(tree|commits)/.test(url) ? new Response("<h1>Back soon</h1>") : answer,
  );
  await expect(forge.repository.list(change.head, "", "children")).rejects.toThrow(RetryableError);
  await expect(forge.listChangesAt(change.head)).rejects.toThrow(RetryableError);
});

test("a GitHub comparison that lists no files is not an empty change", async () => {
  const { forge, change } = await scene("github", async (url, answer) =>
    url.includes("/compare/") ? Response.json({ ...(await answer.json()), files: undefined }) : answer,
  );
  expect((await forge.readDiff(change)).files).toMatchObject([{ path: "a.txt" }]);
});

test("an outage does not prove that a GitHub token has a permission", async () => {
  const lacksOn = (status) => {
    const fetch = async () => Response.json({}, { status, headers: { "retry-after": "60" } });
    return openToken({ apiUrl: "http://127.0.0.1:1", fetch }, "dummy").lacksOn("acme/shop");
  };
  await expect(lacksOn(429)).rejects.toThrow(RetryableError);
  expect(await lacksOn(410)).toEqual([]);
});
