import { DAY } from "@riffle/runtime/clock";
import type { Figures } from "./read-report.ts";

export interface Period extends Figures {
  label: string;
}

const MAX_PERIODS = 62;
const MIN_PERIODS = 12;
const FIRST_MONDAY = 4 * DAY;

function unitFor(span: number): { name: string; length: number } {
  if (span <= 2 * DAY) return { name: "hour", length: DAY / 24 };
  if (span <= MAX_PERIODS * DAY) return { name: "day", length: DAY };
  const weeks = Math.ceil(span / (MAX_PERIODS * 7 * DAY));
  return { name: weeks === 1 ? "week" : `${weeks} weeks`, length: weeks * 7 * DAY };
}

export function spanOf(reviews: Figures["reviews"]): { first: number; last: number } {
  const times = reviews.map(({ time }) => time).sort((a, b) => a - b);
  return { first: times[0] ?? 0, last: times.at(-1) ?? 0 };
}

/** Hours, days or weeks in UTC, with the quiet ones included. */
export function periodsOf(reviews: Figures["reviews"], findings: Figures["findings"]) {
  const { first, last } = spanOf(reviews);
  const { name, length } = unitFor(last - first);
  const indexOf = (time: number) => Math.floor((time - FIRST_MONDAY) / length);
  const start = Math.min(indexOf(first), indexOf(last) - (name === "hour" ? MIN_PERIODS - 1 : 0));
  const periods = Array.from({ length: indexOf(last) - start + 1 }, (_, at): Period => {
    const time = new Date(FIRST_MONDAY + (start + at) * length).toISOString();
    return { label: time.slice(0, name === "hour" ? 16 : 10).replace("T", " "), reviews: [], findings: [] };
  });
  for (const review of reviews) periods[indexOf(review.time) - start]?.reviews.push(review);
  for (const finding of findings) periods[indexOf(finding.time) - start]?.findings.push(finding);
  return { unit: name, periods };
}
