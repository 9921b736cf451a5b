import type { Waiver } from "../artifact/finding.ts";

export interface Account {
  /** The forge's stable numeric id, as text. */
  id: string;
  login: string;
  isBot: boolean;
}

export interface Comment {
  id: string;
  body: string;
  author: Account;
  /** Written by Riffle's account, or by a former one that the operator lists. Only then is a marker trusted. */
  own: boolean;
  /** False for a former account's comment, which the present one may not be allowed to edit or delete. */
  editable: boolean;
  createdAt: string;
  url: string;
  /** Where the forge gives them with the comment. */
  reactions?: { up: number; down: number } | undefined;
}

export interface ThreadPlace {
  path: string;
  side: "new" | "old";
  /** Its last line. After a push that changed it, where it was written. A whole file has none. */
  line: number | undefined;
  startLine?: number | undefined;
  /** The commit in which lines on the new side count. The head by default. */
  commit?: string | undefined;
}

/** A resolvable conversation on the diff. */
export interface Thread {
  id: string;
  place?: ThreadPlace | undefined;
  /** The earliest commit that the forge still ties it to, with its line there. GitLab keeps only the last. */
  origin?: { commit: string; line: number | undefined } | undefined;
  resolved: boolean;
  /** Absent when the forge does not say. */
  resolvedBy?: Account | undefined;
  /** Riffle's own account resolved it, as far as the forge tells. */
  resolvedByUs: boolean;
  /** GitLab's setting that resolves outdated threads on a push. */
  resolvedByPush: boolean;
  /** Oldest first, and never empty. */
  comments: Comment[];
}

/** All that is written on a change. */
export interface Discussion {
  threads: Thread[];
  /** Comments outside any diff thread, oldest first. */
  comments: Comment[];
}

export function allComments({ threads, comments }: Discussion): Comment[] {
  return [...threads.flatMap((thread) => thread.comments), ...comments];
}

/**
 * A maintainer is GitHub's admin or maintain and GitLab's Owner or Maintainer. A member is write or Developer.
 * Whoever cannot push is an outsider.
 */
export type Role = "maintainer" | "member" | "outsider";

/** Who is who on one change. */
export interface People {
  author: Account;
  roleOf(account: Account): Promise<Role>;
}

/** The waiver of a member, or of some member whom the forge does not name and who may be the author. */
export async function waiverOf(
  how: Waiver["how"],
  by: Account | undefined,
  { author, roleOf }: People,
): Promise<Waiver> {
  const waiver = { how, by: by?.login };
  if (by && by.id !== author.id) return { ...waiver, entitled: true };
  const authorRole = await roleOf(author);
  // The unnamed member cannot be the author if the author is no member.
  return { ...waiver, entitled: authorRole === "maintainer" || (!by && authorRole === "outsider") };
}
