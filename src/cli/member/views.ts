import type { z } from "zod";
import { overlapLines } from "../../core/overlaps/report.js";
import { describeRoughDuration, describeTime } from "../../core/protocol/duration.js";
import { count, series, shortSha } from "../../core/protocol/words.js";
import { briefOnce, statusOnce } from "../../operations/api/once.js";
import type { Output } from "../../operations/api/operations.js";
import type * as shape from "../../operations/api/shapes.js";
import { plain, printable } from "../terminal.js";
import type { LocalStatus } from "./local-branch.js";

type Shape<Name extends keyof typeof shape> = z.infer<(typeof shape)[Name]>;

const indent = (lines: readonly string[]) => lines.map((line) => `  ${line}`);
const block = (text: string) => text.trimEnd().split(/\r?\n/).map(printable);
const separated = (blocks: string[][]) => blocks.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
const day = (at: string) => at.slice(0, 10);
const orElse = (lines: string[], nothing: string) => (lines.length > 0 ? lines : [nothing]);

/** One page of a list, with the way to the next page, or back from a page past the end. */
function paged({ total, next_page: next }: { total: number; next_page: number | null }, lines: string[], ifNone = "") {
  if (next) return [...lines, "", `The list has ${count(total, "item")}. See more with --page ${next}.`];
  if (lines.length > 0) return lines;
  if (total > 0) return [`That page is past the end. The list has ${count(total, "item")}, from --page 1.`];
  return ifNone ? [ifNone] : [];
}

const heading = ({ id, title, consequence }: Omit<Shape<"rule">, "words" | "version">) =>
  `${id}: ${printable(title)}${consequence === "block" ? "" : ` (${consequence})`}`;

const step = ({ action, repo, number, title }: Pick<Shape<"task">, "action" | "repo" | "number" | "title">) =>
  `${action} ${repo}${number === null ? "" : `#${number}`}: ${printable(title)}`;

const actionLines = ({ says, reasons, cautions, contributions = [], command, ...action }: Shape<"action">) => [
  `[${action.score.toFixed(2)}] ${step(action)}`,
  ...indent([
    plain(says),
    ...reasons.map((reason) => `+ ${plain(reason)}`),
    ...cautions.map((caution) => `- ${plain(caution)}`),
    ...contributions.map(({ feature, value, weight, points }) => `${feature}: ${value} × ${weight} = ${points}`),
    `$ ${command}`,
  ]),
];

const forbiddenLines = (each: Shape<"forbidden">) => [
  `[forbidden] ${step(each)}`,
  ...indent([each.why, each.allowed_by].map(plain)),
];

export function next(page: Output<"next">, explain = false): string[] {
  const { actions, forbidden, total, forbidden_total: forbiddenTotal } = page;
  const listed = [...actions.map(actionLines), ...forbidden.map(forbiddenLines)];
  // With --explain, the pages run through the forbidden actions too.
  const all = { ...page, total: total + (explain ? forbiddenTotal : 0) };
  const leftOut = explain ? 0 : forbiddenTotal - forbidden.length;
  const noun = forbidden.length > 0 ? "more forbidden action" : "forbidden action";
  return separated([
    total === 0 ? ["Nothing waits on you."] : [],
    paged(all, separated(listed)),
    actions.length > 0 && !explain
      ? ["The number is a score, which only orders the list. See its parts with --explain."]
      : [],
    leftOut > 0 ? [`Not shown: ${count(leftOut, noun)}. See them with --explain.`] : [],
  ]);
}

const claimLine = ({ repo, number, title, as, lapses_at: at }: Shape<"claim">) =>
  `${repo}#${number}${as ? ` as ${as}` : ""}, ${at ? `until ${describeTime(Date.parse(at))}` : "while your pull request is open"}: ${printable(title)}`;

/** Two actions of one kind on one pull request are told apart by what they say. */
function waitingLines(tasks: readonly Shape<"task">[]): string[] {
  const isAmbiguous = (task: Shape<"task">) => tasks.some((other) => other !== task && step(other) === step(task));
  return tasks.map((task) => (isAmbiguous(task) ? `${step(task)} (${plain(task.says)})` : step(task)));
}

/** With no server, only the rules are known. */
export type Brief = Pick<Output<"brief">, "mode" | "protocols"> & Partial<Output<"brief">>;

export const brief = ({ login, account, mode, roles, protocols, reflections = 0, waiting = [], ...rest }: Brief) => [
  ...(roles ? [`You are ${login} in ${account}, with the roles ${series(roles, "and", 50)}.`] : []),
  ...(mode === "observe" ? ["Relic is only observing here: it holds nothing."] : []),
  ...(rest.freezes ?? []).map(({ says }) => plain(says)),
  ...(mode === "enforce" && rest.freezes?.length
    ? ["No change can lift a freeze. Go on working, and merge after it."]
    : []),
  ...(mode === "enforce" && protocols.length > 0
    ? ["Each protocol holds the merge until it is met, unless it says otherwise."]
    : []),
  ...(reflections > 0 ? [`You have ${count(reflections, "reflection")}: see \`relic recall\`.`] : []),
  ...orElse(
    briefOnce({ protocols }).protocols.flatMap((each) => [
      "",
      heading(each),
      ...indent([
        ...each.words.map(plain),
        ...(each.yours.length > 0 ? [`It calls on you as ${series(each.yours)}.`] : []),
      ]),
    ]),
    "No protocol binds you.",
  ),
  ...(rest.claims?.length ? ["", "Your claims:", ...indent(rest.claims.map(claimLine))] : []),
  ...(waiting.length > 0
    ? [
        "",
        `What you could do next (${waiting.length} of ${rest.waiting_total}, see \`relic next\`):`,
        ...indent(waitingLines(waiting)),
      ]
    : []),
];

const item = ({ state, asks, says, discounted, evidence = [] }: Shape<"item">): string[] => [
  `[${state}] ${plain(asks)}`,
  ...indent([...(says ? [plain(says)] : []), ...discounted.map(plain), ...evidence.flatMap(item)]),
];

export const status = ({ repo, number, title, head, state, next, protocols, local, ...rest }: LocalStatus) => [
  `${repo}#${number} at ${shortSha(head)}${state === "open" ? "" : ` (${state})`}: ${printable(title)}`,
  printable(next),
  ...(state === "open" && rest.gate === "in_progress" && protocols.length === 0
    ? ["Ask again in a moment, or use `relic status --wait`."]
    : []),
  ...(local ? [local.says] : []),
  ...overlapLines(rest).map(plain),
  ...statusOnce({ protocols }).protocols.flatMap((each) => [
    "",
    `[${rest.emergency?.protocols.includes(each.id) ? "emergency" : each.state}] ${heading(each)}`,
    ...indent([...each.evidence.flatMap(item), ...each.notes.map(plain)]),
  ]),
];

export function overlaps({ pulls, ...page }: Output<"overlaps">): string[] {
  const listed = pulls.flatMap((pull) => {
    const lines = overlapLines(pull).map(plain);
    return lines.length > 0 ? [`#${pull.number}`, ...indent(lines)] : [];
  });
  const none = `No overlap was found for ${series(
    pulls.map(({ number }) => `#${number}`),
    "or",
    3,
  )}.`;
  return paged(page, pulls.length > 0 ? orElse(listed, none) : [], "No pull request is open.");
}

function health({ uses, holds, followed, waivers, bypasses, tax_seconds: tax }: z.infer<typeof shape.tally>): string {
  const figures = [
    count(uses, "use"),
    `${count(holds, "hold")} (${followed} followed by a commit)`,
    count(waivers, "waiver"),
  ];
  const cost =
    tax.total > 0
      ? `median tax ${describeRoughDuration(tax.median * 1000)}, ${describeRoughDuration(tax.total * 1000)} in all`
      : "no tax";
  return [...figures, count(bypasses, "bypass", "bypasses"), cost].join(", ");
}

const standings = (each: Shape<"protocol">) =>
  each.standings.map(({ standing, says }) => `${standing}: ${plain(says)}`);

export const protocols = (page: Output<"protocols">) =>
  paged(
    page,
    page.protocols.flatMap((each) => [heading(each), ...indent([health(each.health), ...standings(each)])]),
    "No protocol is in force.",
  );

export function protocol({ id, in_force: current, friction, history }: Output<"protocol">): string[] {
  const rate = ({ episodes, merges }: Shape<"effect">["before"]) => `${episodes} in ${count(merges, "merge")}`;
  return [
    ...(current
      ? [heading(current), ...indent([...current.words.map(plain), ...standings(current)])]
      : [
          `${id} ${history.at(-1)?.act === "retirement" ? "is retired" : "no longer covers a repository that you can see"}.`,
        ]),
    ...(friction?.kinds.length
      ? [
          "",
          `Friction (${friction.kinds.join(", ")}): ${rate(friction.before)} before, ${rate(friction.after)} after. That proves no cause.`,
        ]
      : []),
    ...history
      .toReversed()
      .flatMap((act) => [
        "",
        `Version ${act.version}, ${day(act.at)}: ${act.act} by ${act.by}${act.topped_up > 0 ? ", topped up" : ""}${act.url ? `, ${act.url}` : ""}`,
        ...indent(act.yaml ? [health(act.health), ...block(act.yaml)] : []),
      ]),
  ];
}

export const proposals = (page: Output<"proposals">) =>
  paged(
    page,
    page.proposals.flatMap(({ repo, number, state, title, needs, earliest, top_up: topUp }) => [
      `${repo}#${number} [${state}] ${printable(title)}`,
      ...indent([
        ...needs.map(plain),
        ...(earliest ? [`The earliest time of adoption is ${describeTime(Date.parse(earliest))}.`] : []),
        ...(topUp ? [plain(topUp.says)] : []),
      ]),
    ]),
    "There is no proposal to list.",
  );

const replays = ({ held, passed, exempt, unknown }: Shape<"counts">) =>
  `Of ${count(held + passed + exempt + unknown, "merge")}, it would have held ${held} and passed ${passed}. ` +
  `It does not apply to ${exempt}${unknown > 0 ? `, and history cannot tell for ${unknown}` : ""}.`;

export const friction = (page: Output<"friction">, account: string) =>
  paged(
    page,
    page.patterns.flatMap(({ repo, says, episodes, drafts, count: total, why_no_draft: why }, index) => [
      ...(index > 0 ? [""] : []),
      `${repo}: ${plain(says)} (${episodes.join(", ")}${total > episodes.length ? ` and ${total - episodes.length} more` : ""})`,
      ...indent(
        orElse(
          drafts.flatMap(({ id, yaml, backtest, says }) => [
            ...indent(block(yaml)),
            ...(says ? [plain(says)] : []),
            replays(backtest),
            `To propose it: relic propose --draft ${id} --repo ${account}/${repo}`,
          ]),
          `Relic has no draft protocol for it.${why ? ` ${plain(why)}` : ""}`,
        ),
      ),
    ]),
    "No two episodes make a pattern yet. See them all with --episodes.",
  );

export const episodes = (page: Output<"episodes">) =>
  paged(
    page,
    page.episodes.map(
      ({ id, at, repo, pulls, says }) => `${id} ${day(at)} ${repo}${pulls[0] ? `#${pulls[0]}` : ""}  ${plain(says)}`,
    ),
    "Relic has seen no friction.",
  );

export const backtest = (page: Output<"backtest">) => [
  replays(page.counts),
  ...(page.counts.held > 0
    ? [`Of those that it would have held, ${page.caused_friction} later caused friction.`, ""]
    : []),
  ...paged(
    page,
    page.pulls.map(
      ({ outcome, repo, number, title, friction }) =>
        `[${outcome}] ${repo}#${number} ${printable(title)}${friction.map(({ id, kind }) => ` (${id} ${kind})`).join("")}`,
    ),
  ),
];

export const recall = (page: Output<"recall">) =>
  paged(
    page,
    page.reflections.flatMap(({ id, at, repo, shared_as: episode, text }) => [
      `${id}  ${day(at)}${repo ? ` ${repo}` : ""}${episode ? ` (shared as ${episode})` : ""}`,
      ...indent(block(text)),
    ]),
    "You have no such reflection.",
  );
