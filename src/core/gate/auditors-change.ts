import { code } from "../protocol/markdown.js";
import type { Charter } from "./formats.js";

const holdersOf = ({ auditors, roles }: Charter) => roles.get(auditors ?? "")?.join();

/** For the charter's check: what a change does to who may read the audit. */
export function describeAuditorsChange(before: Charter, next: Charter): string[] {
  const role = next.auditors;
  if (role === undefined)
    return before.auditors ? [`The role ${code(before.auditors)} is no longer the auditors'.`] : [];
  if (role !== before.auditors) return [`The role ${code(role)} may then read the audit of every repository.`];
  return holdersOf(before) === holdersOf(next) ? [] : ["It changes who may read the audit of every repository."];
}
