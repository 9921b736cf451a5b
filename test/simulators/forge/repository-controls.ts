import { commitFiles, textAt } from "../git/commits.ts";
import { Objects, runGit } from "../git/objects.ts";
import type { Actor, OpenOptions, RepositoryOptions, SimulatedRepository } from "../simulator.ts";
import { INSTALLATION_ID, userNamed } from "./accounts.ts";
import { controlChange } from "./change-controls.ts";
import { latest, moveBranch, newVersion, resolveCommit, update } from "./changes.ts";
import { pushBranch } from "./pushes.ts";
import type { Change, Repository, World } from "./state.ts";
import { checkViews } from "./views.ts";

export function createRepository(world: World, options: RepositoryOptions = {}): SimulatedRepository {
  const { borrow, files, defaultBranch = "main" } = options;
  const objects = new Objects(borrow?.path);
  const group = world.forge === "gitlab" && world.options.selfHosted ? "acme/platform" : "acme";
  let tip =
    objects.borrowed &&
    runGit(objects.borrowed, ["rev-parse", `${borrow?.at ?? "HEAD"}^{commit}`])
      .toString()
      .trim();
  if (files || !tip) tip = commitFiles(objects, tip, files ?? { "README.md": "# Shop\n" }, "Start");
  const repository: Repository = {
    id: world.nextId(),
    path: options.path ?? `${group}/shop-${world.repositories.size + 1}`,
    public: options.public ?? false,
    internal: options.internal,
    settings: options.settings,
    issues: [],
    jobs: [],
    objects,
    defaultBranch,
    branches: new Map([[defaultBranch, tip]]),
    protected: new Set([defaultBranch]),
    roles: new Map(),
    changes: new Map(),
    checks: [],
    pipelines: [],
    activeAt: world.now(),
  };
  if (world.repositories.has(repository.path))
    throw new Error(`The simulator already has ${repository.path}`);
  world.repositories.set(repository.path, repository);
  return controlRepository(world, repository);
}

function controlRepository(world: World, repository: Repository): SimulatedRepository {
  const { objects, defaultBranch } = repository;
  const person = (actor?: Actor) => userNamed(world, actor?.by ?? "maintainer");
  const isInstalled = world.forge === "github" && world.options.auth !== "token";
  const controls: SimulatedRepository = {
    ref: {
      forge: world.forge,
      id: String(repository.id),
      path: repository.path,
      ...(isInstalled && { installationId: INSTALLATION_ID }),
    },
    defaultBranch,
    gitDirectory() {
      const heads = [...repository.branches].map(([name, commit]) => `${commit} refs/heads/${name}\n`);
      const changes = [...repository.changes.values()].map(
        (change) => `${latest(change).head} refs/changes/${change.number}\n`,
      );
      objects.writeFile("packed-refs", [...heads, ...changes].join(""));
      objects.writeFile("HEAD", `ref: refs/heads/${defaultBranch}\n`);
      return objects.directory();
    },
    tip(ref = defaultBranch) {
      const commit = resolveCommit(repository, ref);
      if (!commit) throw new Error(`${repository.path} has no branch or commit ${ref}`);
      return commit;
    },
    read: (commit, path) => textAt(objects, controls.tip(commit), path),
    commit: (files, options) =>
      commitFiles(objects, controls.tip(options?.parent), files, options?.message ?? "Update"),
    push(files, options) {
      const branch = options?.branch ?? defaultBranch;
      const commit = controls.commit(files, {
        parent: repository.branches.get(branch),
        message: options?.message,
      });
      controls.setBranch(branch, commit, options);
      return commit;
    },
    setBranch: (branch, commit, actor) =>
      pushBranch(world, repository, branch, controls.tip(commit), person(actor)),
    protect: (branch, isProtected = true) =>
      void repository.protected[isProtected ? "add" : "delete"](branch),
    setRole: (login, role) => void repository.roles.set(userNamed(world, login), role),
    open(options) {
      const { head, files = {}, target, message } = options;
      const commit = head ? controls.tip(head) : controls.commit(files, { parent: target, message });
      return controls.change(open(world, repository, commit, options));
    },
    change(number) {
      const change = repository.changes.get(number);
      if (!change) throw new Error(`${repository.path} has no change ${number}`);
      return controlChange(world, change, controls);
    },
    openIssue(issue) {
      // On GitHub, issues and pull requests share their numbers.
      const number = 1001 + repository.issues.length;
      repository.issues.push({ ...issue, number });
      return number;
    },
    editIssue: (number, body) =>
      void Object.assign(repository.issues.find((issue) => issue.number === number)!, { body }),
    checks: (commit) => checkViews(repository, commit),
  };
  return controls;
}

function open(world: World, repository: Repository, head: string, options: OpenOptions): number {
  const number = repository.changes.size + 1;
  const author = userNamed(world, options.by ?? "author");
  const { branch = `topic-${number}`, target = repository.defaultBranch } = options;
  if (!options.fork) moveBranch(world, repository, branch, head, author);
  const change: Change = {
    id: world.nextId(),
    number,
    repository,
    fork: options.fork
      ? {
          id: world.nextId(),
          path: `${author.login}/${repository.path.split("/").at(-1)}`,
          role: options.roleInFork ?? "outsider",
        }
      : undefined,
    author,
    title: options.title ?? "Update the shop",
    description: options.description ?? "",
    branch,
    target,
    state: "open",
    draft: options.draft ?? false,
    labels: options.labels ?? [],
    labelEvents: [],
    versions: [newVersion(world, repository, target, head)],
    staleReads: world.switches.lag,
    threads: [],
    reviews: [],
    drafts: [],
    approvals: [],
    quickActions: [],
    createdAt: world.now(),
    updatedAt: world.now(),
  };
  repository.changes.set(number, change);
  update(world, change, author, "opened", {});
  return number;
}
