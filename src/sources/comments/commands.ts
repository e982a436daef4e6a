import { z } from "zod";
import { leavesOf } from "../../core/gate/evidence/evidence.js";
import { protocolsFor } from "../../core/gate/rulebook.js";
import { type Actor, GATE_VERBS, gateCommandSchema } from "../../core/gate/snapshot.js";
import { apparentVerbs, commandLinesToAnswer, isRecheck } from "../../core/governance/commands.js";
import { DAY } from "../../core/protocol/duration.js";
import { truncate } from "../../core/protocol/markdown.js";
import type { Account, Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import type { NewFact } from "../../platform/store/facts.js";
import { aboutPull, defineFact, type Facts, storeFacts } from "../facts.js";
import { findMembers, isInsider } from "../outsiders/membership.js";

// The commands on a pull request, or on an issue that Relic opened. Each comment is parsed once, and stored.

export type PostedCommand = z.infer<typeof gateCommandSchema>;

interface Comment {
  id: number;
  by: Actor;
  at: number;
  body: string;
}

/** A comment as a read shows it. `own` is for Relic's. */
type ListedComment = Comment & { edited: boolean; own: boolean };

/** A pull request or a deployment's issue, with the comments that were read. */
export interface Conversation {
  number: number;
  openerId?: number;
  comments: readonly ListedComment[];
  facts: Facts;
}

export const commandsFact = defineFact("commands", z.array(gateCommandSchema));
export const recheckFact = defineFact("recheck", z.number(), DAY);
/** A comment's commands have been judged, and replied to if they did not count. */
export const answeredFact = defineFact("answered", z.number());

/** How many comments one job parses of an outsider who may attest as the author. The newest go first. */
export const MAX_AUTHOR_COMMENTS = 5;

/** The words that each verb takes before its note. */
const OPERANDS = { attest: ["name", "sha"], waive: ["name", "sha"], emergency: ["sha"], reviewed: [] } as const;

const plainWord = (word = "") => word.toLowerCase().replace(/^[`"']+|[`"'.,:;]+$/g, "");

export function parseComment({ body, ...comment }: Comment): { commands: PostedCommand[]; recheck: boolean } {
  const lines = commandLinesToAnswer(body);
  const commands = lines.flatMap(({ rest: line, place }): PostedCommand[] => {
    const [first, ...words] = truncate(line, 600).split(/\s+/);
    const verb = GATE_VERBS.find((each) => each === plainWord(first));
    if (!verb) return [];
    const operands = { name: "", sha: "" };
    for (const operand of OPERANDS[verb]) operands[operand] = plainWord(words.shift());
    return [{ ...comment, verb, ...operands, note: words.join(" "), ...(place !== "plain" && { place }) }];
  });
  return { commands, recheck: lines.some(isRecheck) };
}

/** A comment with no command is stored too, so that it is not parsed again. */
export function commentFacts(number: number, comment: Comment, parsed = parseComment(comment)): NewFact[] {
  const [about, { id }] = [aboutPull(number), comment];
  return [
    commandsFact.about(about, parsed.commands, id),
    ...(parsed.recheck ? [recheckFact.about(about, id, id)] : []),
  ];
}

/** Whether a protocol here accepts an attestation from the author, which is the only command open to an outsider. */
export function takesAuthorsAttestation({ rulebook }: Account, repository: Repo): boolean {
  return protocolsFor(rulebook, repository).some(({ evidence }) =>
    leavesOf(evidence).some(({ demand }) => demand?.role === "author"),
  );
}

/**
 * The stored commands, and those in comments whose webhook was missed. These are stored too, so that a later edit or
 * deletion changes nothing. Writers can edit other people's comments, so one that is first seen edited is ignored.
 */
export async function commandsOn(scope: Scope, repository: Repo, conversation: Conversation): Promise<PostedCommand[]> {
  const { number, openerId, comments, facts } = conversation;
  const parsed = new Set(factsOn(number, facts).map(({ key }) => key));
  const missed = comments
    .filter(({ id, edited, own }) => !edited && !own && !parsed.has(`commands:${id}`))
    .filter(({ body }) => apparentVerbs(body, GATE_VERBS).length > 0);
  const byInsider = ({ by }: Comment) => isInsider(repository, by);
  const unknown = missed.filter((comment) => !byInsider(comment)).map(({ by }) => by);
  if (unknown.length > 0) await findMembers(scope, repository, unknown);
  const authors = takesAuthorsAttestation(scope.account, repository)
    ? missed.filter((comment) => !byInsider(comment) && comment.by.id === openerId)
    : [];
  const found = [...missed.filter(byInsider), ...authors.slice(-MAX_AUTHOR_COMMENTS)].map(({ id, by, at, body }) => ({
    id,
    commands: parseComment({ id, by, at, body }).commands,
  }));
  const about = aboutPull(number);
  const learned = found.map(({ id, commands }) => commandsFact.about(about, commands, id));
  await storeFacts(scope, repository, learned);
  return [...commandsFact.in(facts, about), ...found.map(({ commands }) => commands)]
    .flat()
    .sort((a, b) => a.id - b.id);
}

export const factsOn = (number: number, facts: Facts) => facts.filter(({ subject }) => subject === aboutPull(number));
