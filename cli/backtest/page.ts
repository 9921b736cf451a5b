import type { Cost } from "@riffle/engine/artifact/artifact";
import { count } from "@riffle/engine/text/count";
import { html } from "hono/html";
import { compact, dayOf, minuteOf, money, short, whole } from "../output/figures.ts";
import { printable, printableLine } from "../output/printable.ts";
import { type Markup, renderDocument, totalCards } from "../report/page/document.ts";
import { findingBlock, prose } from "../report/page/review.ts";
import type { Bug, Outcome } from "./outcome.ts";
import type { Selection } from "./selection.ts";
import {
  type Backtest,
  caveat,
  comparison,
  describeScope,
  FATE_WORDS,
  headline,
  type Summary,
  summarize,
} from "./summary.ts";

const STYLE = `
main { overflow-wrap: anywhere }
.flagged, .changed { --tone: var(--green) } .missed { --tone: var(--red) }
.undecided, .unknown { --tone: var(--grey) } .standing { --tone: var(--amber) }
.verdict { margin-bottom: .75rem; padding: 1.25rem }
.verdict h2 { margin: 0 0 .7rem; font-size: clamp(1.25rem, 3.4vw, 1.9rem); letter-spacing: -.02em }
.verdict p { margin: .7rem 0 0 }
.marks { display: flex; flex-wrap: wrap; gap: .3rem }
.marks a { flex: 1 0 1.2rem; max-width: 5rem; height: .9rem; border-radius: 4px; background: var(--tone) }
.bug, .others { margin-bottom: .75rem; font-size: .9rem }
.bug > h3, .others > h3 { font-size: 1rem }
.bug > p, .others > p { margin: .3rem 0 }
.sides { display: grid; grid-template-columns: 1fr 1fr; gap: 1.5rem; margin-top: .8rem; padding-top: .6rem; border-top: 1px solid var(--line) }
.sides article { margin: .4rem 0; --tone: var(--main) } .sides .P1 { --tone: var(--red) }
.sides .P2 { --tone: var(--amber) } .sides .P3 { --tone: var(--blue) } .sides .P4 { --tone: var(--grey) }
.sides h5 { margin: 0; color: var(--quiet); font-size: .76rem; letter-spacing: .04em; text-transform: uppercase }
.patch { font-size: .8rem } .patch > * { display: block; text-decoration: none }
.patch ins { background: color-mix(in srgb, var(--green) 16%, transparent) }
.patch del { background: color-mix(in srgb, var(--red) 16%, transparent) }
.others details { padding: .35rem 0; border-top: 1px solid var(--line) }
.plain { margin: 0; padding-left: 1.1rem } .plain li + li { margin-top: .4rem }
#policies th, #policies td { white-space: normal; overflow-wrap: normal }
.far { margin-top: .75rem; content-visibility: auto; contain-intrinsic-size: auto 300rem }
.bug + .bug + .bug, .others + .others { content-visibility: auto; contain-intrinsic-size: auto 20rem }
@media (max-width: 62rem) { .sides { grid-template-columns: 1fr; gap: .6rem } }
@media print { .bug, .others details { break-inside: avoid } }
`;

const PATCH_LINES = { shown: 18, folded: 300 };
/** Past this many cards a section goes on with a line each, or a large run's page would take long to open. */
const FULL_CARDS = 100;
const STATE_WORDS: Record<Bug["state"], string> = {
  flagged: "Flagged",
  missed: "Missed",
  undecided: "Undecided",
};

function commitLink({ url }: Selection, commit: string) {
  const name = html`<code>${short(commit)}</code>`;
  return url ? html`<a href="${url}/commit/${commit}">${name}</a>` : name;
}

function patchLines(lines: readonly string[]) {
  const rows = lines.map((line) => {
    if (line.startsWith("## ")) return html`<b>${line.slice(3)}</b>`;
    if (line.startsWith("-")) return html`<del>${line}</del>`;
    return /^\d+\+/.test(line)
      ? html`<ins>${line.replace(/^\d+/, "")}</ins>`
      : html`<span>${line.replace(/^\d+/, " ")}</span>`;
  });
  return html`<pre class="patch">${rows}</pre>`;
}

function patch(listing: string) {
  const lines = printable(listing).split("\n").filter(Boolean);
  const rest = lines.slice(PATCH_LINES.shown, PATCH_LINES.folded);
  return html`${lines.length > 0 && patchLines(lines.slice(0, PATCH_LINES.shown))}${
    rest.length > 0 &&
    html`<details><summary class="quiet">${count(rest.length, "more line")}</summary>${patchLines(rest)}</details>`
  }`;
}

const anchorOf = ({ change }: Outcome, { fix }: Bug) => `bug-${short(change.head)}-${short(fix.commit)}`;

function bugCard({ selection, outcomes, compared }: Backtest, outcome: Outcome, bug: Bug) {
  const { change, problem, others } = outcome;
  const { fix, text, listing, days, state, match } = bug;
  const twin = compared?.outcomes[outcomes.indexOf(outcome)]?.bugs[outcome.bugs.indexOf(bug)];
  const silence =
    others.length > 0
      ? `${count(others.length, "finding")} on this change, none matched to this bug.`
      : "No finding on this change.";
  return html`<section class="card bug" id="${anchorOf(outcome, bug)}">
<h3><span class="chip ${state}">${STATE_WORDS[state]}</span> ${prose(change.title)}</h3>
<p class="quiet">${commitLink(selection, change.head)} · merged ${dayOf(change.mergedAt)} · the bug lived ${days > 0 ? count(days, "day") : "under a day"}${twin && twin.state !== state && html` · <b>${twin.state} under the other policy</b>`}</p>
<p>${prose(text)}</p>
<div class="sides"><div><h5>What Riffle says of the change</h5>${
    match
      ? html`${findingBlock(match.finding)}<p class="quiet">The judge: ${prose(match.reason)}</p>`
      : html`<p>${silence} ${problem && `The review fell short: ${printableLine(problem)}.`}</p>`
  }</div>
<div><h5>The later fix</h5><article><h4>${prose(fix.title)}</h4>
<p class="quiet">${commitLink(selection, fix.commit)} · ${dayOf(fix.mergedAt)} · “${printableLine(fix.words)}”</p>${patch(listing)}</article></div></div>
</section>`;
}

function otherFindings(selection: Selection, { change, others }: Outcome) {
  const rows = others.map(
    ({
      finding,
      fate,
    }) => html`<details><summary><span class="chip ${finding.priority}">${finding.priority}</span>
${prose(finding.title)} <span class="chip ${fate}">${FATE_WORDS[fate]}</span></summary>${findingBlock(finding)}</details>`,
  );
  return html`<section class="card others"><h3>${prose(change.title)}</h3>
<p class="quiet">${commitLink(selection, change.head)} · merged ${dayOf(change.mergedAt)}</p>${rows}</section>`;
}

function totals({ forecast }: Backtest, summary: Summary) {
  const { replayed, unfinished, bugs, flagged, missed, medianDays, otherFindings, costPerChange } = summary;
  const cost = ({ tokens, dollars }: Cost, note: string) =>
    dollars === undefined
      ? [compact(tokens), `tokens ${note}`]
      : [money(dollars), `${compact(tokens)} tokens ${note}`];
  return totalCards([
    [
      "Changes replayed",
      whole(replayed),
      unfinished > 0 ? `and ${unfinished} unfinished` : "each as it was merged",
    ],
    [
      "Bugs flagged",
      bugs > 0 ? `${flagged} of ${bugs}` : "–",
      bugs > 0 ? `${missed} missed` : "no bug is known",
    ],
    ["Those bugs lived", flagged > 0 ? count(medianDays, "day") : "–", "the median, merge to fix"],
    ["Other findings", whole(otherFindings.all), `${otherFindings.standing} still in the code`],
    ["A review", ...cost(costPerChange, "on average")],
    ["A month, forecast", ...cost(forecast, `for ${count(forecast.changes, "change")}`)],
  ]);
}

function policyTable(summary: Summary, compared: NonNullable<Backtest["compared"]>) {
  const rows = comparison(summary, summarize(compared.outcomes)).map(
    ([label, own, other]) => html`<tr><th>${label}</th><td>${own}</td><td>${other}</td></tr>`,
  );
  return html`<h2>Another policy <small>on the same changes</small></h2><div class="card" id="policies"><table>
<tr><th></th><th>Own policy</th><th>${printableLine(compared.policy)}</th></tr>${rows}</table></div>`;
}

function section(title: string, note: string, parts: readonly Markup[]) {
  return parts.length > 0 && html`<h2>${title} <small>${note}</small></h2>${parts}`;
}

function list(items: readonly (Markup | string)[]) {
  return Array.from({ length: Math.ceil(items.length / FULL_CARDS) }, (_, at) => {
    const rows = items.slice(at * FULL_CARDS, (at + 1) * FULL_CARDS).map((item) => html`<li>${item}</li>`);
    return html`<div class="card ${at > 0 && "far"}"><ul class="plain">${rows}</ul></div>`;
  });
}

function cardsThenLines<Item>(items: Item[], card: (item: Item) => Markup, line: (item: Item) => Markup) {
  return [...items.slice(0, FULL_CARDS).map(card), ...list(items.slice(FULL_CARDS).map(line))];
}

export function renderBacktest(backtest: Backtest, now: number): Promise<string> {
  const { selection, outcomes, compared, forecast } = backtest;
  const summary = summarize(outcomes);
  const bugsIn = (wanted: string) =>
    outcomes.flatMap((outcome) =>
      outcome.bugs.filter(({ state }) => state === wanted).map((bug) => ({ outcome, bug })),
    );
  const remark = ({ change }: Outcome, words: string) =>
    html`${commitLink(selection, change.head)} ${prose(change.title)}<br><span class="quiet">${prose(words)}</span>`;
  const cards = (state: Bug["state"]) =>
    cardsThenLines(
      bugsIn(state),
      ({ outcome, bug }) => bugCard(backtest, outcome, bug),
      ({ outcome, bug }) => html`<div id="${anchorOf(outcome, bug)}">${remark(outcome, bug.text)}</div>`,
    );
  const marks = Object.entries(STATE_WORDS).flatMap(([state, word]) =>
    bugsIn(state).map(
      ({ outcome, bug }) =>
        html`<a class="${state}" href="#${anchorOf(outcome, bug)}" title="${word}: ${printableLine(outcome.change.title)}"></a>`,
    ),
  );
  const others = (among: readonly Outcome[]) =>
    cardsThenLines(
      among.filter(({ others }) => others.length > 0),
      (outcome) => otherFindings(selection, outcome),
      (outcome) =>
        remark(
          outcome,
          outcome.others.map(({ finding, fate }) => `${finding.title} (${FATE_WORDS[fate]})`).join("; "),
        ),
    );
  const cleared = outcomes.flatMap((outcome) =>
    outcome.cleared.map(({ fix, reason }) => remark(outcome, `${short(fix.commit)}: ${reason}`)),
  );
  const troubled = outcomes.flatMap((outcome) => (outcome.problem ? [remark(outcome, outcome.problem)] : []));
  const fateNote = "not judged; code can change for other reasons";

  return renderDocument({
    heading: "Riffle backtest",
    name: printableLine(selection.name),
    subtitle: ` · ${outcomes.length} of ${printableLine(describeScope(selection))}`,
    style: STYLE,
    main: html`<section class="card verdict"><h2>${printableLine(headline(selection, summary))}</h2>
<div class="marks">${marks}</div><p class="quiet">${printableLine(caveat(backtest))}</p></section>
${totals(backtest, summary)}${compared && policyTable(summary, compared)}
${section("Bugs it would have flagged", "the finding beside the fix", cards("flagged"))}
${section("Bugs it would have missed", "", cards("missed"))}
${section("Undecided bugs", "left out of the count", cards("undecided"))}
${section("Other findings", fateNote, others(outcomes))}
${section("Other findings under the other policy", fateNote, others(compared?.outcomes ?? []))}
${section("Not counted as bugs", "later commits that name a change, and why the judge set them aside", list(cleared))}
${section("Reviews that fell short", "", list(troubled))}
${section("What the forecast assumes", "tokens are as billed: a cache write counts 1.25, a read 0.1", list(forecast.assumptions))}`,
    footer: html`Made ${minuteOf(now)} by <code>riffle backtest</code>. “Today” is ${commitLink(selection, selection.tip)}.`,
  });
}
