import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { type Finding, Fingerprint, Severity } from "@riffle/engine/artifact/finding";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import { FeedbackType, hides, MEMORY_PATH, Scope } from "@riffle/engine/policy/memory";
import { EXPIRY_FORMS, newSuppression, parseExpiry, withEntry } from "@riffle/engine/policy/memory-entries";
import { redactionSettings } from "@riffle/engine/policy/redaction";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { hasMask } from "@riffle/engine/redaction/secrets";
import { tryGit } from "@riffle/platforms/git/process";
import { listArtifacts, readArtifact } from "@riffle/runtime/records/artifacts";
import * as z from "zod";
import { localData } from "../local/workspace.ts";
import { remark, sayLine } from "../output/print.ts";
import { folderPolicy, policyRoot } from "../policy/folder-policy.ts";
import { updateMemoryFile } from "./memory-file.ts";

const RECENT_REVIEWS = 30;

const TypedFingerprint = z.string().toLowerCase().pipe(Fingerprint);
const toPaths = (list: string) =>
  list.split(",").flatMap((path) => (path.trim() ? posix.normalize(path.trim().replaceAll("\\", "/")) : []));

const Options = z.object({
  fingerprint: TypedFingerprint,
  feedback: FeedbackType,
  rationale: z.string().trim().min(1, "expected a reason"),
  scope: Scope.default("file"),
  severity: Severity.optional(),
  files: z
    .string()
    .default("")
    .transform(toPaths)
    .refine(
      (paths) => !paths.some((path) => /^(\/|\.\.\/|\w:\/)/.test(path)),
      "expected paths from the repository's root",
    ),
  pr: z
    .string()
    .regex(/^[1-9]\d{0,9}$/, "expected a number")
    .transform(Number)
    .optional(),
  duplicateOf: TypedFingerprint.optional(),
  expires: z
    .string()
    .transform((text) => parseExpiry(text, new Date()))
    .pipe(z.string(`expected ${EXPIRY_FORMS}`))
    .optional(),
});

function parseOptions(given: unknown): z.infer<typeof Options> {
  const { data, error } = Options.safeParse(given);
  if (data) return data;
  const faults = error.issues.map(({ path: [name], message }) => {
    const flag = String(name).replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
    return `--${flag}: ${message.replace(/^Invalid \w+: /, "")}`;
  });
  throw new PermanentError(faults.join("\n"));
}

/** With the finding's words and code, the suppression also holds when a model words it differently. */
async function recentFinding(root: string, fingerprint: string): Promise<Finding | undefined> {
  const { store, repo } = localData(root);
  const reviews = (await listArtifacts(store)).filter(
    ({ repository }) => repository.forge !== repo.forge || repository.id === repo.id,
  );
  for (const ref of reviews.slice(0, RECENT_REVIEWS)) {
    const artifact = await readArtifact(store, ref).catch((error: unknown) =>
      remark(`left out: ${messageOf(error)}`),
    );
    const finding = artifact?.findings.find((candidate) => candidate.fingerprint === fingerprint);
    if (finding) return finding;
  }
}

export async function addSuppression(folder: string, given: unknown): Promise<void> {
  const {
    fingerprint,
    feedback: feedbackType,
    rationale,
    scope,
    pr,
    duplicateOf,
    ...options
  } = parseOptions(given);
  const root = await policyRoot(folder);
  const [policy, finding, author] = await Promise.all([
    folderPolicy(root),
    recentFinding(root, fingerprint),
    tryGit({ cwd: root, env: {} }, ["config", "user.name"]),
  ]);
  if (finding && hasMask(finding.evidence))
    throw new PermanentError(
      "A finding that holds a secret cannot be suppressed. If it is none, add it to security.redact.allowlist.",
    );

  const { title, category, evidence, path = options.files[0] } = finding ?? {};
  const severity = options.severity ?? finding?.severity;
  const entry = newSuppression(
    {
      seed: randomUUID(),
      content: createRedactor(redactionSettings(policy)).mask(rationale),
      author: author?.trim(),
      now: new Date(),
      files: [...new Set([...(path ? [path] : []), ...options.files])],
      expiresAt: options.expires,
    },
    {
      fingerprint,
      feedbackType,
      scope,
      severity,
      active: true,
      sourcePR: pr,
      duplicateOf,
      path,
      title,
      category,
      evidence,
    },
  );
  await updateMemoryFile(root, (entries) => withEntry(entries, entry));

  sayLine(`Added ${entry.id} to ${MEMORY_PATH}.`);
  if (!finding)
    sayLine("No recent review on this machine has that fingerprint. Check it for a typing error.");
  if (!hides(feedbackType, finding?.severity ?? severity ?? "major"))
    sayLine("A major or critical finding is hidden only as accepted_risk.");
  if (!path && scope !== "file")
    sayLine(`To reach other files, scope ${scope} needs the finding's own file: add it again with --files.`);
  if (!policy.config.memory.suppressionEnabled)
    sayLine("It hides nothing while memory.suppressionEnabled is false.");
}
