import { followUpRecord } from "../../core/gate/emergency/follow-up.js";
import type { Repo } from "../../platform/accounts.js";
import { ownOpenIssues } from "../../platform/github/issues/own.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { loadFollowUp, saveFollowUp } from "../../sources/emergencies/follow-ups.js";
import { followUpSubject } from "./start.js";

/** Puts back the follow-ups that the store lacks, from the records in their issues. */
export async function recoverFollowUps(scope: Scope, repository: Repo): Promise<void> {
  const isWanted = (body: string) => followUpRecord.read(body) !== undefined;
  const issues = await ownOpenIssues(scope.github, repository, { login: await scope.app.readLogin(), isWanted });
  for (const { body, ...issue } of issues) {
    const record = followUpRecord.read(body);
    // A transferred issue has been replaced by another.
    if (record?.repository !== repository.id || (await loadFollowUp(scope, record))) continue;
    await saveFollowUp(scope, { ...record, issue });
    await scope.queue.enqueue([jobFor(followUpSubject(scope, repository.id, record.pull))]);
  }
}
