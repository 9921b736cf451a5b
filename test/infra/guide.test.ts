import { openSettings } from "@riffle/runtime/settings/sealed";
import { afterAll, expect, test } from "vitest";
import { CHANGE, SHOP } from "../demo/sample.ts";
import { startModelServer } from "../simulators/model.ts";
import { startSimulator } from "../simulators/start.ts";
import { RIFFLE } from "../support/built-command.ts";
import { confirmApp } from "../support/confirm-app.ts";
import { removeScratchFolders, scratchFolder, writeFiles } from "../support/git-folder.ts";
import { follow, homeWith } from "../support/guide.ts";
import { deploymentFolder, startLocalStage } from "../support/local-stage.ts";
import { threadsOf } from "../support/posted.ts";
import { scriptedAnswer } from "../support/scripted-answers.ts";
import { synthesize } from "./synthesize.ts";

const [github, gitlab] = [await startSimulator("github"), await startSimulator("gitlab")];
const model = await startModelServer(({ text }) =>
  text.includes("Are you there?") ? { ok: true } : scriptedAnswer(text, [{ quote: "1 - percent" }]),
);
const stage = await startLocalStage();
const environment = { OPENAI_BASE_URL: model.url, GITHUB_API_URL: github.url, GITLAB_URL: gitlab.url };

// The real configuration runs under Pulumi's mocks, and the stage gets the settings that it sealed.
const checkout = await deploymentFolder(async (secrets) => {
  const stack = await synthesize(scratchFolder(), { settings: { environment }, secrets });
  const { key } = JSON.parse(stack.get("SettingsAccess").value);
  await stage.deploy(openSettings(stack.get("SealedSettings").content, key));
});

afterAll(async () => {
  await Promise.all([github, gitlab, model, stage, checkout].map((each) => each.close()));
  removeScratchFolders();
});

test("docs/deploy.md leads to a first review on each forge", async () => {
  const shops = [github, gitlab].map((sim) => sim.createRepository({ path: "acme/shop", files: SHOP }));
  const home = homeWith(RIFFLE);
  writeFiles(home, {
    ".aws/credentials": "[riffle]\naws_access_key_id = test\naws_secret_access_key = test\n",
  });
  await follow("docs/deploy.md", {
    home,
    cwd: checkout.root,
    env: {
      ...stage.env,
      AWS_ACCESS_KEY_ID: "",
      AWS_SECRET_ACCESS_KEY: "",
      GITLAB_ADMIN_TOKEN: gitlab.issueToken({ by: "maintainer" }),
      npm_config_offline: "true",
    },
    names: {
      "https://ID.lambda-url.eu-west-1.on.aws": stage.url,
      "https://github.com": github.url,
      "https://gitlab.com": gitlab.url,
    },
    before: {
      "sst secret set": () => "test-key",
      "token.txt": () => writeFiles(checkout.root, { "token.txt": gitlab.env.GITLAB_TOKEN }),
    },
    languages: { ts: (text) => Object.assign(environment, new Function(`return {${text}}`)().environment) },
    onLine: confirmApp,
  });
  for (const [index, sim] of [github, gitlab].entries()) {
    const change = shops[index].open(CHANGE);
    await stage.settle(sim);
    expect(threadsOf(change)).toHaveLength(3);
  }
});
