import type { CheckActions } from "../api/actions.js";
import { statusEventJson } from "../payloads/checks.js";
import { emit } from "../webhooks/events.js";
import { requireAccess } from "../world/access.js";
import { commitAt } from "../world/commits.js";
import type { Status, Suite } from "../world/model.js";
import { advanceQueues } from "../world/queue.js";
import { announceRun, createRun, newSuite, runIn, suiteFor, updateRun } from "../world/suites.js";
import type { World } from "../world/world.js";

const ACTIONS = "github-actions";
const CI = ".github/workflows/ci.yml";

/** Ids rise with time, also within a second. */
function isRetargetedSince({ repo, commit, id }: Suite): boolean {
  return [...repo.issues.values()].some(
    (pull) =>
      pull.kind === "PullRequest" &&
      pull.head === commit &&
      pull.timeline.some((event) => /^(BaseRefChanged|AutomaticBaseChange)/.test(event.kind) && event.id > id),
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
      const suite = workflow && isRetargetedSince(last) ? newSuite(world, repo, commit, owner, workflow) : last;
      return createRun(world, suite, conclusion === "pending" ? { name, status: "in_progress" } : { name, conclusion })
        .id;
    },

    holdWorkflow({ workflow: path = CI, ...input }) {
      const repo = world.repo(input.repo);
      const workflow = { path, event: "pull_request" };
      suiteFor(world, repo, commitAt(repo, input.sha), world.appNamed(ACTIONS), workflow).awaitsPermission = true;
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
