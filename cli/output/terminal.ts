import { createColors } from "picocolors";

export type Colors = ReturnType<typeof createColors>;

function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

/** picocolors would also colour a pipe whenever `CI` is set. */
export function colorsFor(stream: NodeJS.WriteStream): Colors {
  return createColors(Boolean(isTerminal(stream) && !process.env.NO_COLOR));
}

/** One line that rewrites itself on a terminal. A pipe gets nothing. */
export function startProgress(stream: NodeJS.WriteStream) {
  const started = Date.now();
  let stage = "reading the change";
  const draw = (text: string) => {
    if (isTerminal(stream)) stream.write(`\r${text.padEnd(40)}\r`);
  };
  const tick = () => draw(`${stage}… ${Math.floor((Date.now() - started) / 1000)} s`);
  const timer = setInterval(tick, 1000).unref();
  tick();
  return {
    onStage(next: string) {
      stage = next;
      tick();
    },
    stop() {
      clearInterval(timer);
      draw("");
    },
  };
}
