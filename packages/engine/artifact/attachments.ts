import * as z from "zod";

export const AttachmentRecord = z.object({
  kind: z.enum(["issue", "comment", "check", "annotation", "usage", "log"]),
  name: z.string().describe("An issue, a comment's author, a check, or a file of another repository"),
  url: z.string().optional(),
  path: z.string().optional().describe("The changed file that it concerns"),
  line: z.int().optional(),
  tokens: z.int(),
  state: z.enum(["whole", "cut", "omitted", "looked-up"]),
});
export type AttachmentRecord = z.infer<typeof AttachmentRecord>;

export const Raised = AttachmentRecord.pick({ kind: true, name: true, url: true });
export type Raised = z.infer<typeof Raised>;

export const Requirement = z.object({
  issue: z.string(),
  text: z.string(),
  state: z.enum(["met", "missing", "unknown"]),
  path: z.string().optional().describe("The changed file that meets it or falls short"),
});
export type Requirement = z.infer<typeof Requirement>;
