import { Hono } from "hono";
import { diffOf, resolveCommit } from "../forge/changes.ts";
import { type Call, type Env, page, refuse } from "../forge/http.ts";
import type { World } from "../forge/state.ts";
import { entryAt, history, historyOf, mergeBase, readCommit, readCommits } from "../git/commits.ts";
import { archive } from "../git/diff.ts";
import { below, children, descendants, type Entry } from "../git/trees.ts";
import { commitShape, diffShape, notFound } from "./shapes.ts";

function keysetPage(c: Call, entries: Entry[]): Entry[] {
  const start = Number(c.req.query("page_token")?.replace("after-", "") ?? 0);
  const end = start + Math.min(Number(c.req.query("per_page")) || 20, 100);
  const next = new URL(c.req.url);
  next.searchParams.set("page_token", `after-${end}`);
  if (end < entries.length) c.header("link", `<${next}>; rel="next"`);
  return entries.slice(start, end);
}

export function codeRoutes(world: World) {
  const routes = new Hono<Env>();
  const commitOf = (c: Call, ref = "HEAD") => resolveCommit(c.var.repository, ref) ?? notFound("Commit");
  const commits = (c: Call, ids: string[]) => readCommits(c.var.repository.objects, ids).map(commitShape);
  const diffs = (c: Call, from: string | undefined, to: string) =>
    diffOf(world, c.var.repository, from, to).slice(0, world.switches.maxFiles);
  function blobOf(c: Call, id: string | undefined): Buffer {
    const blob = c.var.repository.objects.get(id ?? "");
    return blob?.type === "blob" ? blob.body : notFound("Blob");
  }
  const raw = (bytes: Buffer) =>
    new Response(bytes, { headers: { "content-type": "application/octet-stream" } });

  routes.get("/branches/:name", (c) => {
    const { branches, defaultBranch, protected: guarded } = c.var.repository;
    const name = c.req.param("name");
    const [commit] = commits(c, [branches.get(name) ?? notFound("Branch")]);
    return c.json({ name, commit, protected: guarded.has(name), default: name === defaultBranch });
  });

  routes.get("/compare", (c) => {
    const { objects } = c.var.repository;
    const [from, to] = [commitOf(c, c.req.query("from")), commitOf(c, c.req.query("to"))];
    const base =
      c.req.query("straight") === "true" ? from : (mergeBase(objects, from, to) ?? notFound("Merge Base"));
    const files = diffs(c, base, to);
    return c.json({
      commits: commits(c, history(objects, to, from).toReversed()),
      diffs: files.map((file) => diffShape(world, file)),
      compare_timeout: files.length < diffOf(world, c.var.repository, base, to).length,
      compare_same_ref: from === to,
    });
  });
  routes.get("/merge_base", (c) => {
    const [a, b] = (c.req.queries("refs[]") ?? []).map((ref) => commitOf(c, ref));
    if (!a || !b) refuse(400, { message: "Provide at least 2 refs" });
    return c.json(commits(c, [mergeBase(c.var.repository.objects, a, b) ?? notFound("Merge Base")])[0]);
  });

  routes.get("/commits", (c) => {
    const head = resolveCommit(c.var.repository, c.req.query("ref_name") ?? "HEAD");
    return c.json(
      commits(
        c,
        page(c, head ? historyOf(c.var.repository.objects, head, c.req.query("path")) : [], 20, true),
      ),
    );
  });
  routes.get("/commits/:ref", (c) => c.json(commits(c, [commitOf(c, c.req.param("ref"))])[0]));
  routes.get("/commits/:ref/diff", (c) => {
    const { id, parents } = readCommit(c.var.repository.objects, commitOf(c, c.req.param("ref")));
    return c.json(page(c, diffs(c, parents[0], id), 20, true).map((file) => diffShape(world, file)));
  });

  routes.get("/tree", (c) => {
    const { objects } = c.var.repository;
    const { ref, path = "", recursive, pagination } = c.req.query();
    const folder = entryAt(objects, commitOf(c, ref), path);
    if (folder?.type !== "tree") return notFound("Tree");
    const all =
      recursive === "true" ? descendants(objects, folder.id) : [...children(objects, folder.id).values()];
    const entries = (pagination === "keyset" ? keysetPage(c, all) : page(c, all, 20, true)).map((entry) =>
      below(path, entry),
    );
    return c.json(entries.map((entry) => ({ ...entry, name: entry.path.split("/").at(-1) })));
  });

  routes.get("/blobs/:sha/raw", (c) => raw(blobOf(c, c.req.param("sha"))));
  routes.get("/blobs/:sha", (c) => {
    const bytes = blobOf(c, c.req.param("sha"));
    return c.json({
      sha: c.req.param("sha"),
      size: bytes.length,
      encoding: "base64",
      content: bytes.toString("base64"),
    });
  });
  routes.get("/files/:path/raw", (c) =>
    raw(
      blobOf(c, entryAt(c.var.repository.objects, commitOf(c, c.req.query("ref")), c.req.param("path"))?.id),
    ),
  );

  routes.get("/archive.tar.gz", async (c) => {
    // The guard against hot-linking also refuses the mode that Node's `fetch` sends by default.
    if (c.req.header("sec-fetch-mode")?.endsWith("cors")) refuse(406, { message: "406 Not Acceptable" });
    const { objects, path } = c.var.repository;
    const commit = commitOf(c, c.req.query("sha"));
    return raw(
      await archive(
        objects,
        commit,
        `${path.split("/").at(-1)}-${commit}-${commit}`,
        world.options.quickDiffs,
      ),
    );
  });
  return routes;
}
