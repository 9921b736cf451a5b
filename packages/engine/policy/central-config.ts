import * as z from "zod";
import { globMatcher } from "../text/glob.ts";
import { Config } from "./config.ts";
import { Flag, Globs, namesOf, Text } from "./fields.ts";
import { nearestKey, schemaKeys } from "./schema-keys.ts";

/** The repository under review, as the central policy tells one from another. */
export interface Subject {
  /** `owner/name`, or `group/subgroup/name`. */
  name: string;
  isPublic: boolean;
}

const Repositories = Globs.refine((globs) => globs.length > 0, "expected at least one name");

/** Any part of the central policy can say whom it is for. */
export const Audience = z.object({ repositories: Repositories.optional(), public: Flag.default(false) });
export type Audience = z.infer<typeof Audience>;

/** With no subject, as when the central policy is checked whole, every part counts. */
export function names(
  { repositories }: Pick<Audience, "repositories">,
  subject: Subject | undefined,
): boolean {
  if (!repositories || !subject) return true;
  const globs = repositories.map((glob) => glob.toLowerCase());
  return globMatcher(globs[0]?.startsWith("!") ? ["**", ...globs] : globs)(subject.name.toLowerCase());
}

/** A review's comments can quote guidance, so a public repository gets only what is marked for it. */
export function mayGuide(audience: Audience, subject: Subject | undefined): boolean {
  return names(audience, subject) && (audience.public || !subject?.isPublic);
}

/** A misspelt lock would leave its key open, so it is an error. */
const LockedKey = Text.superRefine((name, context) => {
  const known = schemaKeys(Config);
  if (known.some(({ key }) => key === name)) return;
  context.addIssue({ code: "custom", message: `no such key. Did you mean ${nearestKey(name, known)}?` });
});

export const RepositoryName = Text.pipe(
  z.string().regex(/^[\w.-]+(?:\/[\w.-]+)+$/, "expected a repository's whole name, such as acme/api"),
);

const section = {
  locked: namesOf(LockedKey)
    .default([])
    .meta({ title: "Central policy: keys that no repository may change" }),
  public: Flag.default(false).meta({
    title: "Central policy: public repositories get these additionalInstructions too",
  }),
};

export const CentralScope = Config.extend({ ...section, repositories: Repositories });

/** `.riffle.yaml` with the keys that only the central policy can set. */
export const ConfigFile = Config.extend({
  ...section,
  related: z
    .preprocess(
      (groups) => (Array.isArray(groups) && groups.some(Array.isArray) ? groups : [groups]),
      z.array(namesOf(RepositoryName)),
    )
    .default([])
    .meta({ title: "Central policy: groups of repositories that use one another's code" }),
  scopes: z
    .array(z.looseObject({ repositories: Repositories }))
    .default([])
    .meta({ title: "Central policy: settings and locks for the repositories named" }),
});

export const CENTRAL_KEYS = ["locked", "public", "related", "scopes"];
