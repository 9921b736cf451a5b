import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { deflateSync } from "node:zlib";

export interface GitObject {
  type: string;
  body: Buffer;
}

const encode = ({ type, body }: GitObject) => Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);

export function runGit(directory: string, args: string[], input?: string): Buffer {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_DIR: directory };
  return execFileSync("git", args, { env, input, maxBuffer: 2 ** 31, stdio: "pipe" });
}

/** A git object database. New objects stay in memory until git itself has to see them. */
export class Objects {
  readonly borrowed: string | undefined;
  readonly #objects = new Map<string, GitObject | undefined>();
  readonly #sizes = new Map<string, number | undefined>();
  readonly #answers = new Map<string, unknown>();
  #unwritten: string[] = [];
  #directory: string | undefined;

  constructor(clone?: string) {
    this.borrowed = clone && resolve(existsSync(join(clone, ".git")) ? join(clone, ".git") : clone);
  }

  add(type: string, body: Buffer): string {
    const id = createHash("sha1").update(encode({ type, body })).digest("hex");
    if (!this.#objects.get(id)) {
      this.#objects.set(id, { type, body });
      this.#unwritten.push(id);
    }
    return id;
  }

  get(id: string): GitObject | undefined {
    if (!this.#objects.has(id)) this.load([id]);
    return this.#objects.get(id);
  }

  /** Reads borrowed objects ahead, with one process for all of them. */
  load(ids: string[]): void {
    const wanted = this.#unknown(ids, this.#objects);
    if (wanted.length === 0) return;
    const output = this.git(["cat-file", "--batch"], wanted.join("\n"));
    let at = 0;
    for (const id of wanted) {
      const end = output.indexOf("\n", at);
      const [, type, size] = output.toString("latin1", at, end).split(" ");
      at = end + 1;
      this.#objects.set(id, size ? { type: type!, body: output.subarray(at, at + Number(size)) } : undefined);
      if (size) at += Number(size) + 1;
    }
  }

  /** `undefined` for an object that the borrowed clone lacks. */
  sizes(ids: string[]): (number | undefined)[] {
    const wanted = this.#unknown(ids, this.#sizes);
    if (wanted.length > 0) {
      const lines = this.git(["cat-file", "--batch-check"], wanted.join("\n")).toString().trim().split("\n");
      for (const [id, , size] of lines.map((line) => line.split(" "))) {
        this.#sizes.set(id!, size ? Number(size) : undefined);
      }
    }
    return ids.map((id) => this.#objects.get(id)?.body.length ?? this.#sizes.get(id));
  }

  /** For answers that depend only on object ids. */
  remember<T>(key: string, compute: () => T): T {
    if (!this.#answers.has(key)) this.#answers.set(key, compute());
    return this.#answers.get(key) as T;
  }

  git(args: string[], input?: string): Buffer {
    return runGit(this.directory(), args, input);
  }

  directory(): string {
    this.#directory ??= this.#create();
    for (const id of this.#unwritten) {
      const content = deflateSync(encode(this.#objects.get(id)!), { level: 1 });
      this.#write(this.#directory, `objects/${id.slice(0, 2)}/${id.slice(2)}`, content);
    }
    this.#unwritten = [];
    return this.#directory;
  }

  writeFile(path: string, content: string): void {
    this.#write(this.directory(), path, content);
  }

  remove(): void {
    if (this.#directory) rmSync(this.#directory, { recursive: true, force: true });
  }

  #unknown(ids: string[], known: Map<string, unknown>): string[] {
    if (!this.borrowed) return [];
    return [...new Set(ids)].filter(
      (id) => /^[0-9a-f]{40}$/.test(id) && !known.has(id) && !this.#objects.has(id),
    );
  }

  #create(): string {
    const directory = mkdtempSync(join(tmpdir(), "riffle-forge-"));
    for (const folder of ["refs", "objects"]) mkdirSync(join(directory, folder));
    this.#write(directory, "HEAD", "ref: refs/heads/main\n");
    this.#write(directory, "config", "[core]\n\tbare = true\n");
    if (this.borrowed) {
      this.#write(directory, "objects/info/alternates", `${join(this.borrowed, "objects")}\n`);
      const shallow = join(this.borrowed, "shallow");
      if (existsSync(shallow)) cpSync(shallow, join(directory, "shallow"));
    }
    return directory;
  }

  #write(directory: string, path: string, content: string | Buffer): void {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
}
