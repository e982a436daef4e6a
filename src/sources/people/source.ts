import { toolsLinkedIn, toolsOfBranch, toolsOfCommit } from "../../core/gate/agents.js";
import { commitContributors } from "../../core/gate/commit-contributors.js";
import { Members } from "../../core/gate/members.js";
import { type Actor, completeList, distinctActors, type Snapshot } from "../../core/gate/snapshot.js";
import { isDelegated } from "../../core/gate/subject.js";
import { timeOf, userOf } from "../../platform/github/answers.js";
import { defineRoute } from "../../platform/webhooks/route.js";
import { pullPushIn, pushesTo } from "../commits/pushes.js";
import { aboutCommit, aboutPull } from "../facts.js";
import { judgeAgainFor, mayEditBody, predictionJob, rulesNeed } from "../pull/jobs.js";
import { cutoffOf, type ReadContext, type Source, wants } from "../source.js";
import { CommitAttribution, pullAppearanceFact } from "./attribution.js";
import { findCommitContributors } from "./commit-contributors.js";
import { findContributors } from "./contributors.js";
import { describedFact, describedIn, firstDescribed, marksOf, requestersOf } from "./description.js";
import { acceptedSuggestions } from "./suggestions.js";

/** Everyone who was ever assigned or, for a merged pull request, who had been by its merge. */
function assigneesOf(read: ReadContext): Actor[] {
  const { assignees, timeline } = read.pull;
  const inTime = timeline.assignments.filter(({ at }) => at <= cutoffOf(read));
  const unrecorded = assignees.filter(({ id }) => !timeline.assignments.some(({ assignee }) => assignee.id === id));
  return distinctActors([...inTime.map(({ assignee }) => assignee), ...unrecorded]);
}

async function supply(read: ReadContext): Promise<Partial<Snapshot>> {
  const { pull, scope } = read;
  const { complete } = pull.timeline;
  const assigned = assigneesOf(read);
  const pushes = wants(read, "contributors") && (await pushesTo(read));
  if (!pushes) return { assignees: { items: assigned, complete } };

  const { charter, pins } = scope.account.rulebook;
  const members = new Members(charter, pins, { teams: new Map(), permissions: new Map() });
  const attribution = new CommitAttribution(read, pushes);
  const inherited = await attribution.trace();
  const suggestions = await acceptedSuggestions(read, members);
  const contributors = await findContributors(read, pushes, inherited, suggestions);
  const byCommit =
    wants(read, commitContributors.topic) &&
    (await findCommitContributors(read, { pushes: pushes.own, inherited, suggestions }, contributors));
  const first = await firstDescribed(read);
  const delegated = isDelegated({ opener: pull.author, ...contributors }, members);
  const requesters = delegated ? await requestersOf(read, first) : completeList<Actor>();
  const own = distinctActors([...requesters.items, ...assigned]);
  await attribution.store(own);
  const marks = marksOf(read, first);
  return {
    ...contributors,
    ...byCommit,
    assignees: { items: distinctActors([...own, ...inherited.assignees]), complete: complete && requesters.complete },
    ...(marks.length > 0 && { marks }),
  };
}

/**
 * Records who opened a pull request with a commit. Even if this one is never judged, a later one may reuse the commit.
 */
const appearanceRoute = defineRoute(
  ["pull_request.opened", "pull_request.synchronize", "pull_request.assigned"],
  (event, context) => {
    const { number, user, head, body, state, updated_at } = event.pull_request;
    const push = event.action === "synchronize" ? pullPushIn(event) : undefined;
    const assignees = event.action === "assigned" ? [userOf(event.assignee)] : [];
    const appearance = { pull: number, opener: userOf(user), assignees, at: timeOf(updated_at), push };
    const facts = [pullAppearanceFact.about(aboutCommit(push?.after ?? head.sha), appearance)];
    if (event.action === "opened") facts.push(describedFact.about(aboutPull(number), describedIn(body ?? ""), "first"));
    // An assignee matters only to an app's work.
    const matters = assignees.length > 0 && state === "open" && rulesNeed(context, "contributors");
    return { facts, jobs: matters ? [predictionJob(context, head.sha)] : [] };
  },
);

const marksRoute = defineRoute(["pull_request.edited"], (event, context) => {
  const [before, after] = [event.changes?.body?.from, event.pull_request.body].map((body) =>
    toolsLinkedIn(body ?? "").join(),
  );
  return mayEditBody(event) && before !== after ? judgeAgainFor(context, event.pull_request, "contributors") : {};
});

/** Who contributed to a pull request, and for whom they acted. */
export const peopleSource: Source = {
  supply,
  // Only GitHub knows whose each email is, so a clone shows only the marks of coding tools.
  async fromClone(change) {
    if (!wants(change, "contributors")) return {};
    const { clone, commits, branch } = change.head;
    const format = ["--no-color", "--no-notes", "--no-show-signature", "-z", "--format=%ae%n%B"];
    const log = await clone.git("log", ...format, ...commits, `^${change.base.tip}`, "--");
    const inCommits = log.split("\0").flatMap((entry) => toolsOfCommit(entry.split("\n", 1).join(), entry));
    return { marks: [...new Set([...toolsOfBranch(branch), ...inCommits])].sort() };
  },
  routes: [appearanceRoute, marksRoute],
  lagIn({ pull: { timeline } }, { state }) {
    const isShown = ({ id }: Actor) => timeline.assignments.some(({ assignee }) => assignee.id === id);
    return timeline.complete && state.some(({ assigned }) => assigned && !isShown(assigned))
      ? "an assignment"
      : undefined;
  },
};
