// Runs sst.config.ts on SST's real components, with Pulumi's mocks in place of AWS. Pulumi's state is global,
// so synthesize.ts starts one process for each run. It reads WORK/input.json and writes WORK/graph.json.
import "../offline.ts";
import { createCipheriv, randomBytes } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { build } from "esbuild";
import { operatorSettings } from "../../infra/settings.ts";
import { lookUp, outputsOf } from "./mock-provider.ts";

const work = process.argv[2]!;
const root = resolve(import.meta.dirname, "../..");
const platform = join(root, ".sst/platform");
const { stage, settings, secrets } = JSON.parse(readFileSync(join(work, "input.json"), "utf8"));
const { runtime } = createRequire(`${platform}/`)("@pulumi/pulumi");
for (const [name, value] of Object.entries(secrets)) process.env[`SST_SECRET_${name}`] = String(value);

const links = {};
/** What components ask of SST's command. Given a finished bundle, it only adds the encrypted links. */
const command = {
  "Provider.Aws.Bootstrap": () => ({ asset: "sst-asset", state: "sst-state" }),
  "Runtime.Build"(input) {
    links[input.functionID] = Object.keys(input.links);
    const cipher = createCipheriv(
      "aes-256-gcm",
      Buffer.from(input.encryptionKey, "base64"),
      Buffer.alloc(12),
    );
    const sealed = [cipher.update(JSON.stringify(input.links)), cipher.final(), cipher.getAuthTag()];
    writeFileSync(join(input.bundle, "resource.enc"), Buffer.concat(sealed));
    return { handler: input.handler, out: input.bundle, errors: [], sourcemaps: [] };
  },
};
const server = createServer(async (request, response) => {
  const { method, params } = await json(request);
  response.setHeader("connection", "close").end(JSON.stringify({ result: command[method](params[0]) }));
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening).unref());
process.env.SST_SERVER = `http://127.0.0.1:${server.address().port}`;

const resources = [];
const retained = [];
await runtime.setMocks(
  {
    newResource({ type, name, inputs, custom }) {
      const state = { ...inputs, ...outputsOf(type, name, inputs) };
      if (custom)
        resources.push({ type: type.split(":").at(-1), service: type.split(/[:/]/)[1], id: name, state });
      return { id: name, state };
    },
    call: ({ token, inputs }) => lookUp(token.split(":").at(-1), inputs),
  },
  "riffle",
  stage,
);

// Inside the platform's folder, so that it finds the platform's own Pulumi.
const program = join(platform, `program-${randomBytes(4).toString("hex")}.mjs`);
const chosen = `export const operatorSettings = () => (${JSON.stringify({ ...operatorSettings(stage), ...settings })})`;
await build({
  stdin: {
    resolveDir: root,
    contents: `export * as sst from "./.sst/platform/src/components";
      export * as aws from "@pulumi/aws";
      export { run } from "./.sst/platform/src/auto/run.ts";
      export { default as config } from "./sst.config.ts";`,
  },
  outfile: program,
  bundle: true,
  platform: "node",
  format: "esm",
  external: ["@pulumi/*", "@pulumiverse/*", "@aws-sdk/*", "undici", "esbuild", "archiver", "glob", "vite"],
  inject: [join(platform, "src/shim/run.js")],
  banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  plugins: [
    {
      name: "operator-settings",
      setup: ({ onLoad }) => onLoad({ filter: /\/infra\/settings\.ts$/ }, () => ({ contents: chosen })),
    },
  ],
  logLevel: "error",
});
const paths = { root, work, platform, home: work };
Object.assign(globalThis, {
  $dev: false,
  $app: { stage },
  $cli: { command: "deploy", paths, state: { version: {} } },
});
const { sst, aws, run, config } = await import(program).finally(() => rmSync(program));
const app = await config.app({ stage });
Object.assign(globalThis, { sst, aws, $app: { ...app, stage } });

await runtime.runInPulumiStack(() =>
  run(() => {
    runtime.registerStackTransformation(
      ({ name, opts }) => void (opts.retainOnDelete && retained.push(name)),
    );
    return config.run();
  }),
);
// Components go on creating resources for as long as any output is unresolved.
process.once("beforeExit", () =>
  writeFileSync(join(work, "graph.json"), JSON.stringify({ app, resources, links, retained })),
);
