import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";

const DEPENDENCY_BOT =
  /(^|[-_])(dependabot|renovate(bot)?|depfu|snyk-bot|pyup-bot|scala-steward|dependency-bot)($|[-_[])/i;

/**
 * A name proves nothing, so an account counts as a dependency bot only if the forge says that it is a bot or
 * lets it write. GitHub gives an App no role, but one that pushed a branch here was let in by the owner.
 */
export async function authorKind(
  forge: ForgeReader,
  { author, fromFork }: ForgeChange,
): Promise<"member" | "dependency-bot" | "outsider"> {
  const isMember = (author.isBot && !fromFork) || (await forge.roleOf(author)) !== "outsider";
  if (DEPENDENCY_BOT.test(author.login) && (author.isBot || isMember)) return "dependency-bot";
  return isMember ? "member" : "outsider";
}
