// Loaded ahead of every benchmark.
import "../../offline.ts";
import { removeScratchFolders } from "../../support/git-folder.ts";

process.on("exit", removeScratchFolders);
