// The installed command. It runs the bundle of `main.ts` from compiled code that an earlier run has left, since
// compiling it is a third of a short run's CPU. Node's own compile cache starts with Node 22.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cachedDataVersionTag, setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** The bundle's file, which the build names by its hash. */
declare const BUNDLE: string;

// Most runs end before optimized code has paid for its compilation, so V8 is told to wait longer.
setFlagsFromString("--wasm-tiering-budget=200000000");
if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");

const filename = join(__dirname, BUNDLE);
// V8 compiles only what runs, so each command has a cache of its own.
const command = /^[a-z]+$/.exec(process.argv[2] ?? "")?.[0] ?? "help";
const folder = join(__dirname, "compiled");
const cache = join(folder, `${command}-${cachedDataVersionTag()}-${BUNDLE}.bin`);

/** An installation may be read-only, and then only starts more slowly. */
function ifAllowed<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const cachedData = ifAllowed(() => readFileSync(cache));
const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
if (!cachedData || script.cachedDataRejected) {
  process.on("exit", (code) => {
    // A run that failed or only printed its help has compiled too little.
    if (code === 1 || (command !== "help" && process.argv.some((word) => /^-h$|^--help/.test(word)))) return;
    ifAllowed(() => {
      mkdirSync(folder, { recursive: true });
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      renameSync(`${cache}.${process.pid}`, cache);
    });
  });
}
script.runInThisContext()(require, pathToFileURL(filename).href, filename, __dirname);
