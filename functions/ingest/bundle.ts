/** How the function is bundled, in the shape of SST's `nodejs` option. */
export const INGEST_BUNDLE = {
  minify: true,
  splitting: true,
  esbuild: {
    // The SDK loads these only when the environment holds no credentials, and Lambda's always does.
    external: ["ini", "sso", "process", "web-identity", "http"].map(
      (name) => `@aws-sdk/credential-provider-${name}`,
    ),
  },
};
