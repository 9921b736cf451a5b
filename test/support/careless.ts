import { candidatesIn, knownIn, purposeOf } from "./scripted-answers.ts";

/** Gives a whole number below `sides`. */
export type Roll = (sides: number) => number;
type Entry = Record<string, unknown>;
type Slip = (entry: Entry) => unknown;

const without =
  (...keys: string[]) =>
  (entry: Entry) =>
    Object.fromEntries(Object.entries(entry).filter(([key]) => !keys.includes(key)));
const quoted = (dress: (quote: string) => unknown) => (entry: Entry) => ({
  ...entry,
  quote: dress(String(entry.quote)),
});

/** Each leaves a claim that can be placed, at once or when the model is asked again. */
const CLAIM_SLIPS: Slip[] = [
  without("impact"),
  without("explanation", "suggestion", "line"),
  without("severity"),
  (entry) => ({
    ...entry,
    impact: null,
    line: `${entry.line}`,
    severity: String(entry.severity).toUpperCase(),
  }),
  ({ path, quote, ...entry }) => ({ ...entry, file: `./${path}`, code: quote }),
  quoted((quote) => `\`${quote}\``),
  quoted((quote) => `\`\`\`sql\n${quote}\n\`\`\``),
  quoted((quote) => [quote]),
  quoted((quote) => `12+ ${quote}`),
  quoted((quote) => quote.replace(/\w/, "$&x")),
];

const GROSS_SLIPS: Slip[] = [
  without("title", "explanation", "impact"),
  without("path", "quote"),
  (entry) => ({ ...entry, path: "nowhere.txt", quote: "nothing()" }),
  (entry) => entry.title,
  () => null,
];

/**
 * A tidy answer as a careless model would give it. A `reckless` one also gives entries that make no sense, names
 * the wrong finding in `sameAs`, and does no better when it is asked again.
 */
export function carelessly(prompt: string, tidy: object, roll: Roll, { reckless = false } = {}): object {
  const isAskedAgain = /could not be used|Give one complete entry|was not accepted/.test(prompt);
  if (isAskedAgain && !reckless) return tidy;
  const slipped = (entries: Entry[], slips: Slip[]) =>
    entries.map((entry) => (roll(3) === 0 ? entry : slips[roll(slips.length)]!(entry)));
  const { findings = [], verdicts = [], rechecks = [] } = tidy as Record<string, Entry[]>;
  const purpose = purposeOf(prompt);
  if (purpose === "recheck")
    return { rechecks: slipped(rechecks, [without("reason"), without("state"), without("id")]) };
  if (purpose !== "verify") {
    const claims = slipped(findings, reckless ? [...CLAIM_SLIPS, ...GROSS_SLIPS] : CLAIM_SLIPS);
    return { findings: claims.length === 1 && claims[0] && roll(2) ? claims[0] : claims };
  }
  const ids = [...knownIn(prompt), ...knownIn(prompt), ...candidatesIn(prompt), { id: "K99" }].map(
    ({ id }) => id,
  );
  const wrong: Slip = (entry) => ({ ...entry, sameAs: ids[roll(ids.length)] });
  const slips = [
    without("sameAs"),
    without("reason"),
    without("verdict"),
    (entry: Entry) => ({ ...entry, sameAs: null, verdict: "KEEP" }),
  ];
  return { verdicts: slipped(verdicts, reckless ? [...slips, wrong, wrong, wrong] : slips) };
}
