import { once } from "node:events";
import { isIPv6 } from "node:net";
import { setTimeout } from "node:timers/promises";
import { serve } from "@hono/node-server";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import { type Clock, HOUR, SECOND, systemClock } from "@riffle/runtime/clock";
import { openDiskQueue, queueFolder } from "@riffle/runtime/queue/disk";
import { localFolders } from "@riffle/runtime/settings/local-folders";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { ServerSettings } from "@riffle/runtime/settings/table";
import { diskStore } from "@riffle/runtime/store/disk";
import { expire } from "@riffle/runtime/store/expire";
import type { Log } from "@riffle/runtime/telemetry/log";
import type { Hono } from "hono";
import { createPipeline } from "./pipeline.ts";

interface ServerOptions {
  environment: Environment;
  host: string;
  /** 0 picks a free one. */
  port: number;
  log: Log;
  clock?: Clock;
}

/** The pipeline on the queues and the store in the local data folder, behind an HTTP port. */
export async function startServer({ environment, host, port, log, clock = systemClock }: ServerOptions) {
  const settings = parseSettings(ServerSettings, environment);
  const folders = localFolders(environment);
  const store = diskStore(folders);
  const [reviewQueue, publishQueue] = await Promise.all([
    openDiskQueue(queueFolder(folders.data, "review"), clock.now),
    openDiskQueue(queueFolder(folders.data, "publish"), clock.now),
  ]);
  const closeQueues = () => Promise.all([reviewQueue.close(), publishQueue.close()]);
  try {
    const { app, consumers, sweep, drain } = createPipeline({
      environment,
      store,
      reviewQueue,
      publishQueue,
      clock,
      log,
    });
    const { url, close } = await listen(app, host, port);
    reviewQueue.onChange(consumers.review.poll);
    publishQueue.onChange(consumers.publish.poll);
    const stopping = new AbortController();
    const { signal } = stopping;
    const chores = [
      repeat(SECOND, signal, log, () => Promise.all([consumers.review.poll(), consumers.publish.poll()])),
      repeat(15 * SECOND, signal, log, () => sweep(signal)),
      repeat(12 * HOUR, signal, log, () => expire(store, settings, clock.now())),
    ];
    return {
      url,
      drain,
      /** Running jobs save their progress, and what is queued stays queued for the next start. */
      async stop(): Promise<void> {
        stopping.abort();
        await Promise.all([close(), consumers.review.stop(), consumers.publish.stop(), ...chores]);
        await closeQueues();
      },
    };
  } catch (error) {
    await closeQueues();
    throw error;
  }
}

async function listen(app: Hono, hostname: string, port: number) {
  const server = serve({ fetch: app.fetch, hostname, port, overrideGlobalObjects: false });
  await once(server, "listening").catch((error: unknown) => {
    throw new PermanentError(`Cannot listen (${messageOf(error)}). Choose another --host or --port.`);
  });
  const address = server.address();
  const actualPort = typeof address === "object" && address ? address.port : port;
  return {
    url: `http://${isIPv6(hostname) ? `[${hostname}]` : hostname}:${actualPort}`,
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}

async function repeat(intervalMs: number, signal: AbortSignal, log: Log, chore: () => Promise<unknown>) {
  while (!signal.aborted) {
    await chore().catch((error: unknown) => log.error("upkeep failed", { error: messageOf(error) }));
    await setTimeout(intervalMs, undefined, { signal }).catch(() => undefined);
  }
}
