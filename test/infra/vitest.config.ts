import { defineConfig } from "vitest/config";
import slow from "../slow/vitest.config.ts";

export default defineConfig({
  test: { ...slow.test, include: ["test/infra/*.test.ts"], silent: "passed-only" },
});
