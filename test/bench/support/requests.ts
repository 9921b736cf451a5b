import type { LoggedRequest } from "../../simulators/simulator.ts";

export function countRequests(requests: LoggedRequest[]) {
  const count = (kind: string) => requests.filter((request) => request.kind === kind).length;
  return { reads: count("read"), writes: count("write") };
}
