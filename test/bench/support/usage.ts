import { type startServed, until } from "../../support/served.ts";

/** For the server's `NODE_OPTIONS`. With `--expose-gc` too, memory is read after a collection. */
export const PROBE = `--import=${new URL("probe.mjs", import.meta.url)}`;

/** The server's CPU milliseconds so far, and its memory. */
export async function usageOf({ server, logged }: Awaited<ReturnType<typeof startServed>>) {
  const { length } = logged("usage");
  server.signal("SIGUSR2");
  await until(() => logged("usage").length > length);
  return logged("usage")[length];
}
