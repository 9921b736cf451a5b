export function errorCode(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}

/** For `.catch`: a file that does not exist yields `undefined`. */
export function ifMissing(error: unknown): undefined {
  if (errorCode(error) !== "ENOENT") throw error;
}
