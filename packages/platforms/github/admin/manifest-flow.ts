import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { PermanentError } from "@riffle/engine/errors";
import { Hono } from "hono";
import { html } from "hono/html";
import { manifestForm } from "./app.ts";

/** GitHub allows an hour for the whole flow. */
const TIME_LIMIT_MS = 3_600_000;

/** Serves the page that hands the manifest to GitHub, and waits for the code with which GitHub sends the browser back. */
export async function awaitManifestCode(
  app: Parameters<typeof manifestForm>[0],
  port: number,
): Promise<string> {
  // Only someone who saw the printed address can start or finish the flow.
  const state = randomUUID();
  const pages = new Hono();
  const server = createServer(getRequestListener(pages.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = server.address();
  const origin = `http://127.0.0.1:${typeof address === "object" ? address?.port : port}`;
  const { action, manifest } = manifestForm(app, `${origin}/created`);

  pages.use(async (c, next) =>
    c.req.query("state") === state ? next() : c.text("Use the address that Riffle printed.", 403),
  );
  pages.get("/", (c) =>
    c.html(html`<!doctype html>
      <title>Create the Riffle App</title>
      <form method="post" action="${action}?state=${state}">
        <input type="hidden" name="manifest" value="${manifest}" />
        <button autofocus>Create the App on GitHub</button>
      </form>`),
  );
  pages.get("/created", (c) => {
    const code = c.req.query("code");
    if (!code) return c.text("GitHub sent no code.", 400);
    server.emit("code", code);
    return c.text("The App is created. Go back to the terminal.", 200, { connection: "close" });
  });

  console.log(`Open this address in a browser that is signed in to GitHub:\n\n  ${origin}/?state=${state}\n`);
  try {
    const [code] = await once(server, "code", { signal: AbortSignal.timeout(TIME_LIMIT_MS) });
    return String(code);
  } catch (cause) {
    throw new PermanentError("No App was created within an hour. Run the command again.", { cause });
  } finally {
    server.close().closeIdleConnections();
    // A browser keeps spare connections open, which would hold the process.
    setTimeout(() => server.closeAllConnections(), 1000).unref();
  }
}
