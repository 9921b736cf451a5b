import { messageOf, PermanentError, RetryableError } from "@riffle/engine/errors";
import * as z from "zod";

const Answered = z.object({ name: z.string(), $metadata: z.object({ httpStatusCode: z.int() }) });
const TRANSIENT = /Throttl|SlowDown|RequestTimeout|ExpiredToken/;

/** The name of these errors. They hold account ids and ARNs, which belong in the log and not on a forge. */
export const AWS_ERROR = "AwsError";

export function statusOf(error: unknown): number | undefined {
  return Answered.safeParse(error).data?.$metadata.httpStatusCode;
}

/** Runs a call of the AWS SDK and classifies its failure. `subject` names the resource and its setting. */
export async function awsCall<T>(subject: string, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    const status = statusOf(error) ?? 500;
    const name = error instanceof Error ? error.name : "";
    const refused = status >= 400 && status < 500 && status !== 429 && !TRANSIENT.test(name);
    const Failure = refused ? PermanentError : RetryableError;
    const failure = new Failure(`${subject}: ${messageOf(error)} (${name})`, { cause: error });
    throw Object.assign(failure, { name: AWS_ERROR });
  }
}
