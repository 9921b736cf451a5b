// One change with every kind of awkward file, and what any review of it must say.
import { expect } from "vitest";

const source = (rate: string, end = "\n") => ["-- Prices", "SELECT 1;", `SET rate = ${rate};`, ""].join(end);
const latin1 = (rate: string) => Buffer.from(source(rate).replace("Prices", "Größe"), "latin1");

const PATHS = [
  "a b/c d.sql",
  `say "it's".sql`,
  "q&a/#1 100%+.sql",
  "価格/цена ü.sql",
  "back\\slash?.sql",
  "-dash.sql",
];
const texts = (rate: string) => ({
  ...Object.fromEntries(PATHS.map((path) => [path, source(rate)])),
  "crlf.sql": source(rate, "\r\n"),
  "latin1.sql": latin1(rate),
});

export const AWKWARD = {
  before: { ...texts("2"), "run.sh": "ls\n" },
  after: texts("200"),
  defects: [{ quote: "SET rate = 200;", title: "The rate is a hundred times too high" }],
};
export const FAULTY_PATHS = Object.keys(AWKWARD.after).sort();

/** The change also makes `run.sh` executable, and adds the link `latest` and the submodule `vendor`. */
export function expectAwkwardReview({ status, findings, coverage }): void {
  expect(status).toBe("complete");
  expect(findings.map(({ path, line, evidence }) => [path, line, evidence]).sort()).toEqual(
    FAULTY_PATHS.map((path) => [path, 3, "SET rate = 200;"]),
  );
  const passedOver = coverage.filter(({ state }) => state !== "reviewed");
  expect(
    Object.fromEntries(passedOver.map(({ path, state, reason }) => [path, `${state}: ${reason}`])),
  ).toEqual({
    "run.sh": "skipped: no lines changed",
    vendor: "skipped: submodule",
  });
}
