import { errorsIn } from "@riffle/engine/artifact/rules";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import type { Policy } from "@riffle/engine/policy/policy";
import type { RelatedRepository, Surroundings } from "@riffle/engine/ports/surroundings";
import type { ForgeReader } from "@riffle/platforms/forge";
import { isOpenTo } from "@riffle/platforms/surroundings";
import { openDefaultBranch } from "./default-branch.ts";
import type { ReviewDependencies } from "./dependencies.ts";

export type RelatedSource = Pick<ReviewDependencies, "forges" | "store" | "policy" | "related">;

/** Each takes two requests in every review. */
const MAX_RELATED = 10;

/** Only the operator and the central policy relate repositories: a repository cannot grant itself another's code. */
function relatedNames(own: string, groups: readonly string[][], central: readonly string[]): string[] {
  const lower = (names: readonly string[]) => names.map((name) => name.toLowerCase());
  const named = groups.map(lower).filter((group) => group.includes(own.toLowerCase()));
  return [...new Set([...named.flat(), ...lower(central)])].filter((name) => name !== own.toLowerCase());
}

/** Opens the repository `name`, unless someone who can read `forge`'s changes may not read its code. */
async function findReadable(forge: ForgeReader, name: string, forges: RelatedSource["forges"]) {
  const other = forges.open(await forges.find(forge.ref.forge, name), "read");
  const [audience, readers] = await Promise.all([other.audienceOf("code"), forge.audienceOf("changes")]);
  return isOpenTo(audience, readers) ? other : undefined;
}

function repositoryOf(other: ForgeReader, source: RelatedSource): RelatedRepository {
  return {
    name: other.ref.path,
    async open() {
      const { policy, ...opened } = await openDefaultBranch(source, other);
      if (errorsIn(policy.problems).length > 0)
        throw new PermanentError("its policy has an error, so its deny list is not known");
      return opened;
    },
  };
}

/** The repositories that this one's reviews may read. Notes name no other, unless only members can read them. */
export async function openRelated(
  forge: ForgeReader,
  policy: Policy,
  source: RelatedSource,
): Promise<Surroundings & { readers: ForgeReader[] }> {
  const names = relatedNames(forge.ref.path, source.related, policy.related);
  const notes =
    names.length > MAX_RELATED
      ? [`Only ${MAX_RELATED} of ${names.length} related repositories were read.`]
      : [];
  let incomplete = false;
  const found = names.slice(0, MAX_RELATED).map(async (name) => {
    try {
      const other = await findReadable(forge, name, source.forges);
      if (!other)
        notes.push("A related repository was left out: not everyone who can read this change may see it.");
      return other ?? [];
    } catch (error) {
      const isPrivate = (await forge.audienceOf("changes").catch(() => "public")) === "private";
      notes.push(
        isPrivate
          ? `${name} was not read: ${messageOf(error)}`
          : "A related repository could not be read. `riffle doctor` says why.",
      );
      incomplete = true;
      return [];
    }
  });
  const readers = (await Promise.all(found)).flat();
  return { readers, repositories: readers.map((other) => repositoryOf(other, source)), notes, incomplete };
}
