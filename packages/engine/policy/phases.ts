import { fileType } from "../change/file-type.ts";
import { PHASES, type Phase } from "./policy.ts";

const DESIGN =
  /(?:^|\/)(?:adrs?|decisions|rfcs?|designs?|requirements)\/|(?:^|\/)(?:openapi|asyncapi)\.\w+$/i;
const RELEASE =
  /(?:^|\/)(?:migrations?|migrate|alembic|deploy(?:ments?)?|releases?|helm|charts|k8s|terraform|\.github\/workflows)\/|(?:^|\/)(?:Dockerfile|CHANGELOG|\.gitlab-ci\.yml)|(?:^|[/._-])(?:feature-?)?flags?[./_-]|\.(?:sql|tf)$/i;

function belongsTo(phase: Phase, path: string): boolean {
  const type = fileType(path);
  if (phase === "upstream") return type === "docs" || DESIGN.test(path);
  if (phase === "downstream") return type === "test" || RELEASE.test(path);
  return type === "source" || type === "config";
}

/** Upstream is requirements and design, midstream is code, downstream is tests and release. */
export function phasesOf(paths: readonly string[]): Phase[] {
  return PHASES.filter((phase) => paths.some((path) => belongsTo(phase, path)));
}
