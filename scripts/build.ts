import { cp, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { assetPath } from "@riffle/engine/asset-path";
import { bundle } from "./bundle.ts";
import "./build-assets.ts";

const dist = fileURLToPath(new URL("../dist", import.meta.url));

await rm(dist, { recursive: true, force: true });
await bundle(dist, { entryPoints: { riffle: "cli/main.ts" } });
await cp(assetPath(""), `${dist}/assets`, { recursive: true });
