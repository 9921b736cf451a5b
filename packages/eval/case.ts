import * as z from "zod";

const Site = z.object({ path: z.string(), start_line: z.int().nullish(), end_line: z.int().nullish() });

export const Defect = Site.extend({
  severity: z.enum(["high", "medium", "low"]).catch("low"),
  text: z.string(),
  /** It cannot be seen without reading another file. */
  needs_context: z.boolean().default(false),
  sites: z.array(Site).default([]),
});
export type Defect = z.infer<typeof Defect>;

export interface Case {
  id: string;
  title: string | undefined;
  /** `clean` and `style` cases should draw no comment. */
  kind: "bug" | "clean" | "style";
  defects: Defect[];
  /** The git repository that holds the two commits. `scratch` is an empty folder that it may use. */
  open(scratch: string): Promise<{ folder: string; base: string; head: string }>;
}
