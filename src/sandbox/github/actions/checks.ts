import { isDeepStrictEqual } from "node:util";
import type { CheckActions } from "../api/actions.js";
import { statusEventJson } from "../payloads/checks.js";
import { emit } from "../webhooks/events.js";
import { requireAccess } from "../world/access.js";
import { commitAt } from "../world/commits.js";
import type { Run, Status, Suite } from "../world/model.js";
import { advanceQueues } from "../world/queue.js";
import {
  announceRun,
  announceSuiteCompletion,
  createRun,
  newSuite,
  runIn,
  runsOf,
  suiteFor,
  updateRun,
} from "../world/suites.js";
import type { World } from "../world/world.js";

const ACTIONS = "github-actions";
const CI = ".github/workflows/ci.yml";

/** Ids rise with time, also within a second. */
function isTriggeredAgain({ repo, commit, id }: Suite): boolean {
  const triggers = /^(BaseRefChanged|AutomaticBaseChange|ReadyForReview)/;
  return [...repo.issues.values()].some(
    (pull) =>
      pull.kind === "PullRequest" &&
      pull.head === commit &&
      (pull.id > id || pull.timeline.some((event) => triggers.test(event.kind) && event.id > id)),
  );
}

function runningJobs({ repo, commit, workflow }: Suite, name: string): Run[] {
  return runsOf(repo, commit.sha).filter(
    (run) => run.name === name && run.status === "in_progress" && isDeepStrictEqual(run.suite.workflow, workflow),
  );
}

export function checkActions(world: World): CheckActions {
  return {
    check({ name, conclusion = "success", app = ACTIONS, ...input }) {
      const { workflow: path = CI, event = "pull_request" } = input;
      const repo = world.repo(input.repo);
      const owner = world.appNamed(app.replace(/\[bot\]$/, ""));
      const workflow = owner.slug === ACTIONS ? { path, event } : undefined;
      const commit = commitAt(repo, input.sha);
      const last = suiteFor(world, repo, commit, owner, workflow);
      const running = input.as === "rerun" && workflow && conclusion !== "skipped" ? runningJobs(last, name) : [];
      const ending = running.find(({ suite }) => suite === last && !isTriggeredAgain(last));
      for (const run of running) if (run !== ending) updateRun(world, run, { conclusion: "cancelled" });
      if (ending) {
        if (conclusion !== "pending") updateRun(world, ending, { conclusion });
        return ending.id;
      }
      const namesake = last.runs.findLast((run) => run.name === name);
      const isBeside = input.as === "twin" || input.as === "posted";
      const isLaterRun = !isBeside && (isTriggeredAgain(last) || (namesake && namesake.status !== "completed"));
      const suite = workflow && isLaterRun ? newSuite(world, repo, commit, owner, workflow) : last;
      return createRun(world, suite, {
        ...(conclusion === "pending" ? { name, status: "in_progress" } : { name, conclusion }),
        ...(input.as === "posted" && { attempt: undefined }),
        ...(input.as === "twin" && namesake && { attempt: namesake.attempt }),
      }).id;
    },

    holdWorkflow({ workflow: path = CI, event = "pull_request", ending = "action_required", ...input }) {
      const repo = world.repo(input.repo);
      const suite = newSuite(world, repo, commitAt(repo, input.sha), world.appNamed(ACTIONS), { path, event });
      suite.withoutJobs = ending;
      announceSuiteCompletion(world, suite);
    },

    makeAppPrivate(slug) {
      world.appNamed(slug).private = true;
    },

    finishCheck({ repo, run, conclusion }) {
      updateRun(world, runIn(world, world.repo(repo), run), { conclusion });
    },

    rerequestCheck(input) {
      const [repo, by] = [world.repo(input.repo), world.account(input.by)];
      requireAccess(repo, by, "write");
      const run = runIn(world, repo, input.run);
      if (run.suite.app === world.app) announceRun(world, run, "rerequested", by);
    },

    postStatus({ context, state, ...input }) {
      const [repo, creator] = [world.repo(input.repo), world.account(input.by)];
      requireAccess(repo, creator, "write");
      const commit = commitAt(repo, input.sha);
      const status: Status = {
        kind: "StatusContext",
        id: world.nextId(),
        context,
        state,
        creator,
        createdAt: world.now(),
      };
      repo.statuses.set(commit.sha, [...(repo.statuses.get(commit.sha) ?? []), status]);
      emit(world, "status", repo, creator, () => statusEventJson(world, repo, commit, status));
      advanceQueues(world, repo);
    },
  };
}
