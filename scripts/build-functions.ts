// tsx scripts/build-functions.ts FOLDER: writes the contents of each function's zip to FOLDER/<function>.
import { cp, rm } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { assetPath } from "@riffle/engine/asset-path";
import { FUNCTION_EXTERNALS, INGEST_EXTERNALS } from "@riffle/ingest/bundle";
import { bundle } from "./bundle.ts";
import "./build-assets.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder for the bundles.");

for (const name of ["ingest", "review", "publish", "sweep"]) {
  await rm(resolve(folder, name), { recursive: true, force: true });
  await bundle(resolve(folder, name), {
    entryPoints: [`functions/${name}/lambda.ts`],
    outExtension: { ".js": ".mjs" },
    target: "node24",
    external: name === "ingest" ? INGEST_EXTERNALS : FUNCTION_EXTERNALS,
  });
}
await cp(assetPath(""), resolve(folder, "review/assets"), {
  recursive: true,
  filter: (path) => !(path.startsWith(assetPath("skills")) && basename(path) === "fixtures"),
});
