import { z } from "zod";
import { editsSchema } from "../../core/overlaps/edits.js";
import { firstLines } from "../../core/protocol/first-lines.js";
import * as shape from "./shapes.js";

export const API_ROOT = "/api/v1";
export const MAX_BODY_BYTES = 512 * 1024;

/** One thing that a member can do, the same through HTTP, the command line and MCP. */
export interface Operation {
  method: "GET" | "POST" | "DELETE";
  /** Below `API_ROOT`. What the path does not take goes in the query or, for POST, in a JSON body. */
  path: string;
  summary: string;
  /** It changes something, here or on GitHub. */
  writes: boolean;
  input: z.ZodObject;
  output: z.ZodObject;
}

function operation<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  route: `${Operation["method"]} /${string}`,
  summary: string,
  input: Input,
  output: Output,
  { writes = !route.startsWith("GET") } = {},
) {
  const [method, path = ""] = route.split(" ") as [Operation["method"], string];
  return { method, path, summary, writes, input: z.strictObject({ account, ...input }), output: z.object(output) };
}

const name = z.string().regex(/^(?!\.\.?$)[\w.-]{1,100}$/, "Write its name as GitHub spells it.");
const account = name.describe("The organization or user");
const repo = name.describe("The repository, without its owner");
const number = z
  .int()
  .min(1)
  .max(2 ** 31 - 1)
  .describe("Its number");
const word = z
  .string()
  .regex(/^\w[\w.-]{0,63}$/, "Write up to 64 letters, digits and hyphens.")
  .describe("Its id or name");
const remark = z
  .string()
  .max(300, "Write up to 300 characters.")
  .regex(/^[^\p{Cc}\p{Zl}\p{Zp}]*$/u, "Write it on one line.")
  .describe("One line of text");
const yaml = z.string().describe("A protocol or a proposal, as YAML or as an issue's body");
const fivePerPage = shape.paging.per_page.unwrap().default(5).describe("Items on a page");
const narrowing = { repo: repo.optional().describe("Only this repository") };
const commit = z.string().regex(/^[0-9a-f]{7,64}$/, "Write at least 7 characters of its SHA, in lower case.");
/** What would not count is refused with 422 and the reason, and is not posted. */
const posted = {
  url: z.string(),
  says: z.string().describe("What came of it"),
  repeated: z.boolean().describe("You had done this already, so nothing more was posted"),
};

export const OPERATIONS = {
  brief: operation(
    "GET /accounts/{account}/brief",
    "Your roles, the protocols that bind you, and what waits on you",
    narrowing,
    {
      ...{ login: z.string(), account: z.string(), mode: z.enum(["enforce", "observe"]) },
      roles: z.array(z.string()),
      protocols: z.array(
        shape.rule.extend({ yours: z.array(z.string()).describe("The roles of yours that it calls on") }),
      ),
      freezes: z.array(shape.freeze).describe("Nothing merges where one is on"),
      reflections: z.int(),
      claims: z.array(shape.claim).describe("The open issues that you hold"),
      waiting: z.array(shape.task).describe("The first few of `next`"),
      waiting_total: z.int(),
    },
  ),
  next: operation(
    "GET /accounts/{account}/next",
    "What you could do now, best first, with the command and the call for each",
    {
      ...narrowing,
      detail: z
        .enum(["short", "full"])
        .default("short")
        .describe("`full` adds each feature's contribution, and pages through all that is forbidden"),
      ...shape.paging,
      per_page: fivePerPage,
    },
    { ...shape.paged, actions: z.array(shape.action), forbidden: z.array(shape.forbidden), forbidden_total: z.int() },
  ),
  status: operation(
    "GET /repos/{account}/{repo}/pulls/{number}",
    "Why a pull request is held, and who can supply what",
    { repo, number },
    {
      ...shape.pull.shape,
      protocols: z.array(shape.verdict),
      ...shape.overlapping.shape,
    },
  ),
  overlaps: operation(
    "GET /repos/{account}/{repo}/overlaps",
    "Which open pull requests overlap",
    { repo, number: number.optional().describe("Only this one's"), ...shape.paging },
    { ...shape.paged, pulls: z.array(z.object({ number: z.int(), ...shape.overlapping.shape })) },
  ),
  compare: operation(
    "POST /repos/{account}/{repo}/overlaps",
    "The open pull requests that unpushed work overlaps, for a local check",
    {
      ...{ repo, base: remark.describe("The branch that it will go into") },
      branch: remark.describe("Its own branch, whose pull request is left out"),
      head: commit.optional().describe("The commit under it. A pull request at this commit is left out too"),
      edits: editsSchema.describe("Its paths and ranges, as `relic check` sends them"),
    },
    shape.overlapping.shape,
    { writes: false },
  ),
  pulls: operation(
    "GET /repos/{account}/{repo}/pulls",
    "The open pull requests that Relic judges",
    { repo, branch: remark.optional().describe("Only those from this branch"), ...shape.paging },
    { ...shape.paged, pulls: z.array(shape.pull) },
  ),
  rules: operation(
    "GET /repos/{account}/{repo}/rules",
    "A repository's protocols as written, for a local check",
    { repo },
    {
      ...{ login: z.string(), default_branch: z.string(), mode: z.enum(["enforce", "observe"]) },
      roles: z.array(z.string()).describe("The caller's, built-in ones included"),
      protocols: z.array(z.unknown()),
      freeze: z.string().optional().describe("The role that can freeze it"),
      charter: z
        .object({ text: z.string(), packs: z.record(z.string(), z.string()) })
        .nullable()
        .describe("The one in force, where this repository's pull requests can change it"),
    },
  ),
  protocols: operation(
    "GET /accounts/{account}/protocols",
    "The protocols in force, with their health",
    { ...narrowing, ...shape.paging },
    {
      ...shape.paged,
      protocols: z.array(shape.protocol),
    },
  ),
  protocol: operation(
    "GET /accounts/{account}/protocols/{id}",
    "One protocol, with its history and health",
    { id: word },
    {
      id: z.string(),
      in_force: shape.protocol.nullable().describe("Null once it is retired"),
      friction: shape.effect.nullable().describe("Before and after its adoption. This proves no cause"),
      history: z.array(shape.act),
    },
  ),
  proposals: operation(
    "GET /accounts/{account}/proposals",
    "Proposals, with their votes and what each still needs",
    { ...narrowing, state: z.enum(["open", "all"]).default("open").describe("`all` adds ended ones"), ...shape.paging },
    { ...shape.paged, proposals: z.array(shape.proposal) },
  ),
  friction: operation(
    "GET /accounts/{account}/friction",
    "Where friction gathers, with a draft protocol for each pattern",
    { ...narrowing, ...shape.paging, per_page: fivePerPage },
    { ...shape.paged, patterns: z.array(shape.pattern) },
  ),
  episodes: operation(
    "GET /accounts/{account}/episodes",
    "What went wrong, newest first, with the raw facts",
    { ...narrowing, ...shape.paging },
    {
      ...shape.paged,
      episodes: z.array(shape.episode),
    },
  ),
  validate: operation(
    "POST /accounts/{account}/validate",
    "Put a proposal to the tests that its issue would get, or check a protocol against the charter",
    { text: yaml, repo: repo.optional().describe("Where it would be proposed") },
    {
      ...{ valid: z.boolean(), problems: z.array(shape.problem), words: z.array(z.string()) },
      unchecked: z.string().nullable().describe("What was not tested, and how to have it tested"),
    },
    { writes: false },
  ),
  backtest: operation(
    "POST /accounts/{account}/backtest",
    "Replay a protocol over merged pull requests",
    { text: yaml, ...narrowing, ...shape.paging },
    {
      counts: shape.counts,
      caused_friction: z.int().describe("Of those held"),
      ...shape.paged,
      pulls: z.array(shape.replayed),
    },
    { writes: false },
  ),
  propose: operation(
    "POST /repos/{account}/{repo}/proposals",
    "Open a proposal as yourself, from a text or from one of the repository's drafts",
    { repo, text: yaml.optional(), draft: word.optional().describe("A draft's id"), title: remark.max(256).optional() },
    { repo: z.string(), number: z.int(), ...posted },
  ),
  vote: operation(
    "POST /repos/{account}/{repo}/proposals/{number}/votes",
    "Vote on a proposal as yourself",
    {
      ...{
        repo,
        number,
        vote: z.enum(["support", "oppose", "approve", "request-changes", "reject", "withdraw"]).describe("Your vote"),
      },
      reason: remark.optional(),
      revision: z
        .string()
        .regex(/^[0-9a-f]{7,64}$/)
        .optional()
        .describe("The revision that you read. By default, the one that stands"),
    },
    posted,
  ),
  attest: operation(
    "POST /repos/{account}/{repo}/pulls/{number}/attestations",
    "Attest, as yourself, that you did something for one commit",
    {
      repo,
      number,
      name: word,
      sha: commit.describe("The commit that you tried"),
      note: remark.optional(),
    },
    posted,
  ),
  waive: operation(
    "POST /repos/{account}/{repo}/pulls/{number}/waivers",
    "Waive a protocol, as yourself, for one commit",
    {
      repo,
      number,
      protocol: word.describe("Its id"),
      sha: commit.describe("The commit that you read"),
      reason: remark,
    },
    posted,
  ),
  claim: operation(
    "POST /repos/{account}/{repo}/claims",
    "Claim an issue before you work on it, or renew or release the claim",
    {
      repo,
      number: number.optional().describe("By default, the best free issue"),
      as: word.optional().describe("Your name among workers on one login"),
      release: z.boolean().optional().describe("Give it up"),
    },
    {
      done: z.boolean().describe("Confirmed. If false, the issue is not yours"),
      ...{ number: z.int().nullable(), title: z.string().nullable(), url: z.string().nullable(), says: z.string() },
    },
  ),
  reflect: operation(
    "POST /accounts/{account}/reflections",
    "Keep a note that only you can read",
    {
      text: z.string().trim().min(1).max(10_000).describe("The note"),
      repo: repo.optional(),
      pulls: z.array(number).max(20).default([]).describe("Pull requests that it is about"),
      paths: z.array(z.string().min(1).max(500)).max(20).default([]).describe("Files that it is about"),
    },
    { ...shape.reflection.shape, repeated: z.boolean().describe("You had this note already, so none was added") },
  ),
  recall: operation(
    "GET /accounts/{account}/reflections",
    "Read your own notes, newest first",
    { search: remark.optional().describe("Words that each must contain"), ...narrowing, ...shape.paging },
    { ...shape.paged, reflections: z.array(shape.reflection) },
  ),
  share: operation(
    "POST /accounts/{account}/reflections/{id}/share",
    "Show one of your notes to a repository's members, as an episode of friction. This cannot be undone",
    { id: number, repo: repo.optional().describe("For a note that names none") },
    shape.reflection.shape,
  ),
  forget: operation(
    "DELETE /accounts/{account}/reflections/{id}",
    "Delete one of your notes",
    { id: number },
    { id: z.int(), shared_as: z.string().nullable().describe("The episode that it was shared as, which stays") },
  ),
} satisfies Record<string, Operation>;

export type OperationName = keyof typeof OPERATIONS;
export type CallInput<Name extends OperationName> = z.input<(typeof OPERATIONS)[Name]["input"]>;
export type Input<Name extends OperationName> = z.output<(typeof OPERATIONS)[Name]["input"]>;
export type Output<Name extends OperationName> = z.output<(typeof OPERATIONS)[Name]["output"]>;

export const NAMES = Object.keys(OPERATIONS) as OperationName[];

export const pathKeysOf = ({ path }: Operation) => [...path.matchAll(/\{(\w+)\}/g)].map(([, key = ""]) => key);

/** An operation that was not carried out, with the HTTP status that says why. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly status: number,
    message: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

export function parseInput<Name extends OperationName>(name: Name, given: unknown): Input<Name> {
  const parsed = OPERATIONS[name].input.safeParse(given);
  if (parsed.success) return parsed.data as Input<Name>;
  const faults = parsed.error.issues.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
  throw new Refusal(400, firstLines(faults, 5, "problem").join("\n"));
}
