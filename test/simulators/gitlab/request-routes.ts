import { Hono } from "hono";
import { diffOf, resolveCommit, shown } from "../forge/changes.ts";
import { type Call, type Env, iso, page, refuse } from "../forge/http.ts";
import { headPipeline, pipelinesOf } from "../forge/pipelines.ts";
import type { Change, World } from "../forge/state.ts";
import { history, readCommits } from "../git/commits.ts";
import { rawDiff } from "../git/diff.ts";
import {
  account,
  commitShape,
  diffRefs,
  diffShape,
  notFound,
  pipelineShape,
  requestFields,
  requestUrl,
  stateOf,
} from "./shapes.ts";

/** Just after its creation, a merge request has no diff. */
const isPreparing = (change: Change) => change.staleReads > 0 && change.versions.length === 1;

export function requestRoutes(world: World) {
  const routes = new Hono<Env>();
  const shape = (change: Change) => ({
    ...requestFields(change),
    project_id: change.repository.id,
    author: account(world, change.author),
    labels: change.labels,
    sha: shown(change).head,
    web_url: requestUrl(world, change),
    merged_at: change.state === "merged" ? new Date(change.updatedAt).toISOString() : null,
  });
  const filesOf = ({ var: { change, repository } }: Call) =>
    isPreparing(change) ? [] : diffOf(world, repository, shown(change).base, shown(change).head);

  routes.get("/merge_requests", (c) => {
    const { state = "all", updated_after, order_by } = c.req.query();
    const changes = [...c.var.repository.changes.values()]
      .filter((change) => state === "all" || stateOf(change) === state)
      .filter((change) => !updated_after || change.updatedAt >= Date.parse(updated_after));
    if (order_by === "updated_at") changes.sort((a, b) => a.updatedAt - b.updatedAt);
    return c.json(page(c, changes.reverse(), 20, true).map(shape));
  });

  /** Every merge request whose diff holds the commit, open or not. */
  routes.get("/repository/commits/:sha/merge_requests", (c) => {
    const { repository } = c.var;
    const commit = resolveCommit(repository, c.req.param("sha")) ?? notFound("Commit");
    const holders = [...repository.changes.values()].filter((change) => {
      const { head, base } = shown(change);
      return (
        !isPreparing(change) && (head === commit || history(repository.objects, head, base).includes(commit))
      );
    });
    return c.json(page(c, holders.reverse(), 20, true).map(shape));
  });

  routes.get("/merge_requests/:iid/resource_label_events", (c) =>
    c.json(
      page(c, c.var.change.labelEvents, 20, true).map(({ id, label, added, by, at }) => ({
        id,
        action: added ? "add" : "remove",
        user: account(world, by),
        label: { name: label },
        resource_type: "MergeRequest",
        resource_id: c.var.change.id,
        created_at: iso(at),
      })),
    ),
  );

  routes.get("/merge_requests/:iid", (c) => {
    const { change } = c.var;
    const { maxFiles } = world.switches;
    const { length } = filesOf(c);
    const diff = isPreparing(change)
      ? { diff_refs: null, changes_count: null }
      : {
          diff_refs: diffRefs(shown(change)),
          changes_count: length > maxFiles ? `${maxFiles}+` : String(length),
        };
    const pipeline = headPipeline(change);
    const answer = {
      ...shape(change),
      ...diff,
      head_pipeline: pipeline ? pipelineShape(change.repository, pipeline) : null,
    };
    change.staleReads--;
    return c.json(answer);
  });

  routes.get("/merge_requests/:iid/pipelines", (c) => {
    const { change, repository } = c.var;
    const seesFork = repository.public || change.fork?.role !== "outsider";
    const visible = pipelinesOf(change).filter(({ projectId }) => seesFork || projectId === repository.id);
    return c.json(page(c, visible, 20, true).map((pipeline) => pipelineShape(repository, pipeline)));
  });

  routes.get("/merge_requests/:iid/diffs", (c) => {
    if (world.switches.oldServer && Number(c.req.query("per_page")) > 30)
      refuse(500, { message: "500 Internal Server Error" });
    const files = page(c, filesOf(c).slice(0, world.switches.maxFiles), 20, true);
    return c.json(files.map((file) => diffShape(world, file, c.req.query("unidiff") === "true")));
  });

  routes.get("/merge_requests/:iid/raw_diffs", (c) => {
    const { base, head } = shown(c.var.change);
    return world.switches.oldServer ? notFound() : c.text(rawDiff(c.var.repository.objects, base, head));
  });

  routes.get("/merge_requests/:iid/versions", (c) => {
    const { change } = c.var;
    const versions = change.versions.slice(0, change.staleReads > 0 ? -1 : undefined).reverse();
    return c.json(
      page(c, versions, 20, true).map(({ id, base, start, head }) => ({
        id,
        base_commit_sha: base,
        start_commit_sha: start,
        head_commit_sha: head,
      })),
    );
  });

  routes.get("/merge_requests/:iid/commits", (c) => {
    const { objects } = c.var.repository;
    const { base, head } = shown(c.var.change);
    return c.json(readCommits(objects, page(c, history(objects, head, base), 20, true)).map(commitShape));
  });
  return routes;
}
