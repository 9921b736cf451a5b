import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,functions,cli,scripts,test}/**/*.test.ts"],
    exclude: ["**/node_modules/**", "test/fixtures/**", "test/{slow,infra}/**", "packages/engine/assets/**"],
    setupFiles: ["test/offline.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
