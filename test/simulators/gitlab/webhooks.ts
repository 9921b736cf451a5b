import { createHmac, randomUUID } from "node:crypto";
import { latest } from "../forge/changes.ts";
import { iso } from "../forge/http.ts";
import type { Change, Happening, World } from "../forge/state.ts";
import { type Located, resolutionOf } from "../forge/threads.ts";
import {
  account,
  noteType,
  pipelineShape,
  positionShape,
  projectShape,
  requestFields,
  requestUrl,
} from "./shapes.ts";

const ACTIONS: Record<string, string> = {
  opened: "open",
  reopened: "reopen",
  closed: "close",
  merged: "merge",
};
const EVENTS: Record<string, string> = {
  merge_request: "Merge Request Hook",
  note: "Note Hook",
  emoji: "Emoji Hook",
  push: "Push Hook",
  pipeline: "Pipeline Hook",
};

export const emojiName = (kind: string) => ({ "+1": "thumbsup", "-1": "thumbsdown" })[kind] ?? kind;

function attributes(world: World, change: Change) {
  const labels = change.labels.map((title) => ({ title, type: "ProjectLabel" }));
  return {
    ...requestFields(change),
    labels,
    author_id: change.author.id,
    url: requestUrl(world, change),
    last_commit: { id: latest(change).head },
  };
}

function noteAttributes(world: World, { change, thread, note }: Located) {
  return {
    id: note.id,
    note: note.body,
    noteable_type: "MergeRequest",
    noteable_id: change.id,
    author_id: note.author.id,
    discussion_id: thread.id,
    type: noteType(thread),
    position: thread.anchor ? positionShape(thread.anchor) : null,
    system: false,
    created_at: iso(note.createdAt),
    updated_at: iso(note.updatedAt),
    url: `${requestUrl(world, change)}#note_${note.id}`,
  };
}

function requestEvent(world: World, change: Change, action: string, before = change) {
  const [previous, current] = [attributes(world, before), attributes(world, change)];
  const changed = (["title", "description", "draft", "labels", "target_branch"] as const)
    .filter((key) => JSON.stringify(previous[key]) !== JSON.stringify(current[key]))
    .map((key) => [key, { previous: previous[key], current: current[key] }]);
  const oldrev = action === "pushed" ? latest(before).head : undefined;
  const blocking_discussions_resolved = change.threads.every(
    (thread) => !thread.resolvable || resolutionOf(thread),
  );
  const object_attributes = {
    ...current,
    action: ACTIONS[action] ?? "update",
    oldrev,
    blocking_discussions_resolved,
  };
  return {
    object_kind: "merge_request",
    event_type: "merge_request",
    object_attributes,
    labels: current.labels,
    changes: Object.fromEntries(changed),
  };
}

type Payload = {
  object_kind: string;
  object_attributes?: { action?: string } & Record<string, unknown>;
} & Record<string, unknown>;

function describe(world: World, event: Happening): Payload | undefined {
  switch (event.type) {
    case "change":
      return requestEvent(world, event.change, event.action, event.before);
    case "note": {
      if (event.action === "deleted") return undefined;
      const object_attributes = {
        ...noteAttributes(world, event),
        action: event.action === "created" ? "create" : "update",
      };
      return {
        object_kind: "note",
        event_type: "note",
        object_attributes,
        merge_request: attributes(world, event.change),
      };
    }
    case "thread": {
      // There is no event for one thread: only the last resolution updates the merge request.
      const update = requestEvent(world, event.change, "updated");
      return update.object_attributes.blocking_discussions_resolved ? update : undefined;
    }
    case "reaction": {
      const name = emojiName(event.note.reactions.at(-1)!.kind);
      const object_attributes = {
        action: "award",
        name,
        user_id: event.by.id,
        awardable_type: "Note",
        awardable_id: event.note.id,
      };
      return {
        object_kind: "emoji",
        event_type: "award",
        object_attributes,
        note: noteAttributes(world, event),
        merge_request: attributes(world, event.change),
      };
    }
    case "pipeline": {
      const { change, branch } = event.pipeline;
      const { id, sha, source, status } = pipelineShape(event.repository, event.pipeline);
      return {
        object_kind: "pipeline",
        object_attributes: { id, sha, source, status, ref: branch, tag: false },
        merge_request: change ? requestFields(change) : null,
      };
    }
    case "push": {
      const { branch, before = "0".repeat(40), after, by } = event;
      return {
        object_kind: "push",
        event_name: "push",
        ref: `refs/heads/${branch}`,
        before,
        after,
        checkout_sha: after,
        user_id: by.id,
        user_username: account(world, by).username,
      };
    }
    default:
      return undefined;
  }
}

export function announce(world: World, happening: Happening): void {
  const fields = describe(world, happening);
  if (!fields) return;
  const repository = "change" in happening ? happening.change.repository : happening.repository;
  const user =
    happening.type === "push" ? undefined : { ...account(world, happening.by), email: "[REDACTED]" };
  const payload = { ...fields, user, project_id: repository.id, project: projectShape(world, repository) };
  const event = EVENTS[fields.object_kind]!;
  const id = randomUUID();
  world.pending.push({
    id,
    event,
    action: fields.object_attributes?.action,
    own: world.own.has(happening.by),
    payload,
    request(origin = "http://127.0.0.1:1") {
      const body = JSON.stringify(payload);
      // Receivers check its freshness on the real clock.
      const timestamp = String(Math.floor(Date.now() / 1000));
      const headers = new Headers({
        "content-type": "application/json",
        "x-gitlab-event": event,
        "x-gitlab-instance": world.site,
        "x-gitlab-webhook-uuid": randomUUID(),
        "idempotency-key": id,
        "webhook-id": id,
        "webhook-timestamp": timestamp,
      });
      const secret = world.webhookSecret;
      if (secret.startsWith("whsec_")) {
        const signature = createHmac("sha256", Buffer.from(secret.slice(6), "base64")).update(
          `${id}.${timestamp}.${body}`,
        );
        headers.set("webhook-signature", `v1,${signature.digest("base64")}`);
      } else headers.set("x-gitlab-token", secret);
      return new Request(new URL("/webhooks/gitlab", origin), { method: "POST", headers, body });
    },
  });
}
