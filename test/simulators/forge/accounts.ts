import { randomBytes } from "node:crypto";
import type { Role, User } from "../simulator.ts";
import type { Repository, Token, World } from "./state.ts";

export const INSTALLATION_ID = 4242;

export function addUser(world: World, login: string, options: { role?: Role; bot?: boolean } = {}): User {
  const user = { id: world.nextId(), login, bot: options.bot ?? false, role: options.role ?? "writer" };
  world.users.set(login, user);
  return user;
}

export function userNamed(world: World, login: string): User {
  const user = world.users.get(login);
  if (!user) throw new Error(`The simulator has no user ${login}: add one with addUser()`);
  return user;
}

export function issueToken(
  world: World,
  token: Token,
  prefix = world.forge === "github" ? "ghp_" : "glpat-",
): string {
  const secret = prefix + randomBytes(18).toString("hex");
  world.tokens.set(secret, token);
  return secret;
}

export function validToken(world: World, secret: string | undefined): Token | undefined {
  const token = world.tokens.get(secret ?? "");
  return token && (token.expiresAt ?? Infinity) > world.now() ? token : undefined;
}

export const roleIn = (repository: Repository, user: User): Role => repository.roles.get(user) ?? user.role;

export const maintains = (role: Role) => role === "maintainer" || role === "owner";

export const canWrite = (repository: Repository, user: User) =>
  roleIn(repository, user) === "writer" || maintains(roleIn(repository, user));

export function canSee(repository: Repository, token: Token): boolean {
  if (token.repositoryIds && !token.repositoryIds.includes(repository.id)) return false;
  return repository.public || roleIn(repository, token.user) !== "outsider";
}

export const visibleRepositories = (world: World, token: Token) =>
  [...world.repositories.values()].filter((repository) => canSee(repository, token));

/** By path or by numeric id. */
export function findRepository(world: World, key: string): Repository | undefined {
  return world.repositories.get(key) ?? [...world.repositories.values()].find(({ id }) => String(id) === key);
}
