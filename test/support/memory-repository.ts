import { createHash } from "node:crypto";
import type { ChangeDiff, FileDiff } from "@riffle/engine/change/change";
import type { Repository, TreeEntry } from "@riffle/engine/ports/repository";

export type Files = Record<string, string | Uint8Array | null>;

const sha1 = (...parts: (string | Uint8Array)[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha1")).digest("hex");

/** A repository with no git behind it. `calls` lists the port's methods as they are used. */
export class MemoryRepository implements Repository {
  historyDepth = 50;
  calls: string[] = [];
  #commits = new Map<
    string,
    { parent?: string; message: string; tree: Map<string, { id: string; bytes: Uint8Array }> }
  >();

  /** Applies the files (`null` removes one) on top of `parent` and returns the new commit's id. */
  commit(files: Files, parent?: string, message = "Update"): string {
    const tree = new Map(parent ? this.#tree(parent) : []);
    for (const [path, content] of Object.entries(files)) {
      if (content === null) tree.delete(path);
      else {
        const bytes = Buffer.from(content);
        tree.set(path, { id: sha1(`blob ${bytes.length}\0`, bytes), bytes });
      }
    }
    const id = sha1(parent ?? "", [...tree].map(([path, blob]) => path + blob.id).join());
    this.#commits.set(id, { parent, message, tree });
    return id;
  }

  /** Patches are left out, so the engine rebuilds them. A file moved unchanged counts as renamed. */
  diff(base: string, head: string, extra: Partial<ChangeDiff> = {}): ChangeDiff {
    const [before, after] = [this.#tree(base), this.#tree(head)];
    const differing = this.#differing(base, head);
    const removed = new Set(differing.filter((path) => !after.has(path)));
    const files: FileDiff[] = differing
      .filter((path) => after.has(path))
      .map((path) => {
        if (before.has(path)) return { path, oldPath: path, status: "modified" };
        const oldPath = [...removed].find((gone) => before.get(gone)!.id === after.get(path)!.id);
        if (oldPath) removed.delete(oldPath);
        return { path, oldPath: oldPath ?? path, status: oldPath ? "renamed" : "added" };
      });
    for (const path of removed) files.push({ path, oldPath: path, status: "removed" });
    return { base, head, title: "A change", description: "", commitMessages: [], files, ...extra };
  }

  async list(commit: string, folder: string, depth: "children" | "all") {
    this.calls.push("list");
    const prefix = folder ? `${folder}/` : "";
    const entries = new Map<string, TreeEntry>();
    for (const [path, { id, bytes }] of this.#tree(commit)) {
      if (!path.startsWith(prefix)) continue;
      const slash = path.indexOf("/", prefix.length);
      if (depth === "all" || slash < 0) entries.set(path, { path, kind: "file", id, size: bytes.length });
      else {
        const child = path.slice(0, slash);
        entries.set(child, { path: child, kind: "folder", id: sha1(entries.get(child)?.id ?? "", path, id) });
      }
    }
    return [...entries.values()];
  }

  async read(commit: string, paths: readonly string[]) {
    this.calls.push("read");
    const tree = this.#tree(commit);
    return new Map(paths.filter((path) => tree.has(path)).map((path) => [path, tree.get(path)!.bytes]));
  }

  async *stream(commit: string, wanted: (path: string, size: number) => boolean) {
    this.calls.push("stream");
    for (const [path, { bytes }] of this.#tree(commit)) if (wanted(path, bytes.length)) yield { path, bytes };
  }

  async differingPaths(from: string, to: string) {
    this.calls.push("differingPaths");
    return this.#commits.has(from) ? this.#differing(from, to) : undefined;
  }

  async ancestors(commit: string, limit: number) {
    this.calls.push("ancestors");
    const ids: string[] = [];
    for (let id: string | undefined = commit; id && ids.length < limit; id = this.#commits.get(id)?.parent)
      ids.push(id);
    return ids;
  }

  async touchedPaths(commits: readonly string[]) {
    this.calls.push("touchedPaths");
    return new Map(commits.map((id) => [id, this.#differing(this.#commits.get(id)?.parent ?? "", id)]));
  }

  async commitsTouching(commit: string, path: string, limit: number) {
    this.calls.push("commitsTouching");
    const found = [];
    for (let id = commit, at = this.#commits.get(id); at; id = at.parent ?? "", at = this.#commits.get(id)) {
      if (at.tree.get(path)?.id !== this.#tree(at.parent ?? "").get(path)?.id)
        found.push({ id, date: "2024-01-01T00:00:00.000Z", message: at.message });
    }
    return found.slice(0, limit);
  }

  #tree(commit: string) {
    return this.#commits.get(commit)?.tree ?? new Map<string, { id: string; bytes: Uint8Array }>();
  }

  #differing(from: string, to: string): string[] {
    const [before, after] = [this.#tree(from), this.#tree(to)];
    const paths = new Set([...before.keys(), ...after.keys()]);
    return [...paths].filter((path) => before.get(path)?.id !== after.get(path)?.id).sort();
  }
}
