import { afterEach, expect, test, vi } from "vitest";
import { colorsFor, startProgress } from "./terminal.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  [true, {}, { colored: true, progress: true }],
  [true, { NO_COLOR: "1" }, { colored: false, progress: true }],
  [true, { TERM: "dumb" }, { colored: false, progress: false }],
  [undefined, { CI: "true" }, { colored: false, progress: false }],
])("terminal %s with %j", (isTTY, env, expected) => {
  for (const [name, value] of Object.entries({ NO_COLOR: "", TERM: "xterm", ...env }))
    vi.stubEnv(name, value);
  const written = [];
  const stream = { isTTY, write: (text) => written.push(text) };
  startProgress(stream).stop();
  expect({ colored: colorsFor(stream).red("x") !== "x", progress: written.length > 0 }).toEqual(expected);
});
