import type * as z from "zod";
import type { ForgeAdmin } from "./admin/forge-admin.ts";
import type { WebhookFormat } from "./delivery.ts";

/** All that is particular to a forge, its API client aside. Ingest loads it, so it must stay light. */
export interface ForgeDescriptor<Settings = object> {
  title: string;
  words: { change: string; numberSign: string };

  settings: z.ZodObject & z.ZodType<Settings>;
  /** The forge counts as configured once any of these settings is set. `needs` says which are enough. */
  credentials: { names: readonly string[]; needs: string };
  /** Whether its credentials can list every connected repository. If not, the sweep also goes by past webhooks. */
  listsAllRepositories(settings: Settings): boolean;
  webhook: WebhookFormat;

  /** The setting that names the server, and the address of its pages for a value of that setting. */
  address: { setting: string; webUrl(value: string | undefined): string };
  /** Finds the repository and the number in the path of a change's URL. `ending` shows a user such a path. */
  changePath: { pattern: RegExp; ending: string };
  /** `path` is already encoded for a URL. */
  linesUrl(changeUrl: string, place: Required<FileLines>): string;
  commentUrl(changeUrl: string, commentId: string): string;

  /** What follows the opening fence of a suggestion that replaces this many lines. */
  suggestionFence(lines: number): string;
  /** Riffle sets a check only under a gate, since the check itself can stall or satisfy a merge rule. */
  checkOnlyUnderGate: boolean;

  /** Only the command calls this: the functions' bundles leave `admin/setup.ts` out. */
  loadAdmin(): Promise<ForgeAdmin<Settings>>;
}

export interface FileLines {
  commit: string;
  path: string;
  line: number;
  endLine?: number;
}
