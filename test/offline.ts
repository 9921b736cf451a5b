// Whatever the shell holds, no test, demo trial or benchmark can reach a real service or use a real key.
const inherited = /^(OPENAI|ANTHROPIC|AZURE|AWS|GITHUB|GH|GITLAB|CI|RIFFLE|RIVER_REVIEW|SST)_/;
for (const name of Object.keys(process.env)) if (inherited.test(name)) delete process.env[name];

// The command logs its progress in CI.
delete process.env.CI;

const nowhere = "http://127.0.0.1:1";
Object.assign(process.env, {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_ACCESS_KEY_ID: "test",
  AWS_SECRET_ACCESS_KEY: "test",
  AWS_REGION: "us-east-1",
  AWS_ENDPOINT_URL: nowhere,
  GITHUB_API_URL: nowhere,
  GITLAB_URL: nowhere,
  no_proxy: `${process.env.no_proxy ?? process.env.NO_PROXY ?? ""},127.0.0.1,localhost`,
  RIFFLE_DISABLE_GLOBAL_CONFIG: "1",
});
