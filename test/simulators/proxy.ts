import { once } from "node:events";
import { createServer, request as forward, type IncomingMessage } from "node:http";
import { type AddressInfo, connect } from "node:net";

/**
 * A forward proxy that wants a password. Whatever host a request names, it goes to that port on the loopback.
 */
export async function startProxy() {
  const password = "p@ss-of-the-proxy";
  /** `METHOD target` of each request that had the password. */
  const seen: string[] = [];
  function admits({ method, url, headers }: IncomingMessage) {
    return (
      headers["proxy-authorization"] === `Basic ${btoa(`riffle:${password}`)}` &&
      seen.push(`${method} ${url}`)
    );
  }

  const server = createServer((request, response) => {
    if (!admits(request)) return void response.writeHead(407).end();
    const { port, pathname, search } = new URL(request.url!);
    const { "proxy-authorization": _, ...headers } = request.headers;
    const target = { host: "127.0.0.1", port, path: pathname + search, method: request.method, headers };
    const onward = forward(target, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(onward).on("error", () => response.destroy());
  });
  server.on("connect", (request, socket) => {
    socket.on("error", () => {});
    if (!admits(request)) return void socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    const onward = connect(Number(request.url!.split(":").at(-1)), "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(onward).pipe(socket);
    });
    onward.on("error", () => socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    host,
    password,
    url: `http://riffle:${encodeURIComponent(password)}@${host}`,
    seen,
    close: () => void server.close().closeAllConnections(),
  };
}
