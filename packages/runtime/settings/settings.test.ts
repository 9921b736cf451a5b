import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { createLog } from "../telemetry/log.ts";
import { namesFor, SECRET_NAMES, secretValues } from "./catalog.ts";
import { forgeSettings } from "./forges.ts";
import { localEnvironment, saveLocalSettings } from "./local-file.ts";
import { modelSettings } from "./models.ts";
import { parseSettings } from "./parse.ts";
import { ReviewSettings } from "./table.ts";

it("needs only one forge, and takes an empty setting for an unset one", () => {
  const { github, gitlab } = forgeSettings({
    GITHUB_TOKEN: "",
    GITLAB_TOKEN: "t",
    GITLAB_FORMER_ACCOUNT_IDS: "1, 2,",
  });
  expect(github).toBeUndefined();
  expect(gitlab).toMatchObject({ url: "https://gitlab.com", formerAccountIds: ["1", "2"] });
});

it.each([
  [() => forgeSettings({ GITHUB_APP_ID: "1" }), "GITHUB_PRIVATE_KEY"],
  [() => forgeSettings({ GITLAB_TOKEN: "t", GITLAB_URL: "gitlab" }), "GITLAB_URL"],
  [() => modelSettings({ RIFFLE_MODEL: "m" }), "OPENAI_API_KEY"],
  [() => modelSettings({ RIFFLE_MODEL: "m", OPENAI_API_KEY: "k", RIFFLE_PRICES: "cheap" }), "RIFFLE_PRICES"],
  [() => parseSettings(ReviewSettings, { RIFFLE_DAILY_TOKENS: "lots" }), "RIFFLE_DAILY_TOKENS"],
  [() => parseSettings(ReviewSettings, { RIFFLE_DAILY_TOKENS: "0" }), "above 0"],
  [() => modelSettings({ RIFFLE_MODEL: "m", OPENAI_API_KEY: "k", RIFFLE_TEMPERATURE: "0,2" }), "such as 0.2"],
])("names the setting to fix (%#)", (read, name) => {
  expect(read).toThrow(name);
});

it("uses no model unless one is named, and gives each provider only its own key", () => {
  expect(modelSettings({ OPENAI_API_KEY: "o" })).toBeUndefined();
  const both = { RIFFLE_MODEL: "m", OPENAI_API_KEY: "o", ANTHROPIC_API_KEY: "a", AWS_REGION: "eu-west-1" };
  expect(modelSettings(both)).toMatchObject({ provider: "openai", apiKey: "o" });
  expect(modelSettings({ ...both, OPENAI_API_KEY: "" })).toMatchObject({
    provider: "anthropic",
    apiKey: "a",
  });
  expect(modelSettings({ ...both, RIFFLE_PROVIDER: "bedrock" })).toEqual({
    provider: "bedrock",
    name: "m",
    region: "eu-west-1",
  });
});

it("saves settings privately, and lets the environment override them", async () => {
  const environment = { RIFFLE_DATA_DIR: mkdtempSync(join(tmpdir(), "riffle-settings-")) };
  onTestFinished(() => rmSync(environment.RIFFLE_DATA_DIR, { recursive: true }));
  await saveLocalSettings(environment, { A: "1", B: "2", C: "3" });
  const path = await saveLocalSettings(environment, { C: undefined });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(await localEnvironment({ ...environment, A: "", B: "4" })).toEqual({
    ...environment,
    A: "1",
    B: "4",
  });
});

it("keeps the operator's secrets out of the log", () => {
  const lines = [];
  const secrets = secretValues({ GITLAB_TOKEN: "a-long-token", OPENAI_API_KEY: "x" });
  const log = createLog({ write: (_level, _message, fields) => lines.push(fields) }, secrets);
  log.with({ deliveryId: "d" }).error("failed", { error: "a-long-token has expired" });
  expect(lines).toEqual([{ deliveryId: "d", error: "[secret] has expired" }]);
});

it("gives the writing token only to publish once there is a reading one", () => {
  const holders = (values) =>
    ["ingest", "review", "publish", "sweep"].filter((name) =>
      namesFor(name, values).includes("GITLAB_TOKEN"),
    );
  expect(holders({})).toEqual(["review", "publish", "sweep"]);
  expect(holders({ GITLAB_READ_TOKEN: "r" })).toEqual(["publish"]);
});

it("gives ingest the webhook secrets and no other", () => {
  const secrets = namesFor("ingest", {}).filter((name) => SECRET_NAMES.includes(name));
  expect(secrets).toEqual(SECRET_NAMES.filter((name) => name.includes("WEBHOOK")));
});

it("keeps each price in its place when one is left empty", () => {
  const { prices } = modelSettings({ RIFFLE_MODEL: "m", OPENAI_API_KEY: "k", RIFFLE_PRICES: "2,10,,2.5" });
  expect(prices).toEqual({ input: 2, output: 10, cacheWrite: 2.5 });
});
