import type { Cache } from "@riffle/engine/ports/cache";
import type { Surroundings } from "@riffle/engine/ports/surroundings";
import * as z from "zod";

const Site = z.object({ path: z.string(), start_line: z.int().nullish(), end_line: z.int().nullish() });

export const DefectSeverity = z.enum(["high", "medium", "low"]);

export const Defect = Site.extend({
  severity: z.string().trim().toLowerCase().pipe(DefectSeverity).default("low"),
  text: z.string(),
  /** It cannot be seen without reading another file. */
  needs_context: z.boolean().default(false),
  sites: z.array(Site).default([]),
});
export type Defect = z.infer<typeof Defect>;

export interface Case {
  id: string;
  title: string | undefined;
  description?: string | undefined;
  /** `clean` and `style` cases should draw no comment. */
  kind: "bug" | "clean" | "style";
  /** Absent when nobody has labelled the change: the judge then reads its defects from `fixes`. */
  defects: Defect[] | undefined;
  /** Later commits that blame the change. Only the judge sees them. */
  fixes: string[];
  /** The git repository that holds the two commits. `scratch` is an empty folder that it may use. */
  open(scratch: string): Promise<{ folder: string; base: string; head: string }>;
  /** Its linked issues and related repositories, once it is open in `scratch`. */
  surroundingsIn?(scratch: string, cache: Cache): Surroundings;
}
