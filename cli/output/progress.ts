import { billedTokens } from "@riffle/engine/artifact/rules";
import type { ReviewEvent, Stage } from "@riffle/engine/gateway/events";
import { Meter } from "@riffle/engine/gateway/meter";
import { clip } from "@riffle/engine/text/lines";
import type { createLogUpdate } from "log-update";
import pLimit from "p-limit";
import { describeCost } from "./figures.ts";
import { colorsFor, isTerminal } from "./print.ts";
import { printable, printableLine } from "./printable.ts";

const STAGES: Record<Stage, string> = {
  index: "Indexing the repository",
  checks: "Running the model-free checks",
  plan: "Planning",
  context: "Finding related code",
  reviewers: "Reviewing",
  findings: "Settling the findings",
};
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;
/** Work that ends sooner draws nothing, and does not load the library. */
const QUIET_MS = 500;
/** Some CI services end a job whose log is silent. */
const HEARTBEAT_MS = 30_000;
const RECENT_LINES = 4;

/** What a review has begun to do, if the event says so. */
export function describeEvent(event: ReviewEvent): string | undefined {
  if (event.kind === "stage") return STAGES[event.stage];
  if (event.kind === "reading") return `Reading ${event.paths.join(", ")}`;
  if (event.kind === "verifying") return `Verifying what was found in ${event.paths.join(", ")}`;
  if (event.kind === "look-up" && event.subjects.length > 0) return `Looking up ${event.subjects.join("; ")}`;
}

export interface Progress {
  /** Follows one review: its stages and chunks, and what it reads and spends. */
  follow(event: ReviewEvent): void;
  /** Follows one of many, whose stages and chunks would only mix. */
  followPart(event: ReviewEvent): void;
  /** Such as 2 of 5 "changes". */
  count(done: number, total: number, plural: string): void;
  /** Text that stays, above the lines that change. */
  print(text: string): void;
}

/** Shows `work` on standard error: in lines that redraw on a terminal, in plain lines in CI, and not in a pipe. */
export async function withProgress<T>(
  title: string,
  work: (progress: Progress) => Promise<T>,
  stream: NodeJS.WriteStream = process.stderr,
): Promise<T> {
  const isCi = !/^(|0|false)$/i.test(process.env.CI ?? "");
  const isLive = !isCi && isTerminal(stream) && stream.columns > 0;
  const isPlain = !isLive && (isCi || stream.isTTY);
  const { cyan, dim } = colorsFor(stream);
  const started = Date.now();
  const meter = new Meter();
  let heading = title;
  let counted = "";
  let lastLine = started;
  let frames = 0;
  let recent: string[] = [];
  let screen: ReturnType<typeof createLogUpdate> | undefined;
  let loading: Promise<void> | undefined;

  function status(doing: string): string {
    const { usage } = meter;
    const spent =
      usage.modelCalls > 0 && describeCost({ tokens: billedTokens(usage), dollars: usage.dollars });
    const seconds = `${Math.floor((Date.now() - started) / 1000)} s`;
    return [doing, counted, spent, seconds].filter(Boolean).join(" · ");
  }

  function log(doing: string): void {
    if (isPlain) stream.write(`riffle: ${status(doing)}\n`);
    lastLine = Date.now();
  }

  function draw(): void {
    if (Date.now() - started < QUIET_MS) return;
    loading ??= import("log-update").then(({ createLogUpdate }) => {
      // A hidden cursor would stay hidden after a kill.
      screen = createLogUpdate(stream, { showCursor: true });
    });
    const fit = (line: string) => clip(line, Math.max(stream.columns - 3, 1));
    const top = `${cyan(SPINNER[frames++ % SPINNER.length])} ${fit(status(heading))}`;
    screen?.([top, ...recent.map((line) => `  ${dim(fit(line))}`)].join("\n"));
  }

  function count(done: number, total: number, plural: string): void {
    const isNews = done > 0 && !counted.startsWith(`${done} of `);
    counted = `${done} of ${total} ${plural} done`;
    if (isNews) log(heading);
  }

  function followPart(event: ReviewEvent): void {
    if (event.kind === "call") meter.count(event.purpose, event.usage, 0, event.prices);
    const doing = event.kind !== "stage" && describeEvent(event);
    if (!doing) return;
    const line = clip(printableLine(doing), 200);
    recent = [...recent, line].slice(-RECENT_LINES);
    log(line);
  }

  function follow(event: ReviewEvent): void {
    if (event.kind === "chunks") count(event.done, event.total, "chunks");
    else if (event.kind !== "stage") followPart(event);
    else {
      heading = STAGES[event.stage];
      log(heading);
    }
  }

  function print(text: string): void {
    screen?.clear();
    stream.write(`${printable(text)}\n`);
  }

  const beat = () => Date.now() - lastLine >= HEARTBEAT_MS && log(heading);
  const timer = setInterval(isLive ? draw : beat, isLive ? FRAME_MS : 1000).unref();
  log(heading);
  try {
    return await work({ follow, followPart, count, print });
  } finally {
    clearInterval(timer);
    await loading;
    screen?.clear();
  }
}

/** Works through changes, `parallel` at a time. After a failure no other is begun. */
export function mapWithProgress<Item, Result>(
  title: string,
  changes: readonly Item[],
  parallel: number,
  work: (change: Item, progress: Progress) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(parallel);
  let done = 0;
  return withProgress(title, (progress) => {
    progress.count(done, changes.length, "changes");
    const step = () => progress.count(++done, changes.length, "changes");
    return limit.map(changes, (change) => work(change, progress).finally(step)).finally(limit.clearQueue);
  });
}
