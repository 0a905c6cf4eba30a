// Ends the runs that a Pi left behind. See watchdog.ts.
import { endTrees } from "./process-tree.js";

await endTrees(JSON.parse(process.argv[2] ?? "[]"), 500);
