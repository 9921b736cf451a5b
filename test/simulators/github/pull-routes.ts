import { Hono } from "hono";
import { diffOf, shown } from "../forge/changes.ts";
import { type Call, type Env, page, refuse } from "../forge/http.ts";
import type { World } from "../forge/state.ts";
import { history, readCommits } from "../git/commits.ts";
import { rawDiff } from "../git/diff.ts";
import { need } from "./access.ts";
import { account, commitShape, fileShape, pullShape, time } from "./shapes.ts";

export function pullRoutes(world: World) {
  const routes = new Hono<Env>();
  const reads = need("pull_requests", "read");
  const filesOf = ({ var: { repository, change } }: Call) =>
    diffOf(world, repository, shown(change).base, shown(change).head);

  routes.get("/pulls", reads, (c) => {
    const { state = "open", sort, direction = sort === "updated" ? "asc" : "desc" } = c.req.query();
    const changes = [...c.var.repository.changes.values()].filter(
      (change) => state === "all" || (change.state === "open") === (state === "open"),
    );
    if (sort === "updated") changes.sort((a, b) => a.updatedAt - b.updatedAt);
    if (direction === "desc") changes.reverse();
    return c.json(page(c, changes, 30).map((change) => pullShape(world, change, shown(change))));
  });

  routes.get("/pulls/:number", reads, (c) => {
    const { change, repository } = c.var;
    const version = shown(change);
    const files = filesOf(c);
    const sum = (key: "additions" | "deletions") => files.reduce((total, file) => total + file[key], 0);
    if (c.req.header("accept")?.includes("diff")) {
      if (files.length > 300 || sum("additions") + sum("deletions") > 20_000) {
        refuse(406, {
          message: "Sorry, the diff is too large",
          errors: [{ resource: "PullRequest", field: "diff", code: "too_large" }],
        });
      }
      return c.text(rawDiff(repository.objects, version.base, version.head));
    }
    change.staleReads--;
    const counts = { additions: sum("additions"), deletions: sum("deletions"), changed_files: files.length };
    return c.json({ ...pullShape(world, change, version), ...counts, merged: change.state === "merged" });
  });

  routes.get("/pulls/:number/files", reads, (c) =>
    c.json(page(c, filesOf(c).slice(0, world.switches.maxFiles), 30).map((file) => fileShape(world, file))),
  );

  routes.get("/issues/:number/events", reads, (c) =>
    c.json(
      page(c, c.var.change.labelEvents, 30).map(({ id, label, added, by, at }) => ({
        id,
        event: added ? "labeled" : "unlabeled",
        actor: account(world, by),
        label: { name: label, color: "ededed" },
        created_at: time(at),
      })),
    ),
  );

  routes.get("/pulls/:number/commits", reads, (c) => {
    const { objects } = c.var.repository;
    const { head, base } = shown(c.var.change);
    return c.json(
      readCommits(objects, page(c, history(objects, head, base).toReversed().slice(0, 250), 30)).map(
        commitShape,
      ),
    );
  });
  return routes;
}
