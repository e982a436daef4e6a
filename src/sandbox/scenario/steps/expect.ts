import type { z } from "zod";
import { CLAIMED_LABEL } from "../../../core/claims/commands.js";
import { fraction, identifier, mapping, oneOf, text } from "../../../core/protocol/fields.js";
import { names as spelled } from "../../../core/protocol/words.js";
import { StepFailure } from "../failure.js";
import { anyListOf, login, logins, name, ORGANIZATION } from "../fields.js";
import type { Subject } from "../names.js";
import { readGate, readProposal, readReplies, unmetIn } from "../readings.js";
import { hasText, hasWords, rendered } from "../rendered.js";
import { defineStep, type StepContext } from "../step.js";
import { DECISIONS, readDeployment, TRACKING } from "./deployments.js";
import { groupOf } from "./queue.js";

const ids = anyListOf(identifier).optional();
const keys = mapping({
  pr: name.optional(),
  gate: oneOf(["pass", "hold", "none"])
    .optional()
    .describe("Relic's newest check on the head of `pr` passed, did not, or is absent."),
  group: oneOf(["pass", "wait", "fail", "none"])
    .optional()
    .describe("Relic's check on the last merge group of `pr`. `unmet`, `advised` and `says` then read it."),
  queue: oneOf(["queued", "merged", "out"]).optional().describe("Where `pr` is in the merge queue."),
  unmet: ids.describe("Exactly the blocking protocols that `pr` has neither met nor had waived."),
  advised: ids.describe("The same, for advisory protocols."),
  annotated: anyListOf(text(4096).regex(/.:\d+$/, "Write a path and a line, such as `src/a.ts:12`."))
    .optional()
    .describe("Exactly the `path:line` of the annotations on the check of `pr`."),
  overlaps: anyListOf(name).optional().describe("Exactly the pull requests that `pr` overlaps."),
  requested: logins.optional().describe("Exactly the people who are asked to review `pr`."),
  replies: anyListOf(text(1024))
    .optional()
    .describe("Text from each of Relic's replies to commands on `pr`, `issue` or `deployment`, in order."),
  issue: name.optional(),
  state: oneOf(["invalid", "review", "adopted", "rejected", "withdrawn", "none"])
    .optional()
    .describe("The proposal's label on `issue`."),
  claimed: login.optional().describe("The login that holds the claim on `issue`, or `nobody`. Its label must agree."),
  score: fraction.optional().describe("The score of `issue`, to two places."),
  says: anyListOf(text(1024))
    .optional()
    .describe("Words in the check of `pr`, the status comment of `issue`, or the issue or run of `deployment`."),
  deployment: name.optional(),
  decision: oneOf(DECISIONS).optional().describe("Relic's last answer on `deployment`."),
  tracked: oneOf(TRACKING)
    .optional()
    .describe("The state of the issue of `deployment`, or of the follow-up of the pull request that `issue` names."),
  protocols: ids.describe("Exactly the ids in force, other than the built-in `charter` and `freeze`."),
});
type Expectation = z.output<typeof keys>;

const ASKS = {
  pr: ["gate", "unmet", "advised", "annotated", "says", "requested", "replies", "group", "queue", "overlaps"],
  issue: ["state", "score", "says", "claimed", "replies", "tracked"],
  deployment: ["decision", "tracked", "says", "replies"],
} as const;

/** An expectation that checked nothing, or skipped a key, would pass for the wrong reason. */
function checkKeys(expectation: Expectation, context: z.core.$RefinementCtx): void {
  const refuse = (message: string, ...path: string[]) => context.addIssue({ code: "custom", message, path });
  const has = (key: keyof Expectation) => expectation[key] !== undefined;
  const [subject, second] = (["pr", "issue", "deployment"] as const).filter(has);
  const allowed: readonly (keyof Expectation)[] = subject ? ASKS[subject] : [];
  const stray = Object.values(ASKS)
    .flat()
    .find((key) => has(key) && !allowed.includes(key));
  if (second) refuse(`Write either \`${subject}\` or \`${second}\`.`, second);
  else if (!subject && !has("protocols")) refuse("Write `pr`, `issue`, `deployment` or `protocols`.");
  else if (has("gate") && has("group")) refuse("Write `gate` and `group` in two expectations.", "group");
  else if (stray) refuse(`This does not go with \`${subject ?? "protocols"}\`.`, stray);
  else if (subject && !allowed.some(has)) refuse(`This expects nothing. Add ${spelled(allowed, "or")}.`);
}

export const expect = defineStep(keys.superRefine(checkKeys), async (expected, scene) => {
  if (expected.pr !== undefined) expectOfPull(expected, scene);
  if (expected.overlaps) await expectOverlaps(expected, scene);
  const followUps = expected.issue === undefined ? undefined : scene.names.followUps(expected.issue);
  if (followUps) expectOfFollowUp(followUps, expected, scene);
  else if (expected.issue !== undefined) expectOfIssue(expected, scene);
  if (expected.claimed !== undefined) await expectOfClaim(expected, scene);
  if (expected.deployment !== undefined) expectOfDeployment(expected.deployment, expected, scene);
  if (expected.protocols) {
    const inForce = (await scene.stage.relic.protocolsInForce(ORGANIZATION)).filter((id) => id !== "charter");
    failOn(differs("protocols", list(expected.protocols), list(inForce)));
  }
});

function expectOfPull(expected: Expectation, { github, names }: StepContext): void {
  const { pr, gate, group, queue, unmet, advised, annotated, says = [], requested, replies } = expected;
  const { ref } = names.subject({ pr });
  const found = readGate(github, ref, group && groupOf(github, ref));
  const standing = github.queueStatus(ref).queued ? "queued" : github.pull(ref).merged ? "merged" : "out";
  const failed = found.runs.some(({ conclusion }) => conclusion !== null && conclusion !== "success");
  const unsaid = says.filter((words) => !hasWords(found.shown, words));
  const places = found.runs.flatMap((run) => run.annotations.map((each) => `${each.path}:${each.start_line}`));
  const titles = found.runs.map((run) => `The check "${run.name}" is ${run.conclusion ?? run.status}: ${run.title}`);
  failOn(
    [
      ...differs("gate", gate, found.gate),
      ...differs("group", group, found.gate !== "hold" ? found.gate : failed ? "fail" : "wait"),
      ...differs("queue", queue, standing),
      ...(unmet ? differs("unmet", list(unmet), list(unmetIn(found, "block"))) : []),
      ...(advised ? differs("advised", list(advised), list(unmetIn(found, "advise"))) : []),
      ...(annotated ? differs("annotated", list(annotated), list(places)) : []),
      ...(requested ? differs("requested", list(requested), list(github.pull(ref).requested)) : []),
      ...(replies ? unlikeReplies(replies, readReplies(github, ref)) : []),
      ...unsaid.map((words) => `Expected the check to say "${words}".`),
    ],
    titles.length === 0 ? ["The app has no check for this base on the head."] : titles,
    unsaid.length > 0 ? quote(found.shown) : [],
  );
}

async function expectOverlaps({ pr, overlaps = [] }: Expectation, { stage, names }: StepContext): Promise<void> {
  const named = new Map(overlaps.map((each) => [names.subject({ pr: each }).ref.number, each]));
  const { repoName, ref } = names.subject({ pr });
  const found = await stage.relic.overlapsOf(ORGANIZATION, repoName, ref.number);
  failOn(differs("overlaps", list(overlaps), list(found.map((each) => named.get(each) ?? `#${each}`))));
}

function expectOfFollowUp(followUps: Subject[], expected: Expectation, { github }: StepContext): void {
  const { tracked, state, score, says = [], replies } = expected;
  if (followUps.length > 1) throw new StepFailure("The pull request has several follow-up issues.");
  const ref = followUps[0]?.ref;
  const found = ref && github.issue(ref);
  const shown = found ? `${found.title}\n${rendered(found.body)}` : "";
  const proposal = ref && readProposal(github, ref);
  failOn(
    [
      ...differs("tracked", tracked, found?.state ?? "none"),
      ...differs("state", state, proposal?.state ?? "none"),
      ...differs("score", score?.toFixed(2), proposal?.score ?? "none"),
      ...(replies ? unlikeReplies(replies, ref ? readReplies(github, ref) : []) : []),
      ...says.filter((each) => !hasText(shown, each)).map((each) => `Expected the issue to say "${each}".`),
    ],
    quote(shown),
  );
}

function expectOfIssue(expected: Expectation, { github, names }: StepContext): void {
  const { issue, state, score, says = [], replies, tracked } = expected;
  const { ref } = names.subject({ issue });
  const found = readProposal(github, ref);
  if (replies) failOn(unlikeReplies(replies, readReplies(github, ref)));
  failOn(
    [
      ...differs("tracked", tracked, github.issue(ref).state),
      ...differs("state", state, found.state),
      ...differs("score", score?.toFixed(2), found.score ?? "none"),
      ...says
        .filter((each) => !hasText(found.shown ?? "", each))
        .map((each) => `Expected the status to say "${each}".`),
    ],
    found.shown === undefined ? ["The issue has no status comment."] : ["The status comment:", ...quote(found.shown)],
  );
}

async function expectOfClaim({ issue, claimed }: Expectation, { github, names, stage }: StepContext): Promise<void> {
  const { ref, repoName } = names.subject({ issue });
  const holder = await stage.relic.holderOf(ORGANIZATION, repoName, ref.number);
  const labelled = github.issue(ref).labels.includes(CLAIMED_LABEL);
  const label = `The issue ${labelled ? "has" : "lacks"} the label ${CLAIMED_LABEL}.`;
  failOn(differs("claimed", claimed?.toLowerCase(), holder?.toLowerCase() ?? "nobody"), [label]);
  if (labelled !== (holder !== undefined)) failOn([label]);
}

function expectOfDeployment(
  deployment: string,
  { decision, tracked, says = [], replies }: Expectation,
  scene: StepContext,
): void {
  const found = readDeployment(scene, deployment);
  failOn(
    [
      ...differs("decision", decision, found.decision),
      ...differs("tracked", tracked, found.tracked),
      ...(replies ? unlikeReplies(replies, found.replies) : []),
      ...says.filter((each) => !hasText(found.shown, each)).map((each) => `Expected the app to say "${each}".`),
    ],
    quote(found.shown),
  );
}

function unlikeReplies(expected: string[], found: string[]): string[] {
  if (found.length === expected.length && expected.every((each, index) => hasText(found[index] ?? "", each))) return [];
  return [`Expected replies that say ${JSON.stringify(expected)}, but found ${JSON.stringify(found)}.`];
}

function differs(key: string, expected: string | undefined, found: string): string[] {
  return expected === undefined || expected === found ? [] : [`Expected ${key}: ${expected}, but found ${found}.`];
}

function failOn(mismatches: string[], ...context: string[][]): void {
  if (mismatches.length > 0) throw new StepFailure([...mismatches, ...context.flat()].join("\n"));
}

const list = (items: string[] | undefined) =>
  items ? `[${[...new Set(items)].sort().join(", ")}]` : "no verdict for this pull request in the check's text";

const quote = (shown: string) =>
  shown
    .split("\n")
    .filter((line) => line.trim())
    .slice(0, 40)
    .map((line) => `| ${line}`);
