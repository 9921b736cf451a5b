import { expect, it } from "vitest";
import { sampleArtifact, sampleFinding } from "../../../test/support/artifact.ts";
import { PermanentError } from "../errors.ts";
import { digest } from "../text/digest.ts";
import { markedFinding, writeSummaryMarker } from "./ledger.ts";
import { readMarker, writeMarker } from "./marker.ts";

const finding = markedFinding(
  sampleFinding({ evidence: "--> <!-- \n`", path: "日本/a.ts" }),
  sampleArtifact(),
);
const marker = writeMarker("thread", { finding, state: "open" });

it("carries any finding in one hidden line", () => {
  expect(marker).toMatch(/^<!-- riffle:thread:1 [\w+/=]+ -->$/);
  expect(readMarker("thread", { own: true, body: `${marker}\r\n\r\ntext` })).toEqual({
    finding,
    state: "open",
  });
});

it.each([
  ["on someone else's comment", { own: false, body: marker }],
  ["that is quoted", { own: true, body: `text\n${marker}` }],
  ["that is damaged", { own: true, body: marker.replace(/.{8} -->/, " -->") }],
  ["of another kind", { own: true, body: writeMarker("reply", { key: "k" }) }],
])("ignores a marker %s", (_, comment) => {
  expect(readMarker("thread", comment)).toBeUndefined();
});

it("refuses a newer version", () => {
  expect(() => readMarker("thread", { own: true, body: marker.replace(":1 ", ":2 ") })).toThrow(
    PermanentError,
  );
});

it("shortens a long ledger, and keeps its first entries", () => {
  const ledger = Array.from({ length: 2000 }, (_, line) => ({
    ...markedFinding(
      sampleFinding({ line, evidence: digest(line), explanation: digest(-line) }),
      sampleArtifact(),
    ),
    standing: "open",
    threaded: true,
  }));
  const body = writeSummaryMarker({ ledger });
  const kept = readMarker("summary", { own: true, body })!.ledger.map(({ fingerprint }) => fingerprint);
  expect(body.length).toBeLessThanOrEqual(24_000);
  expect(kept.length).toBeGreaterThan(200);
  expect(kept).toEqual(ledger.slice(0, kept.length).map(({ fingerprint }) => fingerprint));
});
