import { createHmac, randomUUID } from "node:crypto";
import { INSTALLATION_ID } from "../forge/accounts.ts";
import { latest } from "../forge/changes.ts";
import type { Change, Happening, World } from "../forge/state.ts";
import { APP_ID, checkShape, commentShape, reviewShape } from "./comment-shapes.ts";
import { account, label, pullShape, repositoryShape } from "./shapes.ts";

const ACTIONS: Record<string, string> = {
  pushed: "synchronize",
  merged: "closed",
  drafted: "converted_to_draft",
  readied: "ready_for_review",
  retargeted: "edited",
};

function differences(action: string, before: Change, after: Change): object {
  const onlyIn = (a: Change, b: Change) => a.labels.find((name) => !b.labels.includes(name));
  if (action === "pushed") return { before: latest(before).head, after: latest(after).head };
  if (action === "retargeted")
    return { changes: { base: { ref: { from: before.target }, sha: { from: latest(before).start } } } };
  if (action.endsWith("labeled"))
    return { label: label(onlyIn(after, before) ?? onlyIn(before, after) ?? "") };
  if (action !== "edited") return {};
  const title = before.title === after.title ? undefined : { from: before.title };
  return {
    changes: {
      title,
      body: before.description === after.description ? undefined : { from: before.description },
    },
  };
}

function describe(
  world: World,
  event: Happening,
): [name: string, payload: Record<string, unknown>] | undefined {
  const pull = (change: Change) => ({
    ...pullShape(world, change, latest(change)),
    merged: change.state === "merged",
  });
  switch (event.type) {
    case "change": {
      const { action, change, before } = event;
      const more = differences(action, before, change);
      return [
        "pull_request",
        { action: ACTIONS[action] ?? action, number: change.number, pull_request: pull(change), ...more },
      ];
    }
    case "note": {
      const { action, change, before } = event;
      const common = {
        action,
        comment: commentShape(world, event),
        changes: before === undefined ? undefined : { body: { from: before } },
      };
      if (event.thread.anchor)
        return ["pull_request_review_comment", { ...common, pull_request: pull(change) }];
      const { head: _head, base: _base, url, ...issue } = pull(change);
      return ["issue_comment", { ...common, issue: { ...issue, pull_request: { url } } }];
    }
    case "thread": {
      const { action, change, thread } = event;
      const comments = thread.notes.map((note) => commentShape(world, { change, thread, note }));
      return [
        "pull_request_review_thread",
        { action, pull_request: pull(change), thread: { node_id: thread.id, comments } },
      ];
    }
    case "review":
      return [
        "pull_request_review",
        {
          action: "submitted",
          review: reviewShape(world, event.change, event.review),
          pull_request: pull(event.change),
        },
      ];
    case "queue": {
      const { change, commit } = event;
      const head_ref = `refs/heads/gh-readonly-queue/${change.target}/pr-${change.number}-${latest(change).start}`;
      const merge_group = {
        head_sha: commit,
        head_ref,
        base_sha: latest(change).start,
        base_ref: `refs/heads/${change.target}`,
      };
      return ["merge_group", { action: "checks_requested", merge_group }];
    }
    case "check": {
      const pull_requests = [...event.repository.changes.values()]
        .filter((change) => !change.fork && latest(change).head === event.check.commit)
        .map((change) => ({
          id: change.id,
          number: change.number,
          head: { ref: change.branch, sha: event.check.commit },
        }));
      return [
        "check_run",
        { action: event.action, check_run: { ...checkShape(event.check), pull_requests } },
      ];
    }
    case "push": {
      const { branch, before, after } = event;
      return [
        "push",
        {
          ref: `refs/heads/${branch}`,
          before: before ?? "0".repeat(40),
          after,
          created: !before,
          deleted: false,
          head_commit: { id: after },
        },
      ];
    }
    case "reaction":
      return undefined;
  }
}

export function announce(world: World, happening: Happening): void {
  const described = describe(world, happening);
  if (!described) return;
  const [event, fields] = described;
  const isApp = world.options.auth !== "token";
  const repository = repositoryShape(
    world,
    "change" in happening ? happening.change.repository : happening.repository,
  );
  const payload = {
    ...fields,
    repository,
    sender: account(world, happening.by),
    installation: isApp ? { id: INSTALLATION_ID } : undefined,
  };
  const id = randomUUID();
  world.pending.push({
    id,
    event,
    action: fields.action as string | undefined,
    own: world.own.has(happening.by),
    payload,
    request(origin = "http://127.0.0.1:1") {
      const isForm = world.switches.webhookStyle === "form";
      const body = isForm
        ? String(new URLSearchParams({ payload: JSON.stringify(payload) }))
        : JSON.stringify(payload);
      const headers = {
        "content-type": isForm ? "application/x-www-form-urlencoded" : "application/json",
        "x-github-event": event,
        "x-github-delivery": id,
        "x-github-hook-installation-target-type": isApp ? "integration" : "repository",
        "x-github-hook-installation-target-id": String(isApp ? APP_ID : repository.id),
        "x-hub-signature-256": `sha256=${createHmac("sha256", world.webhookSecret).update(body).digest("hex")}`,
      };
      return new Request(new URL("/webhooks/github", origin), { method: "POST", headers, body });
    },
  });
}
