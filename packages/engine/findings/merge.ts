import type { CandidateRecord } from "../artifact/artifact.ts";
import { compareSeverity } from "../artifact/finding.ts";
import { type Candidate, MODEL_SOURCE, recordOf } from "./candidate.ts";
import { linesApart } from "./quote.ts";
import { SAME_TITLE, similarity } from "./similarity.ts";

function isSameDefect(a: Candidate, b: Candidate): boolean {
  if (a.sameAs && a.sameAs === b.sameAs) return true;
  if (linesApart(a, b) > 0 || (a.source !== MODEL_SOURCE && b.source !== MODEL_SOURCE)) return false;
  if (a.title === b.title) return true;
  if (a.distinct || b.distinct) return false;
  return similarity(a.title, b.title) >= SAME_TITLE || (a.origin !== b.origin && a.category === b.category);
}

function components(candidates: readonly Candidate[]): Set<Candidate>[] {
  const unvisited = new Set(candidates);
  const found: Set<Candidate>[] = [];
  for (const seed of unvisited) {
    const component = new Set([seed]);
    for (const member of component) {
      unvisited.delete(member);
      for (const other of unvisited) if (isSameDefect(member, other)) component.add(other);
    }
    found.push(component);
  }
  return found;
}

/** One root cause can show in several places, and its one comment names them all. */
function otherSymptoms(lead: Candidate, members: readonly Candidate[]): string[] {
  return members
    .filter(
      (member, index) =>
        member !== lead && members.slice(0, index).every((other) => isOtherSymptom(member, other)),
    )
    .map(({ path, line, title }) => `\`${path}:${line}\`: ${title.replace(/\.$/, "")}.`);
}

function isOtherSymptom(a: Candidate, b: Candidate): boolean {
  return linesApart(a, b) > 0 || (a.origin === b.origin && a.title !== b.title);
}

/** One candidate for each defect, with the highest severity and all who agreed. */
export function mergeCandidates(candidates: readonly Candidate[]): {
  merged: Candidate[];
  records: CandidateRecord[];
} {
  const records: CandidateRecord[] = [];
  const merged = components(candidates).flatMap((component) => {
    const members = [...component].sort((a, b) => compareSeverity(a.severity, b.severity));
    const [worst] = members;
    if (!worst) return [];
    // A check speaks for the group: only it can tell later, with no model, that the problem is gone.
    const lead = members.find((member) => member.source !== MODEL_SOURCE) ?? worst;
    for (const member of members)
      if (member !== lead) records.push(recordOf(member, "merged", `same as: ${lead.title}`));
    return {
      ...lead,
      explanation: [lead.explanation, ...otherSymptoms(lead, members)].join(" "),
      severity: worst.severity,
      reviewers: [...new Set(members.flatMap((member) => member.reviewers))],
      sameAs: lead.sameAs ?? members.find((member) => member.sameAs)?.sameAs,
    };
  });
  return { merged, records };
}
