import { restatedBody } from "@riffle/engine/lifecycle/bodies";
import type { Thread } from "@riffle/engine/lifecycle/discussion";
import type { OwnThread, Summary } from "@riffle/engine/lifecycle/history";
import type { ThreadMarker } from "@riffle/engine/lifecycle/marker";
import { ForbiddenError, type Forge, type ForgeChange, type NewThread } from "@riffle/platforms/forge";

/** The writes of one job to one change. */
export class Writer {
  /** A comment was sent, so a copy of it may exist. */
  created = false;
  #mayResolve = true;
  readonly #forge: Forge;
  readonly #number: number;

  constructor(forge: Forge, number: number) {
    this.#forge = forge;
    this.#number = number;
  }

  /** Resolves to the threads whose anchors the forge refused. */
  async postThreads(change: ForgeChange, threads: NewThread[]): Promise<NewThread[]> {
    if (threads.length === 0) return [];
    this.created = true;
    return (await this.#forge.postThreads(change, threads)).refused;
  }

  /** In the thread if there is one. */
  post(body: string, thread?: Thread): Promise<void> {
    this.created = true;
    return thread
      ? this.#forge.reply(this.#number, thread, body)
      : this.#forge.postComment(this.#number, body);
  }

  async ensureSummary(summary: Summary | undefined, body: string): Promise<void> {
    if (!summary?.comment.editable) return this.post(body);
    if (summary.comment.body !== body) await this.#forge.editComment(this.#number, summary.comment, body);
  }

  restate(own: OwnThread, marker: ThreadMarker, telling: Parameters<typeof restatedBody>[2]): Promise<void> {
    const body = restatedBody(own, marker, telling);
    return own.holder.editable
      ? this.#forge.editComment(this.#number, own.holder, body)
      : this.post(body, own.thread);
  }

  /** Resolves to the thread's state. A GitHub App may lack this permission: the comment's banner then stands in. */
  async setResolved(thread: Thread, resolved: boolean): Promise<boolean> {
    this.#mayResolve &&= await permitted(this.#forge.setResolved(this.#number, thread, resolved));
    return this.#mayResolve ? resolved : thread.resolved;
  }
}

async function permitted(write: Promise<void>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (error instanceof ForbiddenError) return false;
    throw error;
  }
}
