import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,functions,cli,scripts,test}/**/*.test.ts"],
    exclude: ["**/node_modules/**", "test/fixtures/**", "test/{slow,infra}/**", "packages/engine/assets/**"],
    // The default leaves a core free, which on two cores means one worker.
    maxWorkers: "100%",
    setupFiles: ["test/offline.ts", "test/seed.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
