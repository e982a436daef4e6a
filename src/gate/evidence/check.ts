import type { z } from "zod";
import { exactText, listOf, mapping, oneOf } from "../../protocol/fields.js";
import { compileGlobs, describeGlobs, pathGlobs } from "../../protocol/glob.js";
import { code } from "../../protocol/markdown.js";
import { compileWildcard, type Matcher } from "../../protocol/pattern.js";
import { names, shortSha } from "../../protocol/words.js";
import type { Case } from "../case.js";
import { doubtAboutRuns } from "../read-failures.js";
import type { Run, Snapshot } from "../snapshot.js";
import type { Setting } from "../triggers/trigger.js";
import type { Discounted, Finding } from "../verdict.js";
import { contrary, defineEvidence, met, missing } from "./evidence.js";
import { checkInGroup } from "./queued.js";
import { staleness } from "./staleness.js";

const CONCLUSIONS = ["success", "neutral", "skipped", "failure", "cancelled", "timed_out", "action_required"] as const;
export const FAILED = ["failure", "timed_out", "startup_failure"];
export const STATUS_APP = "status";
const INTERFACES = "interfaces";

export const isRelicCheck = (name: string) => /^relic( \(.*\)|\/.*)?$/.test(name);

const schema = mapping({
  check: exactText.refine((name) => !isRelicCheck(name), "Relic's own check is never evidence. Name another."),
  app: exactText
    .toLowerCase()
    .overwrite((app) => app.replace(/^@|\[bot\]$/g, ""))
    .regex(/^[\w-]+$/, "Write the app's slug or id, such as `github-actions`, or `status` for commit statuses.")
    .optional(),
  workflow: exactText
    .regex(/\.ya?ml$/, "Write the workflow's file, such as `ci.yml` or `.github/workflows/ci.yml`.")
    .overwrite((file) => (file.includes("/") ? file.replace(/^\.?\//, "") : `.github/workflows/${file}`))
    .optional(),
  accept: listOf(oneOf(CONCLUSIONS)).default(["success"]),
  fresh: oneOf(["head", "base"]).default("head"),
  watch: pathGlobs
    .refine((globs) => globs.length === 1 || !globs.includes(INTERFACES), "Write `interfaces` alone, or only globs.")
    .optional(),
  if_absent: oneOf(["wait", "pass"]).default("wait"),
}).refine((item) => item.watch === undefined || item.fresh === "base", {
  path: ["watch"],
  error: "This works only with `fresh: base`. Add that, or remove this.",
});
type Item = z.output<typeof schema>;

type Source = Pick<Run, "name" | "app" | "workflow" | "event"> & { appId?: number | null };

function nameMatcher(item: Item): Matcher {
  if (item.app !== STATUS_APP) return compileWildcard(item.check);
  // GitHub ignores the case of a status's context.
  const matches = compileWildcard(item.check.toLowerCase());
  return (name) => matches(name.toLowerCase());
}

/** Why a run of the right name is from the wrong source, if it is. */
function sourceFault(item: Item, run: Source): string | undefined {
  if (run.app === STATUS_APP && item.app !== STATUS_APP) return "it is a commit status, which any writer can post";
  if (item.app !== undefined && item.app !== run.app && item.app !== String(run.appId)) {
    return `it came from ${code(run.app)}, not ${code(item.app)}`;
  }
  if (item.workflow !== undefined && item.workflow !== run.workflow)
    return run.workflow === null
      ? `it did not come from ${code(item.workflow)}`
      : `it came from ${code(run.workflow)}, not ${code(item.workflow)}`;
  return run.event === "workflow_dispatch" ? "it was dispatched by hand" : undefined;
}

export function newestOfEach<Each extends Run>(runs: readonly Each[]): Each[] {
  const oldestFirst = runs.toSorted((a, b) => a.id - b.id);
  return [
    ...new Map(oldestFirst.map((run) => [JSON.stringify([run.name, run.app, run.workflow, run.event]), run])).values(),
  ];
}

/** What it takes to replace a run from before a retarget. Undefined for any other run. */
export function remedyAfterRetarget(run: Run, { retargetedAt }: Pick<Snapshot, "retargetedAt">) {
  if (retargetedAt === null) return undefined;
  if (run.triggeredAt !== undefined && run.triggeredAt <= retargetedAt) return "push";
  return run.startedAt <= retargetedAt ? "rerun" : undefined;
}

function tooEarly(run: Run, pull: Snapshot, discounted: Discounted[]): Finding {
  const says = `${code(run.name)} started before the pull request was retargeted, so it tested another diff.`;
  if (remedyAfterRetarget(run, pull) === "rerun")
    return missing(`${says} Run it again.`, `Run ${run.name} again`, { discounted });
  const way = "A re-run would get the old base too. Push a commit, or close and reopen the pull request.";
  return missing(`${says} ${way}`, "Push a commit, or close and reopen", { discounted });
}

const watchesInterfaces = (item: Item) => item.watch?.[0] === INTERFACES;

/** For CI with path filters, where a check that does not apply never reports. */
function judgeAbsence(item: Item, { head, workflows, runs }: Snapshot): Finding {
  if (workflows?.awaitingPermission)
    return missing("A workflow awaits permission to run.", "Let the workflow run", { who: [] });
  if (workflows?.skipped) {
    return missing(
      "The head's message tells CI to skip it, so its absence proves nothing.",
      "Push without skipping CI",
    );
  }
  // Another App's run may never end, so only the one that is pinned is waited for. Nothing tells when statuses end.
  const busy =
    item.app !== undefined &&
    item.app !== STATUS_APP &&
    newestOfEach(runs.items).some((run) => run.conclusion === null && !sourceFault(item, run));
  if (workflows?.settled && !workflows.unfinished && !busy)
    return met(`${code(item.check)} did not run on ${shortSha(head)}, and need not.`);
  const says = `Waiting for ${code(item.check)} to report on ${shortSha(head)}. If it has not after five minutes, and no workflow is running, this is met.`;
  return missing(says, `Waiting for ${item.check}`, { waiting: true, doubt: workflows === null });
}

function judgeRuns(item: Item, pull: Snapshot, runs: readonly Run[]): Finding {
  const head = shortSha(pull.head);
  const listed = (some: readonly Run[]) => [...new Set(some.map((run) => run.name))].sort();
  const refused = runs.filter(
    ({ conclusion }) => conclusion !== null && !item.accept.some((one) => one === conclusion),
  );
  const failed = listed(refused.filter(({ conclusion }) => FAILED.includes(conclusion ?? "")));
  if (failed.length > 0) return contrary(`${names(failed)} failed on ${head}.`, `Fix ${failed[0]}`);
  const [odd] = refused;
  if (odd) {
    const says = `${code(odd.name)} ended as ${code(odd.conclusion ?? "")} on ${head}, not ${names(item.accept, "or")}. Run it again.`;
    return missing(says, `Run ${odd.name} again`);
  }
  if (!pull.runs.complete) {
    return missing(`GitHub does not list all the check runs of ${head}.`, "Push a new commit", { doubt: true });
  }
  if (runs.length === 0 && item.if_absent === "pass") return judgeAbsence(item, pull);
  // One wording for a run that is awaited and one that is going, so that a run's start is nothing to write.
  const wait = (says: string) => missing(says, `Waiting for ${item.check}`, { waiting: true });
  if (runs.length === 0 || runs.some(({ conclusion }) => conclusion === null)) {
    return wait(`Waiting for ${code(item.check)} to report on ${head}.`);
  }
  if (item.check.includes("*") && runs.some((run) => !run.suiteFinished)) {
    return wait(`The workflow has not finished, so more jobs named ${code(item.check)} may yet appear.`);
  }
  return met(`${names(listed(runs))} passed on ${head}.`);
}

export const check = defineEvidence({
  key: "check",
  schema,
  topics: (item) => [
    "checks",
    ...(item.fresh === "base" ? ([watchesInterfaces(item) ? "base-interfaces" : "base"] as const) : []),
    ...(item.if_absent === "pass" ? (["workflows"] as const) : []),
  ],
  watches: (item) => {
    if (item.fresh !== "base" || watchesInterfaces(item)) return undefined;
    return ({ admits }) => (item.watch ? compileGlobs(item.watch) : admits);
  },
  checks: (item) => {
    const named = nameMatcher(item);
    return [
      {
        name: item.check,
        optional: item.if_absent === "pass",
        named,
        matches: (run) => named(run.name) && sourceFault(item, run) === undefined,
      },
    ];
  },
  describe: (item) => {
    const source = item.workflow ?? (item.app === STATUS_APP ? undefined : item.app);
    const noun = item.app === STATUS_APP ? "commit status" : "check";
    const ending = item.accept.join() === "success" ? "passing" : `ending as ${names(item.accept, "or")}`;
    const watched = item.watch
      ? ` to ${watchesInterfaces(item) ? "exported declarations" : describeGlobs(item.watch)}`
      : "";
    const fresh = item.fresh === "base" ? `, which must contain the base's latest changes${watched}` : "";
    const every = item.check === "*";
    const absent = item.if_absent === "pass" ? (every ? " if any runs" : " if it runs at all") : "";
    return `${every ? `every ${noun}` : `the ${noun} ${code(item.check)}`}${source ? ` from ${code(source)}` : ""} ${ending} on the head commit${absent}${fresh}`;
  },
  compile: (item) => {
    const named = nameMatcher(item);
    const watches = watchesInterfaces(item) ? INTERFACES : item.watch && compileGlobs(item.watch);
    const judgeCommit = (pull: Snapshot, { admits }: Setting): Finding => {
      const offered = newestOfEach(pull.runs.items.filter((run) => named(run.name)));
      const withheld = doubtAboutRuns(pull, item, offered);
      if (withheld) return withheld;
      const discounted: Discounted[] = [];
      const counted = offered.filter((run) => {
        const fault = sourceFault(item, run);
        if (fault) discounted.push({ why: "source", says: `A run of ${code(run.name)} does not count: ${fault}.` });
        return fault === undefined;
      });
      const finding = judgeRuns(item, pull, counted);
      const stale =
        item.fresh === "base" && !pull.queued && !pull.group ? staleness(pull, watches ?? admits) : undefined;
      const early = counted.find((run) => remedyAfterRetarget(run, pull));
      if (finding.state === "contrary")
        return { ...finding, says: `${finding.says} ${stale?.says ?? ""}`.trim(), discounted };
      if (stale && !stale.doubt) return { ...stale, discounted };
      if (early) return tooEarly(early, pull, discounted);
      if (stale) return { ...stale, doubt: finding.state === "met" || finding.doubt === true, discounted };
      return { ...finding, discounted };
    };
    const ran = ({ runs }: Pick<Snapshot, "runs">) =>
      runs.items.some((run) => named(run.name) && !sourceFault(item, run));
    return ({ pull }: Case, setting) => {
      const own = judgeCommit(pull, setting);
      if (!pull.group) return own;
      const grouped = judgeCommit({ ...pull, ...pull.group, retargetedAt: null }, setting);
      const untested = item.fresh === "base" && ran(pull) && !ran(pull.group);
      return checkInGroup(item.check, { own, grouped, untested });
    };
  },
});
