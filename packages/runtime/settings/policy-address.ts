import { homedir } from "node:os";
import { ForgeName } from "@riffle/platforms/event";
import * as z from "zod";

const REPOSITORY = /^(?:(\w+):)?([\w-][\w.-]*(?:\/[\w.-]+)+?)(?:\.git)?\/?$/;
const FOLDER = /^(?:[./\\~]|[A-Za-z]:[\\/]|[\w.-]+$)/;

/**
 * A folder is told by how it is written, never by whether it exists: a change under review in CI could make one
 * with the repository's name.
 */
export const PolicyAddress = z
  .string()
  .trim()
  .transform((text, context): { folder: string } | { forge: ForgeName | undefined; path: string } => {
    if (FOLDER.test(text)) return { folder: text.replace(/^~(?=\/)/, homedir) };
    const [, prefix, path] = REPOSITORY.exec(text) ?? [];
    const forge = ForgeName.optional().safeParse(prefix?.toLowerCase());
    if (path && forge.success) return { forge: forge.data, path };
    context.addIssue(
      "expected a name such as acme/policy or gitlab:acme/policy, or a folder that starts with . or /",
    );
    return z.NEVER;
  });
export type PolicyAddress = z.infer<typeof PolicyAddress>;
