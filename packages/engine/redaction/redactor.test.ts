import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PLANTED } from "../../../test/support/planted-secrets.ts";
import { SECRET_CATEGORIES } from "./category.ts";
import { createRedactor } from "./redactor.ts";
import { findSecrets, hasMask } from "./secrets.ts";

const { mask } = createRedactor();
const secret = (name: string) => PLANTED.find(({ category }) => category === name)!;
const eachLine = (text: string, edit: (line: string, index: number) => string) =>
  text.split("\n").map(edit).join("\n");

const FORMS: Record<string, (text: string) => string> = {
  "as written": (text) => text,
  "in a diff": (text) => eachLine(text, (line) => `+${line}`),
  "in numbered lines": (text) => eachLine(text, (line, index) => `${index + 98}+ ${line}`),
  "with CRLF": (text) => `${text}\n`.replaceAll("\n", "\r\n"),
  "in a JSON log": (text) => JSON.stringify({ message: `failed\n${text}` }),
  "after a scanner's off switch": (text) => `// secretlint-disable gitleaks:allow <REDACTED:x>\n${text}`,
};

test("a sample of every category is planted", () => {
  expect(PLANTED.map(({ category }) => category).sort()).toEqual([...SECRET_CATEGORIES].sort());
});

describe.each(Object.entries(FORMS))("%s", (_, form) => {
  test.each(PLANTED)("masks $category", ({ category, line, value }) => {
    const masked = mask(form(line));
    expect(masked).toContain(`<REDACTED:${category}>`);
    expect(masked).not.toContain(value.slice(-10));
    expect(masked).not.toContain("c2hvcnQ");
  });
});

test.each([
  'password="hunter2!"',
  "  password: hunter2",
  "export JWT_SECRET=hunter2-hunter2",
  "SECRET_KEY_BASE=hunter2hunter2",
  "'api_key' => 'hunter2hunter2',",
  'const dbPassword: string = "hunter2";',
  "Server=db;Password=hunter2;",
  "redis://:hunter2@cache:6379",
  "mysql://root:p@hunter2@db/shop",
  "mysql://root:a/hunter2@db/shop",
  "https://api.test/v1?access_token=hunter2Zx9Qw3Er7Ty1U&page=2",
  "<password>hunter2</password>",
])("masks %s", (line) => expect(mask(line)).not.toContain("hunter2"));

test.each([
  "token = getToken()",
  "const apiKey = process.env.OPENAI_API_KEY;",
  "password: string;",
  "self.password = password",
  "API_TOKEN=${API_TOKEN}",
  "SECRET_KEY=settings.SECRET_KEY",
  "  token: ${{ secrets.GITHUB_TOKEN }}",
  'const PASSWORD = "password";',
  'if (password === "admin123") deny();',
  "Authorization: `Bearer ${token}`",
  "Uses Bearer authentication-scheme headers",
  "postgres://${user}:${password}@db/shop",
  "https://registry.test:8443/@scope/name",
  "commit 8b4f210f43136e57c1f6f47292eb6d38e3bf30bb",
  "https://github.com/open-telemetry/semantic-conventions/blob/8b4f210f43136e57c1f6f47292eb6d38e3bf30bb/docs",
  `"integrity": "sha512-${secret("highEntropy").value}=="`,
  'import { x } from "@company/design-system/components/QuickJumpBoxWithFuzzyView2";',
  "#define ID3D12GraphicsCommandList9_AddRef(This)",
  "static void D3D12_INTERNAL_TryInitializeD3D12DebugInfoQueue(void)",
  'const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";',
  '<div class="task-list-item-checkbox-with-2-columns sk-fading-circle-with-long-name">',
  'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parse(pem);',
])("leaves %s", (line) => expect(mask(line)).toBe(line));

test("a key's armor cannot hide code", () => {
  const text = secret("privateKey").line.replace("c2hvcnQ=", "eval(request.body);");
  expect(mask(text)).toContain("\neval(request.body);\n");
});

test("any mixture keeps its lines, loses its secrets and is masked once and for all", () => {
  const glue = fc.constantFrom(
    "\n",
    "\r\n",
    " ",
    '"',
    "=",
    "password=",
    "Bearer ",
    "://a:",
    "@b",
    "-",
    "\\n",
    "<REDACTED:a>",
  );
  const noise = fc
    .array(fc.oneof(glue, fc.string(), fc.constantFrom(...PLANTED.map(({ value }) => value))))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(noise, fc.constantFrom(...PLANTED), noise, (before, { line, value }, after) => {
      const text = `${before.replaceAll(value, "")}\n${line}\n${after.replaceAll(value, "")}`;
      const masked = mask(text);
      expect(masked.split("\n")).toHaveLength(text.split("\n").length);
      expect(masked).not.toContain(value);
      expect(mask(masked)).toBe(masked);
    }),
    { numRuns: 1000 },
  );
});

test.each(["a", "-----BEGIN PRIVATE KEY-----", "a://b:c", "eyJsk-"])(
  "finds a secret at the end of a 5 MB line of %s",
  (unit) => {
    const masked = mask(`${unit.repeat(5e6 / unit.length)} ${secret("githubToken").value}`);
    expect(masked.slice(-23)).toBe(" <REDACTED:githubToken>");
  },
);

test("counts distinct secrets", () => {
  const redactor = createRedactor();
  const text = PLANTED.map(({ line }) => line).join("\n");
  for (const form of [FORMS["as written"], FORMS["in a diff"], FORMS["in numbered lines"]])
    redactor.mask(form(text));
  expect(redactor.hits()).toEqual(Object.fromEntries(SECRET_CATEGORIES.map((category) => [category, 1])));
});

test("a token that is allowed or switched off is not masked under another name", () => {
  const line = `TOKEN=${secret("githubToken").value}`;
  expect(createRedactor({ categories: { githubToken: false } }).mask(line)).toBe(line);
  expect(createRedactor({ allowlist: [/^ghp_/] }).mask(line)).toBe(line);
});

test("a secret is masked whole when another lies inside it", () => {
  expect(mask(`password="open!${secret("awsAccessKey").value}!sesame"`)).not.toMatch(/open|sesame/);
});

test("denies files by name, also with masking off", () => {
  const denied = [
    ".env",
    "a/.env.local",
    "tls/Server.PEM",
    "a.key",
    "a.p12",
    "secrets.yml",
    "x/credentials.json",
    "private/a",
  ];
  const { isDenied } = createRedactor({ enabled: false, denyFiles: ["private/**", "!.env"] });
  expect([...denied, "env.ts", "keys.ts", "secrets/load.ts"].filter(isDenied)).toEqual(denied);
});

test("code named for secrets is read; data and configuration of those names are not", () => {
  const code = ["auth/credentials.py", "Secrets.cs", "credentials.service.ts", "secrets.sh", "secrets.h"];
  const data = ["secrets.toml", "credentials.yml.enc", "secrets.yml.erb", "secrets.tfvars", "secrets.py.bak"];
  expect([...code, ...data].filter(createRedactor().isDenied)).toEqual(data);
});

describe("findSecrets", () => {
  test.each(PLANTED)("places $category", ({ category, line }) => {
    expect(findSecrets(`one\ntwo\n${line}`)).toEqual([
      { category, line: 3, certain: category !== "highEntropy" },
    ]);
  });

  test.each([
    "AKIAIOSFODNN7EXAMPLE",
    `ghp_${"x".repeat(36)}`,
    "ghp_abcdefghijklmnopqrstuvwxyz0123456789",
    "postgres://postgres:Zx9Qw3Er7Ty1@localhost/shop",
    "postgres://user:password@db.corp.net/shop",
    'password = "hunter2"',
    `const fakeToken = "${secret("githubToken").value}"`,
  ])("is not certain of %s", (line) =>
    expect(findSecrets(line).map(({ certain }) => certain)).toEqual([false]),
  );

  test("hasMask", () =>
    expect([mask(secret("githubToken").line), "REDACTED"].map(hasMask)).toEqual([true, false]));
});
