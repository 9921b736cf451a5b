import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { type HttpBindings, serve } from "@hono/node-server";

/** Serves on a free loopback port. A handler that gives no answer drops the connection. */
export async function listen(handle: (request: Request) => Promise<Response | undefined>) {
  const server = serve({
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
    async fetch(request, bindings) {
      const response = await handle(request);
      if (!response) (bindings as HttpBindings).incoming.socket.destroy();
      return response ?? new Response();
    },
  }) as Server;
  // On a busy machine the default of 5 s closes connections just as a client reuses them.
  server.keepAliveTimeout = 600_000;
  await new Promise((resolve) => server.once("listening", resolve));
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise<void>((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
