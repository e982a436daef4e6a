import { parentPort } from "node:worker_threads";
import type { FileChange } from "../../core/gate/lines/file-change.js";
import type { LineQuestion } from "../../core/gate/lines/question.js";
import type { Dialect } from "./languages.js";
import { readIdentifiers, readOutline } from "./read.js";

const TASKS = { outline: readOutline, identifiers: readIdentifiers };
export type Tasks = typeof TASKS;

export type Request =
  | { task: keyof Tasks; dialect: Dialect; text: string }
  | { task: "lines"; files: readonly FileChange[]; questions: readonly LineQuestion[] };

// The search of lines is loaded only when it is needed, since that takes longer than loading every grammar.
// An error ends the thread, and with it a parser whose memory may no longer be sound.
parentPort?.on("message", async (request: Request) => {
  parentPort?.postMessage(
    request.task === "lines"
      ? (await import("../../core/gate/lines/search.js")).searchLines(request.files, request.questions)
      : await TASKS[request.task](request.dialect, request.text),
  );
});
parentPort?.postMessage("ready");
