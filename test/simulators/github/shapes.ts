import { roleIn } from "../forge/accounts.ts";
import { iso, refuse } from "../forge/http.ts";
import type { Change, Repository, Version, World } from "../forge/state.ts";
import { visibilityOf } from "../forge/surroundings.ts";
import type { Commit } from "../git/commits.ts";
import type { FileDiff } from "../git/diff.ts";
import type { User } from "../simulator.ts";

export const time = (at: number) => iso(at).replace(/\.\d+Z/, "Z");
export const restLogin = (user: User) => (user.bot ? `${user.login}[bot]` : user.login);
export const pullUrl = (world: World, change: Change) =>
  `${world.site}/${change.repository.path}/pull/${change.number}`;

export const notFound = (): never => refuse(404, { message: "Not Found", status: "404" });
export const invalid = (...errors: unknown[]): never =>
  refuse(422, { message: "Unprocessable Entity", errors, status: "422" });

export const userByLogin = (world: World, login: string) =>
  [...world.users.values()].find((user) => restLogin(user) === login) ?? notFound();

export function account(world: World, user: User) {
  const login = restLogin(user);
  return {
    login,
    id: user.id,
    node_id: `U_${user.id}`,
    type: user.bot ? "Bot" : "User",
    html_url: `${world.site}/${user.login}`,
  };
}

/** No permission: a private member of the organization shows as a contributor. */
export const association = (repository: Repository, user: User) =>
  user.bot || roleIn(repository, user) === "outsider" ? "NONE" : "CONTRIBUTOR";

export function repositoryShape(world: World, repository: Repository) {
  const [owner, name] = repository.path.split("/");
  const changes = [...repository.changes.values()];
  return {
    id: repository.id,
    node_id: `R_${repository.id}`,
    name,
    full_name: repository.path,
    owner: { login: owner, id: 1, type: "Organization" },
    private: !repository.public,
    visibility: visibilityOf(repository),
    fork: false,
    archived: false,
    html_url: `${world.site}/${repository.path}`,
    default_branch: repository.defaultBranch,
    pushed_at: time(repository.activeAt),
    forks_count: changes.filter(({ fork }) => fork).length,
    open_issues_count: changes.filter(({ state }) => state === "open").length,
  };
}

export const label = (name: string) => ({ name, color: "ededed", default: false });

export function pullShape(world: World, change: Change, version: Version) {
  const repo = repositoryShape(world, change.repository);
  const headRepo = change.fork
    ? { ...repo, id: change.fork.id, full_name: change.fork.path, fork: true }
    : repo;
  return {
    id: change.id,
    node_id: `PR_${change.id}`,
    number: change.number,
    url: `${world.api}/repos/${repo.full_name}/pulls/${change.number}`,
    html_url: pullUrl(world, change),
    state: change.state === "open" ? "open" : "closed",
    locked: false,
    draft: change.draft,
    title: change.title,
    body: change.description || null,
    user: account(world, change.author),
    author_association: association(change.repository, change.author),
    labels: change.labels.map(label),
    head: { ref: change.branch, sha: version.head, repo: headRepo },
    base: { ref: change.target, sha: version.start, repo },
    created_at: time(change.createdAt),
    updated_at: time(change.updatedAt),
    merged_at: change.state === "merged" ? time(change.updatedAt) : null,
  };
}

export function commitShape({ id, tree, parents, message, time: at }: Commit) {
  const author = { name: "Author", email: "author@example.com", date: time(at) };
  return {
    sha: id,
    commit: { message, author, committer: author, tree: { sha: tree } },
    parents: parents.map((sha) => ({ sha })),
  };
}

export function servedPatch(world: World, { patch, additions, deletions }: FileDiff): string | undefined {
  const fits =
    patch && Buffer.byteLength(patch) <= world.switches.maxPatchBytes && additions + deletions <= 20_000;
  return fits ? patch.replace(/\n$/, "") : undefined;
}

export function fileShape(world: World, file: FileDiff) {
  const { before, after, path, oldPath, additions, deletions } = file;
  const kept =
    path !== oldPath ? "renamed" : before?.mode !== after?.mode && !file.patch ? "changed" : "modified";
  return {
    sha: (after ?? before)!.id,
    filename: path,
    previous_filename: path === oldPath ? undefined : oldPath,
    status: before ? (after ? kept : "removed") : "added",
    additions,
    deletions,
    changes: additions + deletions,
    patch: servedPatch(world, file),
  };
}
