import type { ChangedFile } from "../change/change.ts";
import { fileType } from "../change/file-type.ts";
import { isData } from "../code/sample.ts";
import { ReviewerRole } from "../policy/config.ts";
import type { Policy } from "../policy/policy.ts";
import { riskOf } from "../policy/risk.ts";
import { globMatcher } from "../text/glob.ts";

const SENSITIVE =
  /auth(?!or\b|ors\b)|passw|credential|secret|permission|privilege|session|cookie|csrf|cors\b|crypt|jwt|sanitiz|innerHTML|\beval\(|\bexec(?:Sync|ute)?\(|subprocess|deserializ|pickle|redirect|\b(?:select .{1,200} from|insert into|delete from)\b/i;

export function looksSensitive(file: ChangedFile): boolean {
  const { path, hunks } = file;
  if (fileType(path) === "docs" || fileType(path) === "test" || isData(file)) return false;
  return (
    SENSITIVE.test(path) ||
    hunks.some(({ lines }) => lines.some(({ kind, text }) => kind !== "context" && SENSITIVE.test(text)))
  );
}

const NO_PROSE = ["**", "!*.{md,mdx,rst,txt}"];

/** Each role's default field of files. */
const FIELDS: Record<ReviewerRole, string[]> = {
  "bug-hunter": ["**"],
  "security-scanner": NO_PROSE,
  "test-gap": NO_PROSE,
  "dependency-reviewer": [
    "{package,composer}.json",
    "{pyproject,Cargo,libs.versions}.toml",
    "requirements*.txt",
    "*.{csproj,gemspec,gradle,gradle.kts}",
    "{go.mod,pom.xml,Gemfile,Pipfile,Podfile,pubspec.yaml,mix.exs,pnpm-workspace.yaml,setup.py,Directory.Packages.props}",
  ],
  "frontend-reviewer": ["*.{jsx,tsx,vue,svelte,astro,html,css,scss,less}"],
  "ci-cd-reviewer": [
    ".github/{workflows,actions}/**",
    "{.gitlab-ci.yml,action.yml,Jenkinsfile,azure-pipelines.yml,.circleci,.ci}",
    "{Dockerfile*,docker-compose*,*.tf}",
  ],
};

const isManifest = globMatcher(FIELDS["dependency-reviewer"]);

export function isDependencyFile(path: string): boolean {
  return isManifest(path) || fileType(path) === "lock";
}

export interface ChosenRole {
  role: ReviewerRole;
  reason: string;
  inField(path: string): boolean;
  /** Named by hand or called for by the risk map, so it gives its own opinion in its own call. */
  independent: boolean;
}

const UNTESTED_LINES = 30;

function reasonFor(
  role: ReviewerRole,
  field: readonly ChangedFile[],
  all: readonly ChangedFile[],
): string | undefined {
  if (role === "security-scanner") {
    const sensitive = field.find(looksSensitive);
    return sensitive && `${sensitive.path} handles something sensitive`;
  }
  if (role === "test-gap") {
    const added = field
      .filter((file) => fileType(file.path) === "source" && !isData(file))
      .reduce((sum, file) => sum + file.additions, 0);
    const untested = added >= UNTESTED_LINES && !all.some(({ path }) => fileType(path) === "test");
    return untested ? `${added} lines of code are added and no test changes` : undefined;
  }
  const own = field.find(({ path }) => fileType(path) !== "test");
  return own && `${own.path} is in its field`;
}

/** `files` are those under review; `all` is the whole change. */
export function chooseRoles(
  files: readonly ChangedFile[],
  all: readonly ChangedFile[],
  policy: Policy,
): ChosenRole[] {
  const { reviewers, reviewerFiles } = policy.config.review;
  return ReviewerRole.options.flatMap((role): ChosenRole[] => {
    const inField = globMatcher(reviewerFiles[role] ?? FIELDS[role]);
    const chosen = (reason: string | undefined, independent: boolean) =>
      reason ? [{ role, reason, inField, independent }] : [];
    if (role === "bug-hunter") return chosen("always", true);
    if (reviewers !== "auto")
      return chosen(reviewers.includes(role) ? "named in review.reviewers" : undefined, true);
    const field = files.filter(({ path }) => inField(path));
    const risky =
      role === "security-scanner" && field.find((file) => riskOf(policy, file).action !== "comment_only");
    return risky
      ? chosen(`the risk map flags ${risky.path}`, true)
      : chosen(reasonFor(role, field, all), false);
  });
}
