import type { Entry } from "../../../operations/dashboard/ledger.js";
import { csvLines } from "../../../operations/report/csv.js";

const COLUMNS = ["seq", "at", "kind", "repo", "subject", "actor", "says", "details", "hash"];

async function* csv(batches: AsyncIterable<Entry[]>) {
  let first = true;
  for await (const batch of batches) {
    yield csvLines(COLUMNS, batch, first);
    first = false;
  }
}

async function* json(batches: AsyncIterable<Entry[]>) {
  let before = "";
  yield "[";
  for await (const batch of batches) {
    if (batch.length > 0) yield before + batch.map((entry) => `\n${JSON.stringify(entry)}`).join(",");
    before = ",";
  }
  yield "\n]\n";
}

export const FORMATS = {
  csv: { type: "text/csv; charset=utf-8", write: csv },
  json: { type: "application/json", write: json },
};

/** Reads only as fast as the browser downloads. An error aborts the download, so half a file never looks complete. */
export const streamOf = (pieces: AsyncIterable<string>) =>
  ReadableStream.from(pieces).pipeThrough(new TextEncoderStream());
