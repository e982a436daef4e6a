/** What Relic assumes of GitHub, and `relic doctor --live` tests. False switches the sandbox to the other behaviour. */
export class Assumptions {
  /** False drops `do_not_enforce_on_create` from a ruleset that is written. */
  rulesetsKeepParameters = true;
  /** False lists no required check among a branch's rules. They are still enforced. */
  branchRulesListChecks = true;
  /** False lets anyone report a check that a ruleset requires from one App. */
  requiredSourceIsEnforced = true;
  /** False counts a check that ended as `action_required` as a pass. */
  actionRequiredBlocks = true;
  /** False lets a run that failed block the merge, even after a newer one of its name has passed. */
  newerPassReplacesHold = true;
  /** False lets a pass stand, even after a newer run of its name has failed. */
  newerHoldReplacesPass = true;
  /** False lets a pass stand while a newer run of its name is in progress. */
  runningCheckReplacesPass = true;
  /** False ignores the conclusion that a request gives to a run in progress. */
  updatesFinishRuns = true;
  /** False refuses an annotation on a path that the commit lacks. */
  annotationsTakeAnyPath = true;
  /** False gives no actor in a repository's activity. */
  activityNamesPusher = true;
  /** False associates a pull request only with the last commit of its rebase merge. */
  rebasedCommitsHavePull = true;
  /** False gives each comment a lower id than the one before. */
  commentIdsRise = true;
  /** False gives no `lastEditedAt` for an edited comment. */
  commentsShowEdits = true;
  /** False gives `viewerDidAuthor: false` for an App's own comments. */
  appsKnowOwnComments = true;
  /** False also takes an `@login` in a code span for a mention. */
  codeMentionsNobody = true;
  /** False does not show the access that an owner has as an owner. */
  ownersAreCollaborators = true;
  /** False does not show the access that someone has through a team. */
  teamAccessIsListed = true;
  /** False shows the holder of a custom role as a reader in GraphQL. */
  customRolesShowBase = true;
}
