import { stringify } from "csv-stringify/sync";
import { iso, quantile, sum } from "../../output/figures.ts";
import { printableJson, printableLine } from "../../output/printable.ts";
import { tally } from "./fates.ts";
import type { Figures, Report, ReportedFinding, ReportedReview } from "./read-report.ts";
import { changeKey } from "./stored.ts";

type Cell = string | number | null;

/** Each column's name, and how to fill it. The page, CSV and JSON all show these. */
export type Columns<Row> = Record<string, (row: Row) => Cell | undefined>;

export const FINDING_COLUMNS: Columns<ReportedFinding> = {
  repository: ({ review }) => review.repositoryName,
  change: ({ review }) => review.change.name,
  changeTitle: ({ review }) => review.change.title,
  url: ({ review }) => review.change.url,
  runId: ({ runId }) => runId,
  foundAt: ({ time }) => iso(time),
  fingerprint: ({ fingerprint }) => fingerprint,
  priority: ({ priority }) => priority,
  fate: ({ fate }) => fate,
  category: ({ category }) => category,
  skill: ({ skill }) => skill,
  path: ({ path }) => path,
  line: ({ line }) => line,
  title: ({ title }) => title,
  explanation: ({ explanation }) => explanation,
  thumbsUp: ({ up }) => up,
  thumbsDown: ({ down }) => down,
};

export const REVIEW_COLUMNS: Columns<ReportedReview> = {
  repository: ({ repositoryName }) => repositoryName,
  change: ({ change }) => change.name,
  title: ({ change }) => change.title,
  url: ({ change }) => change.url,
  runId: ({ runId }) => runId,
  createdAt: ({ time }) => iso(time),
  head: ({ change }) => change.head,
  status: ({ status }) => status,
  verdict: ({ verdict }) => verdict,
  findings: ({ findings }) => findings.length,
  model: ({ model }) => model,
  tokens: ({ tokens }) => tokens,
  dollars: ({ dollars }) => dollars,
  milliseconds: ({ milliseconds }) => Math.round(milliseconds),
};

export function latency(reviews: readonly ReportedReview[], share: number): number {
  return quantile(
    reviews.map(({ milliseconds }) => milliseconds),
    share,
  );
}

/** `dollars` is null where no review has a price. */
export function totalsOf({ reviews, findings }: Figures) {
  const isPriced = reviews.some(({ dollars }) => dollars !== undefined);
  return {
    reviews: reviews.length,
    changes: new Set(reviews.map(changeKey)).size,
    findings: findings.length,
    ...tally(findings),
    tokens: sum(reviews, ({ tokens }) => tokens),
    dollars: isPriced ? Number(sum(reviews, ({ dollars = 0 }) => dollars).toFixed(6)) : null,
    unpricedReviews: reviews.filter(({ dollars, tokens }) => dollars === undefined && tokens > 0).length,
    medianMilliseconds: Math.round(latency(reviews, 0.5)),
  };
}

export function recordOf<Row>(columns: Columns<Row>, row: Row): Record<string, Cell> {
  return Object.fromEntries(Object.entries(columns).map(([name, cell]) => [name, cell(row) ?? null]));
}

export const TABLES = ["findings", "reviews", "repositories"] as const;
export type Table = (typeof TABLES)[number];

function tableOf(report: Report, table: Table): { names: string[]; records: Record<string, Cell>[] } {
  const of = <Row>(columns: Columns<Row>, rows: Row[]) => ({
    names: Object.keys(columns),
    records: rows.map((row) => recordOf(columns, row)),
  });
  if (table === "findings") return of(FINDING_COLUMNS, report.findings);
  if (table === "reviews") return of(REVIEW_COLUMNS, report.reviews);
  return {
    names: ["repository", ...Object.keys(totalsOf(report))],
    records: [...report.repositories].map(([repository, figures]) => ({ repository, ...totalsOf(figures) })),
  };
}

/** Where the list separator is `;`, a spreadsheet starts a new cell at each one, quoted or not. */
const FORMULA_AFTER_SEMICOLON = /;(?=[\s"]*[=+\-@＝＋－＠])/g;

/** One line for each row. A text that would start a formula gets an apostrophe in front. */
export function csvLines(rows: Cell[][]): string[] {
  const cast = { string: (text: string) => printableLine(text).replace(FORMULA_AFTER_SEMICOLON, ";'") };
  return stringify(rows, { escape_formulas: true, cast })
    .split("\n")
    .slice(0, -1)
    .map((line) => `${line}\r\n`);
}

export function exportCsv(report: Report, table: Table): string {
  const { names, records } = tableOf(report, table);
  return csvLines([names, ...records.map(Object.values)]).join("");
}

export function exportJson(report: Report): string {
  const { name, now, since, problems } = report;
  const tables = Object.fromEntries(TABLES.map((table) => [table, tableOf(report, table).records]));
  const about = { version: 1, name, createdAt: iso(now), since: since === undefined ? null : iso(since) };
  return printableJson(
    `${JSON.stringify({ ...about, totals: totalsOf(report), ...tables, problems }, null, 2)}\n`,
  );
}
