import * as z from "zod";

export const ForgeName = z.enum(["github", "gitlab"]);
export type ForgeName = z.infer<typeof ForgeName>;

export const byForge = <T>(valueFor: (forge: ForgeName) => T): Record<ForgeName, T> =>
  Object.fromEntries(ForgeName.options.map((forge) => [forge, valueFor(forge)])) as Record<ForgeName, T>;

/** Names a repository on a configured forge. It holds no host: only settings say where a token goes. */
export const RepositoryRef = z.object({
  forge: ForgeName,
  /** The forge's numeric id, which survives a rename. */
  id: z.string().regex(/^\d+$/),
  /** `owner/name`, or `group/subgroup/name`. */
  path: z.string(),
  installationId: z.int().optional(),
});
export type RepositoryRef = z.infer<typeof RepositoryRef>;

const delivery = { deliveryId: z.string(), repository: RepositoryRef };

/** A hint that something happened. It carries ids, never code or comment text. */
export const ForgeEvent = z.discriminatedUnion("type", [
  z.object({
    ...delivery,
    type: z.enum([
      "opened",
      "new-commits",
      "reopened",
      "ready",
      "retargeted",
      "labels-changed",
      "closed",
      // Also when one is unresolved again.
      "thread-resolved",
      "check-rerun",
    ]),
    number: z.int(),
    /** The head that the webhook announced. The forge's API can trail it. */
    head: z.string().optional(),
  }),
  z.object({
    ...delivery,
    type: z.literal("comment"),
    number: z.int(),
    commentId: z.string(),
    /** An edit that may have added a command. */
    edited: z.boolean(),
  }),
  /** A CI pipeline began or passed, and may lack the gate's status. One that runs for a branch names no change. */
  z.object({ ...delivery, type: z.literal("pipeline"), head: z.string(), number: z.int().optional() }),
  z.object({ ...delivery, type: z.literal("merge-queue"), head: z.string() }),
  z.object({ ...delivery, type: z.literal("default-branch-push"), head: z.string() }),
]);
export type ForgeEvent = z.infer<typeof ForgeEvent>;
