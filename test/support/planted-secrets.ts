import { createHash } from "node:crypto";

/** Built at run time, so that no scanner takes this file for a leak. */
function noise(seed: string, length: number): string {
  return createHash("sha512").update(seed).digest("base64").replace(/\W/g, "").slice(0, length);
}

/** A secret of every category, as a `line` of code that holds `value`. Each `place` gets other values. */
export function plantedSecrets(place = "") {
  const plant = (
    category: string,
    prefix: string,
    length: number,
    write = (value: string) => `use("${value}");`,
  ) => {
    const random = noise(category + place, length);
    const value = prefix + (category === "awsAccessKey" ? random.toUpperCase() : random);
    return { category, value, line: write(value) };
  };
  const armor = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;
  return [
    plant("githubToken", "ghp_", 36),
    plant("gitlabToken", "glpat-", 20),
    plant("openaiKey", "sk-proj-", 48),
    plant("anthropicKey", "sk-ant-api03-", 60),
    plant("googleApiKey", "AIza", 35),
    plant("awsAccessKey", "AKIA", 16),
    plant("awsSecretKey", "", 40, (value) => `aws_secret_access_key = ${value}`),
    plant("privateKey", "MIIE", 60, (value) => [armor("BEGIN"), value, "c2hvcnQ=", armor("END")].join("\n")),
    plant("bearerToken", "7", 23, (value) => `send("Authorization: Bearer ${value}");`),
    plant("databaseUrl", "", 14, (value) => `connect("postgres://app:${value}@db.corp.net:5432/shop");`),
    plant(
      "webhookUrl",
      "T0A1B2C3D/B4E5F6G7H/",
      24,
      (value) => `post("https://hooks.slack.com/services/${value}");`,
    ),
    plant("oauthSecret", "4", 23, (value) => `client_secret: "${value}"`),
    plant("envAssignment", "9", 21, (value) => `DB_PASSWORD=${value}`),
    plant("vendorToken", "shpat_", 32),
    plant("highEntropy", "", 56),
  ];
}

export const PLANTED = plantedSecrets();
