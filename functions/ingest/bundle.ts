/** Left out of every function's bundle: a forge's descriptor leads to its set-up, which only the command runs. */
export const FUNCTION_EXTERNALS = ["*/admin/setup.ts"];

/** Left out of ingest's: the SDK loads these only when the environment holds no credentials, and Lambda's does. */
const CREDENTIAL_PROVIDERS = ["ini", "sso", "process", "web-identity", "http"].map(
  (name) => `@aws-sdk/credential-provider-${name}`,
);

/** Also left out: ingest runs outside the VPC and is given no proxy, and these are loaded only for one. */
export const INGEST_EXTERNALS = [
  ...FUNCTION_EXTERNALS,
  ...CREDENTIAL_PROVIDERS,
  "undici",
  "@smithy/undici-http-handler",
];
