import { Hono } from "hono";
import { issueToken } from "../forge/accounts.ts";
import { diffOf, resolveCommit } from "../forge/changes.ts";
import { type Call, type Env, page, refuse } from "../forge/http.ts";
import type { World } from "../forge/state.ts";
import { history, historyOf, mergeBase, readCommit, readCommits } from "../git/commits.ts";
import { children, descendants } from "../git/trees.ts";
import { need } from "./access.ts";
import { commitShape, fileShape, notFound } from "./shapes.ts";

const MAX_COMPARED_FILES = 300;

export function codeRoutes(world: World) {
  const routes = new Hono<Env>();
  const reads = need("contents", "read");
  const commitOf = (c: Call, ref = "HEAD") => resolveCommit(c.var.repository, ref) ?? notFound();
  const commits = (c: Call, ids: string[]) => readCommits(c.var.repository.objects, ids).map(commitShape);

  routes.get("/compare/:range{.+}", reads, (c) => {
    const { repository } = c.var;
    const [base, head] = c.req
      .param("range")
      .split("...")
      .map((ref) => commitOf(c, ref));
    const common = (head && mergeBase(repository.objects, base!, head)) || notFound();
    const ahead = history(repository.objects, head!, base).toReversed();
    const behind = history(repository.objects, base!, head).length;
    const isPaged = c.req.query("page") || c.req.query("per_page");
    const files = Number(c.req.query("page") ?? 1) > 1 ? [] : diffOf(world, repository, common, head!);
    const [base_commit, merge_base_commit] = commits(c, [base!, common]);
    return c.json({
      base_commit,
      merge_base_commit,
      status: ahead.length ? (behind ? "diverged" : "ahead") : behind ? "behind" : "identical",
      ahead_by: ahead.length,
      behind_by: behind,
      total_commits: ahead.length,
      commits: commits(c, isPaged ? page(c, ahead, 30) : ahead.slice(-250)),
      files: files.slice(0, MAX_COMPARED_FILES).map((file) => fileShape(world, file)),
    });
  });

  routes.get("/commits", reads, (c) =>
    c.json(
      commits(
        c,
        page(
          c,
          historyOf(c.var.repository.objects, commitOf(c, c.req.query("sha")), c.req.query("path")),
          30,
        ),
      ),
    ),
  );
  routes.get("/commits/:ref", reads, (c) => {
    const { repository } = c.var;
    const id =
      resolveCommit(repository, c.req.param("ref")) ?? refuse(422, { message: "No commit found for SHA" });
    const commit = readCommit(repository.objects, id);
    const files = diffOf(world, repository, commit.parents[0], id).slice(0, world.switches.maxFiles);
    return c.json({
      ...commitShape(commit),
      files: page(c, files, MAX_COMPARED_FILES).map((file) => fileShape(world, file)),
    });
  });

  routes.get("/git/trees/:ref", reads, (c) => {
    const { objects } = c.var.repository;
    const ref = c.req.param("ref");
    const sha = objects.get(ref)?.type === "tree" ? ref : readCommit(objects, commitOf(c, ref)).tree;
    const all =
      c.req.query("recursive") === undefined
        ? [...children(objects, sha).values()]
        : descendants(objects, sha);
    const listed = c.req.query("recursive") === undefined ? all : all.slice(0, world.switches.maxTreeEntries);
    const sizes = objects.sizes(listed.map(({ id }) => id));
    const tree = listed.map(({ path, mode, type, id }, at) => ({
      path,
      mode,
      type,
      sha: id,
      size: type === "blob" ? sizes[at] : undefined,
    }));
    return c.json({ sha, tree, truncated: listed.length < all.length });
  });

  routes.get("/git/blobs/:sha", reads, (c) => {
    const sha = c.req.param("sha");
    const blob = c.var.repository.objects.get(sha);
    if (blob?.type !== "blob") return notFound();
    if (c.req.header("accept")?.includes("raw"))
      return new Response(blob.body, { headers: { "content-type": "application/vnd.github.raw" } });
    return c.json({
      sha,
      size: blob.body.length,
      encoding: "base64",
      content: blob.body.toString("base64").replace(/.{60}/g, "$&\n"),
    });
  });

  routes.get("/tarball/:ref{.+}", reads, (c) => {
    const { id, path } = c.var.repository;
    const link = issueToken(
      world,
      { user: c.var.token.user, permissions: {}, repositoryIds: [id], expiresAt: world.now() + 300_000 },
      "",
    );
    return c.redirect(`${world.site}/codeload/${path}/${commitOf(c, c.req.param("ref"))}?token=${link}`);
  });
  return routes;
}
