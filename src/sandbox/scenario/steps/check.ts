import { flag, mapping, oneOf, text } from "../../../protocol/fields.js";
import { commit, name, OWNER } from "../fields.js";
import { defineStep } from "../step.js";
import { headOf } from "./pulls.js";
import { groupOf } from "./queue.js";

const CONCLUSIONS = [
  "success",
  "failure",
  "pending",
  "neutral",
  "skipped",
  "cancelled",
  "timed_out",
  "action_required",
  "stale",
  "error",
  "awaiting_permission",
] as const;

export const check = defineStep(
  mapping({
    pr: name,
    name: text(),
    conclusion: oneOf(CONCLUSIONS).default("success"),
    app: text().optional(),
    workflow: text().optional(),
    commit: commit.optional(),
    group: flag.default(false),
  })
    .refine(({ app, conclusion }) => app === "status" || conclusion !== "error", {
      path: ["conclusion"],
      error: "Only a commit status ends in `error`. Write `failure`, or add `app: status`.",
    })
    .refine(({ commit, group }) => commit === undefined || !group, "Write either `commit` or `group`."),
  ({ pr, name, conclusion, app, workflow, commit, group }, { github, names }) => {
    const pull = names.subject({ pr }).ref;
    const target = { repo: pull.repo, sha: group ? groupOf(github, pull) : headOf(github, pull, commit) };
    if (conclusion === "awaiting_permission") github.holdWorkflow({ ...target, workflow });
    else if (app !== "status" && conclusion !== "error") {
      github.check({ ...target, name, conclusion, app, workflow, ...(group && { event: "merge_group" }) });
    } else {
      // A commit status has only these four states.
      const state =
        conclusion === "success" || conclusion === "pending" || conclusion === "error" ? conclusion : "failure";
      github.postStatus({ ...target, by: OWNER, context: name, state });
    }
  },
);
