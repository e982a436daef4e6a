import { matchingLines } from "../core/gate/lines/question.js";
import type { ReadFailure, Snapshot } from "../core/gate/snapshot.js";
import type { Topic } from "../core/protocol/clause.js";
import { notingForbidden } from "../platform/github/forbidden.js";
import type { Scope } from "../platform/scope.js";
import { FAULTS } from "../platform/syntax/faults.js";

/** A scope for one read, which continues when GitHub refuses part of an answer, and collects why in `readFailures`. */
export function collectingFailures(scope: Scope): Scope {
  const readFailures: ReadFailure[] = [];
  return { ...scope, readFailures, github: scope.github.tolerating(notingForbidden(readFailures)) };
}

export function noteFailedComparison({ readFailures }: Scope, status: number): void {
  if (!readFailures?.some(({ kind }) => kind === "comparison")) readFailures?.push({ kind: "comparison", status });
}

export function noteFailedDownload({ readFailures }: Scope): void {
  if (!readFailures?.some(({ kind }) => kind === "download")) readFailures?.push({ kind: "download" });
}

export function noteForbidden({ readFailures }: Scope, permission: string): void {
  if (!readFailures?.some((each) => each.kind === "forbidden" && each.permission === permission))
    readFailures?.push({ kind: "forbidden", permission });
}

/** The collected failures, as a field of the snapshot. */
export function failuresIn({ readFailures = [] }: Scope): Pick<Snapshot, "readFailures"> {
  return readFailures.length > 0 ? { readFailures: [...readFailures] } : {};
}

/** Whether a comparison or a download failed, which may work the next time. */
export const mayWorkLater = ({ readFailures = [] }: Pick<Snapshot, "readFailures">) =>
  readFailures.some(({ kind }) => kind !== "forbidden");

/** Whether the search of its lines, or the parsing of its files, was given up. The machine may only have been busy. */
export function ranOutOfTime(pull: Snapshot, topics: readonly Topic[]): boolean {
  const changes = [...pull.interfaces.items, ...pull.baseInterfaces.items];
  return (
    changes.some(({ fault }) => fault === FAULTS.slow || fault === FAULTS.late) ||
    matchingLines.askedIn(topics).some((question) => !matchingLines.about(question).in(pull))
  );
}
