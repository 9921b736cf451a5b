import type { Attachment, Surroundings } from "@riffle/engine/ports/surroundings";

/** Who can read something, narrowest first. `internal` is everyone who can sign in to the organisation. */
export const AUDIENCES = ["private", "internal", "public"] as const;
export type Audience = (typeof AUDIENCES)[number];

/** Whether all of `readers` could read what is open to `audience`. */
export function isOpenTo(audience: Audience, readers: Audience): boolean {
  return AUDIENCES.indexOf(audience) >= AUDIENCES.indexOf(readers);
}

export interface IssueLink {
  /** Its id or its path. */
  repository: string;
  number: number;
}

/** Reads of what surrounds a change. */
export interface SurroundingReads {
  audienceOf(part: "changes" | "code" | "issues"): Promise<Audience>;
  /** The issues that the forge says the change closes. */
  listLinkedIssues(number: number): Promise<IssueLink[]>;
  /** Absent when the number is a pull request's. */
  readIssue(number: number): Promise<Pick<Attachment, "url" | "text"> | "confidential" | undefined>;
  /** The head's failed checks and its annotations, as far as the change's readers may see them. */
  readCi(change: { number: number; head: string }): Promise<Surroundings>;
}

/** Of each kind of CI result, no more are read. */
export const MAX_CHECKS = 10;
