/** Left out of the bundle: the SDK loads these only when the environment holds no credentials, and Lambda's does. */
export const INGEST_EXTERNALS = ["ini", "sso", "process", "web-identity", "http"].map(
  (name) => `@aws-sdk/credential-provider-${name}`,
);
