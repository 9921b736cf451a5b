import { resolve } from "node:path";
import envPaths from "env-paths";

export interface LocalFolders {
  data: string;
  cache: string;
}

export function localFolders(environment: { RIFFLE_DATA_DIR?: string | undefined }): LocalFolders {
  const chosen = environment.RIFFLE_DATA_DIR;
  if (chosen) return { data: resolve(chosen), cache: resolve(chosen) };
  const { data, cache } = envPaths("riffle", { suffix: "" });
  return { data, cache };
}
