import type { UndiciHttpHandler } from "@smithy/undici-http-handler";
import { proxyDispatcher, proxySettings } from "./proxy.ts";

/** Without these, a stalled connection would hold a job until Lambda's time limit. */
const TIME_LIMITS = { connectionTimeout: 5000, socketTimeout: 30_000 };

const throughProxy: Pick<UndiciHttpHandler, "handle" | "updateHttpClientConfig" | "httpHandlerConfigs"> = {
  async handle(request, options) {
    const { UndiciHttpHandler } = await import("@smithy/undici-http-handler");
    const handler = new UndiciHttpHandler({ dispatcher: await proxyDispatcher() });
    return handler.handle(request, { requestTimeout: TIME_LIMITS.socketTimeout, ...options });
  },
  updateHttpClientConfig() {},
  httpHandlerConfigs: () => ({}),
};

/** Options for a client of the AWS SDK, which hands them on to the clients that fetch its credentials. */
export function awsConnection() {
  return { requestHandler: proxySettings() ? throughProxy : TIME_LIMITS };
}
