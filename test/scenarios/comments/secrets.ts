import { expect, it } from "vitest";
import { onBothForges } from "../../support/both-forges.ts";
import { plantedSecrets } from "../../support/planted-secrets.ts";
import { checkOf, summaryOf } from "../../support/posted.ts";
import { GATE } from "../shop.ts";

const BAD = "grantEverything(user)";
const token = (place: string) => plantedSecrets(place)[0]!.value;

onBothForges("secrets", { base: GATE, defects: [{ quote: BAD, severity: "critical" }] }, (world) => {
  const output = async (change) =>
    JSON.stringify([world.prompts, world.log.lines, world.writes(), await world.artifact(change)]);

  it("masks a token in a path, and follows that file's finding from push to push", async () => {
    const [first, second] = [`keys/${token("a")}.js`, `keys/${token("b")}.js`].sort();
    const change = await world.review({ [first!]: "ok();\n", [second!]: `${BAD}\n` });
    const { findings } = await world.artifact(change);
    expect(findings).toMatchObject([{ path: "keys/<REDACTED:githubToken>~2.js", line: 1 }]);
    expect([summaryOf(change).includes("REDACTED"), checkOf(change)]).toEqual([true, "failure"]);

    await world.push(change, { [second!]: `// Moved\n${BAD}\n` });
    const { fingerprint } = findings[0]!;
    expect((await world.artifact(change)).findings).toMatchObject([{ fingerprint, line: 2, state: "open" }]);
    expect(await output(change)).not.toContain("ghp_");

    await world.push(change, { [second!]: "ok();\n" });
    expect(checkOf(change)).toBe("success");
    expect(await output(change)).not.toContain("ghp_");
  });

  it("masks a plain word in configuration, also in a look-up, and blocks no merge for it", async () => {
    world.script = () => ({
      summary: "",
      findings: [],
      lookUps: world.prompts.length > 1 ? [] : [{ kind: "read", path: "far/app.properties" }],
    });
    const change = await world.review(
      { "app.properties": "db.password = summerRain\n", "compose.yml": "POSTGRES_PASSWORD: postgres\n" },
      { base: { ...GATE, "far/app.properties": "mail.password = winterSnow\n" } },
    );
    expect(world.prompts.join()).toMatch(/db\.password.*mail\.password/s);
    expect(await output(change)).not.toMatch(/summerRain|winterSnow|: postgres/);
    expect(checkOf(change)).toBe("success");
  });
});
