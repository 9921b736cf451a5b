import { execFile } from "node:child_process";
import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

export const FUNCTIONS = ["Ingest", "Review", "Publish", "Sweep"];

export type Stack = Awaited<ReturnType<typeof synthesize>>;

/** Pulumi wraps a secret in an object with this key. */
export const SECRET_MARK = "4dabf18193072939515e22adb298388d";
const revealed = (_key, value) => (value?.[SECRET_MARK] && "value" in value ? value.value : value);

/** The resources and zips that `sst deploy` would send to AWS. `settings` replace those of infra/settings.ts. */
export async function synthesize(folder: string, { stage = "production", settings = {}, secrets = {} } = {}) {
  const work = await mkdtemp(join(folder, "stack-"));
  await writeFile(join(work, "input.json"), JSON.stringify({ stage, settings, secrets }));
  await promisify(execFile)(process.execPath, [
    "--import",
    "tsx",
    join(import.meta.dirname, "pulumi-mocks.ts"),
    work,
  ]);
  const text = await readFile(join(work, "graph.json"), "utf8");
  const graph = JSON.parse(text, revealed);

  function get(id: string) {
    const found = graph.resources.find((resource) => resource.id === id);
    if (!found) throw new Error(`No resource is called ${id}.`);
    return found.state;
  }
  return {
    ...graph,
    stage,
    /** The graph with its secrets still marked. */
    text,
    get,
    all: (type: string) => graph.resources.filter((each) => each.type === type).map(({ state }) => state),
    statements: (name: string) =>
      get(`${name}Role`).inlinePolicies.flatMap(({ policy }) => JSON.parse(policy).Statement),
    variables: (name: string) => get(`${name}Function`).environment.variables,
    zip: (name: string) => join(work, "artifacts", name, "code.zip"),
    code: (name: string) => join(work, "functions", stage, name.toLowerCase()),
  };
}
