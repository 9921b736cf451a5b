import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { toolPath } from "./tools.ts";

/** Serves a local HTTP server over TLS, under a certificate that only `certificate` vouches for. */
export async function startPrivateHost(folder: string, target: string) {
  const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const request =
    "req -x509 -newkey rsa:2048 -noenc -days 1 -subj /CN=private -addext subjectAltName=IP:127.0.0.1";
  execFileSync(toolPath("lambda/bin/openssl"), [...request.split(" "), "-keyout", key, "-out", certificate], {
    stdio: "pipe",
  });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (socket) =>
    pipeline(socket, connect(Number(new URL(target).port), "127.0.0.1"), socket, () => {}),
  );
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return { origin: `https://127.0.0.1:${server.address().port}`, certificate, stop: () => server.close() };
}
