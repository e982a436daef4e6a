import type { Topic } from "../core/protocol/clause.js";
import { ageSource } from "./age/source.js";
import { baseSource } from "./base/source.js";
import { baseChecksSource } from "./base-checks/source.js";
import { charterSource } from "./charter/source.js";
import { failuresSource } from "./checks/failures-source.js";
import { checksSource, workflowsSource } from "./checks/source.js";
import { openPullsSource } from "./claims/open-pulls.js";
import { claimsSource } from "./claims/source.js";
import { approvingCommentsSource } from "./comments/approvals-source.js";
import { revocableCommentsSource } from "./comments/revocations.js";
import { commentsSource } from "./comments/source.js";
import { committersSource } from "./commits/committers.js";
import { mergeCommitsSource } from "./commits/merges.js";
import { messagesSource } from "./commits/messages.js";
import { commitsSource } from "./commits/source.js";
import { retargetSource } from "./diff/retargets.js";
import { filesSource } from "./diff/source.js";
import { emergenciesSource } from "./emergencies/source.js";
import { baseInterfacesSource, interfacesSource } from "./interfaces/source.js";
import { labelsSource } from "./labels/source.js";
import { addedAndDeletedSource, ignoredLinesSource } from "./lines/files.js";
import { linesSource } from "./lines/source.js";
import { linkedIssuesSource } from "./linked-issues/source.js";
import { overlapsSource } from "./overlaps/source.js";
import { ownersSource } from "./owners/source.js";
import { peopleSource } from "./people/source.js";
import { pullSource } from "./pull/source.js";
import { revertsSource } from "./reverts/source.js";
import { reviewRequestsSource } from "./review-requests/source.js";
import { reviewsSource } from "./reviews/source.js";
import { type Source, wants } from "./source.js";
import { testsSource } from "./tests/source.js";
import { threadsSource } from "./threads/source.js";

/** In the order in which they are read. */
export const SOURCES: readonly Source[] = [
  pullSource,
  filesSource,
  addedAndDeletedSource,
  ignoredLinesSource,
  linesSource,
  commitsSource,
  mergeCommitsSource,
  committersSource,
  messagesSource,
  revertsSource,
  ageSource,
  peopleSource,
  retargetSource,
  reviewsSource,
  labelsSource,
  checksSource,
  failuresSource,
  baseSource,
  baseChecksSource,
  threadsSource,
  linkedIssuesSource,
  claimsSource,
  openPullsSource,
  reviewRequestsSource,
  commentsSource,
  emergenciesSource,
  approvingCommentsSource,
  revocableCommentsSource,
  workflowsSource,
  testsSource,
  ownersSource,
  interfacesSource,
  baseInterfacesSource,
  overlapsSource,
  charterSource,
];

export const sourcesFor = (topics: readonly Topic[]) =>
  SOURCES.filter((source) => !source.topics || wants({ topics }, ...source.topics));
