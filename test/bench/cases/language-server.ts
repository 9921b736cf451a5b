import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { extname, join, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node.js";

export interface Position {
  line: number;
  character: number;
}
interface Range {
  start: Position;
  end: Position;
}
export interface CodeSymbol {
  name: string;
  kind: number;
  range: Range;
  selectionRange: Range;
  children?: CodeSymbol[];
  parent?: CodeSymbol;
}

const LANGUAGE_IDS = {
  ".c": "c",
  ".go": "go",
  ".h": "c",
  ".py": "python",
  ".rs": "rust",
  ".ts": "typescript",
  ".tsx": "typescriptreact",
};
/** Git's letters for a file, as the protocol numbers them. */
const EVENTS = { A: 1, M: 2, D: 3 };
/** Nothing is downloaded: types from other modules stay unknown, as they are to Riffle. */
const OFFLINE = {
  CARGO_NET_OFFLINE: "true",
  GOPROXY: "off",
  GOTOOLCHAIN: "local",
  GOWORK: "off",
  GOFLAGS: "-mod=mod",
  GOTELEMETRY: "off",
};

export async function startLanguageServer(command: string, root: string) {
  const [program, ...args] = command.split(" ");
  const child = spawn(program!, args, {
    cwd: root,
    env: { ...process.env, ...OFFLINE },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const connection = createMessageConnection(child.stdout, child.stdin);
  connection.onRequest(() => null);
  const working = new Set<unknown>();
  connection.onUnhandledProgress(({ token, value }) =>
    value.kind === "end" ? working.delete(token) : working.add(token),
  );
  /** A server that is still indexing answers with what it has so far. */
  async function indexed() {
    do await setTimeout(1500);
    while (working.size > 0);
  }
  connection.listen();
  const uriOf = (path: string) => pathToFileURL(join(root, path)).href;
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: uriOf(""),
    workspaceFolders: [{ uri: uriOf(""), name: "root" }],
    capabilities: {
      textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } },
      window: { workDoneProgress: true },
    },
    initializationOptions: {
      cargo: { noDeps: true, buildScripts: { enable: false } },
      checkOnSave: false,
      procMacro: { enable: false },
      disableAutomaticTypingAcquisition: true,
      tsserver: { useSyntaxServer: "never" },
    },
  });
  await connection.sendNotification("initialized", {});

  const opened = new Set<string>();
  const textOf = (path: string) => readFileSync(join(root, path), "utf8");
  async function open(path: string) {
    if (opened.has(path)) return;
    opened.add(path);
    const textDocument = {
      uri: uriOf(path),
      version: 1,
      languageId: LANGUAGE_IDS[extname(path)],
      text: textOf(path),
    };
    await connection.sendNotification("textDocument/didOpen", { textDocument });
    if (opened.size === 1) await indexed();
  }
  async function ask<T>(method: string, path: string, params = {}): Promise<T[]> {
    const uri = uriOf(path);
    await open(path);
    // A server answers with an error where a position holds no name.
    const answer = connection.sendRequest<T[] | null>(`textDocument/${method}`, {
      textDocument: { uri },
      ...params,
    });
    return (await answer.catch(() => null)) ?? [];
  }
  const places = async (method: string, path: string, position: Position) =>
    (
      await ask<{ uri: string; range: Range }>(method, path, {
        position,
        context: { includeDeclaration: false },
      })
    )
      .map(({ uri, range }) => ({ path: relative(root, fileURLToPath(uri)), ...range }))
      .filter((place) => !place.path.startsWith(".."));
  const flatten = (symbols: CodeSymbol[], parent?: CodeSymbol): CodeSymbol[] =>
    symbols.flatMap((symbol) => [{ ...symbol, parent }, ...flatten(symbol.children ?? [], symbol)]);

  return {
    linesOf: (path: string) => textOf(path).split("\n"),
    symbols: async (path: string) => flatten(await ask<CodeSymbol>("documentSymbol", path)),
    definitions: (path: string, position: Position) => places("definition", path, position),
    references: (path: string, position: Position) => places("references", path, position),
    /** Tells the server which files were rewritten on disk, which costs far less than starting another. */
    async refresh(written: { path: string; status: string }[]) {
      for (const path of opened)
        await connection.sendNotification("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
      opened.clear();
      const changes = written.map(({ path, status }) => ({
        uri: uriOf(path),
        type: EVENTS[status] ?? EVENTS.M,
      }));
      await connection.sendNotification("workspace/didChangeWatchedFiles", { changes });
      // The TypeScript server watches the disk itself, and is late to notice an edit or a new file.
      await setTimeout(1500);
      for (const { path, status } of written)
        if (status !== "D" && extname(path) in LANGUAGE_IDS) await open(path);
      if (working.size > 0) await indexed();
    },
    async stop() {
      connection.dispose();
      child.kill();
      await once(child, "exit");
    },
  };
}
