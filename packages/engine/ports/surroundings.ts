import type { Cache } from "./cache.ts";
import type { Repository } from "./repository.ts";

/** Something outside the repository that bears on a change. All of it is untrusted, and not yet masked. */
export interface Attachment {
  kind: "issue" | "comment" | "check" | "annotation" | "usage";
  /** An issue's reference, a comment's author, a check's name, or a file of another repository. */
  name: string;
  /** On the forge itself. */
  url?: string | undefined;
  /** The changed file that it concerns. */
  path?: string | undefined;
  line?: number | undefined;
  text: string;
  /** Of a failed job whose log the change's readers may read. A long one lacks its start. */
  readLog?: (() => Promise<string>) | undefined;
}

/** A repository that uses this one's code, and that the change's readers may read. */
export interface RelatedRepository {
  name: string;
  /** With its own cache and its own team's redaction, so that its index is the one that its reviews keep. */
  open(): Promise<{
    repository: Repository;
    cache: Cache;
    commit: string;
    isDenied(path: string): boolean;
    mask(text: string, path?: string): string;
  }>;
}

export interface Surroundings {
  attachments?: readonly Attachment[];
  repositories?: readonly RelatedRepository[];
  /** What was not read, and why. */
  notes?: readonly string[];
  /** A read failed, so what is absent may still be there. */
  incomplete?: boolean;
}
