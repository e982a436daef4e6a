import type { OpenPull } from "./state.js";
import type { View } from "./view.js";

/** The fields that the member must fill in, each with its allowed values. An empty list means free text. */
type Blanks = Record<string, string[]>;

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

type Call =
  | { via: "github"; method: Method; path: string; body?: Fields; blanks?: Blanks }
  | { via: "relic"; operation: string; input: Fields; blanks?: Blanks };

type Fields = Record<string, string | number | string[]>;

/** How to do an action: as a shell command and as an API call. If it needs an edit, both give the first step. */
export interface Invocation {
  command: string;
  call: Call;
}

const PLAIN = /^\w[\w./=:@%-]*$/;
/** Text that is safe between single quotes in a shell, and has no invisible characters. */
const QUOTABLE = /^[^'`$\\\p{C}\p{Zl}\p{Zp}]+$/u;

/** A shell variable that stops the command with a hint until the member has set it. */
const shellVariable = (name: string, hint: string) => `"\${${name}:?${hint}}"`;

/** Ids, names and SHAs need no quoting. Any other value is replaced by a variable for the member to set. */
const shellArgument = (value: string | number, name: string) =>
  PLAIN.test(String(value)) ? value : shellVariable(name, "see the call");

const choice = (name: string, values: readonly string[]) => shellVariable(name, values.join(" or "));

const fullName = ({ rulebook, repoState }: View) => `${rulebook.account}/${repoState.repository.name}`;
const repo = (view: View) => `--repo ${shellArgument(fullName(view), "REPO")}`;
const pathIn = (view: View, rest: string) => `/repos/${fullName(view)}/${rest}`;
const isEnterprise = ({ github }: View) => github.webUrl !== "https://github.com";
const ghRepo = (view: View) =>
  isEnterprise(view)
    ? `--repo ${shellArgument(`${new URL(view.github.webUrl).host}/${fullName(view)}`, "REPO")}`
    : repo(view);
/** For GitHub Enterprise it gives the whole URL, because `gh api --hostname` refuses a port. */
const api = (view: View, method: string, path: string) =>
  `gh api -X ${method} ${shellArgument(isEnterprise(view) ? view.github.apiUrl + path : path.slice(1), "API_PATH")}`;
const pullOf = (view: View, { number }: OpenPull, verb: string) => `gh pr ${verb} ${number} ${ghRepo(view)}`;
const headOf = ({ snapshot }: OpenPull) => shellArgument(snapshot.head, "SHA");

function viaGitHub(command: string, method: Method, path: string, more?: { body?: Fields; blanks?: Blanks }) {
  return { command, call: { via: "github", method, path, ...more } } satisfies Invocation;
}

/** `words` are what follows `relic NAME` in the command. */
function viaRelic(view: View, name: string, words: string, input: Fields, blanks?: Blanks): Invocation {
  const place = { account: view.rulebook.account, repo: view.repoState.repository.name };
  const call = { via: "relic", operation: name, input: { ...place, ...input }, ...(blanks && { blanks }) } as const;
  return { command: `relic ${name} ${words} ${repo(view)}`, call };
}

export function merge(view: View, pull: OpenPull): Invocation {
  const { mergeMethod } = view.repoState;
  const sha = pull.snapshot.head;
  const path = pathIn(view, `pulls/${pull.number}/${pull.mergesLater ? "merge-async" : "merge"}`);
  if (pull.mergesLater)
    return viaGitHub(`${api(view, "PUT", path)} -f sha=${headOf(pull)}`, "PUT", path, { body: { sha } });
  const command = `${pullOf(view, pull, "merge")} --${mergeMethod} --match-head-commit ${headOf(pull)}`;
  return viaGitHub(command, "PUT", path, { body: { sha, merge_method: mergeMethod } });
}

/** Uses `gh api`, because `gh pr review` cannot name the commit that was reviewed. */
export function review(view: View, pull: OpenPull, events = ["APPROVE", "REQUEST_CHANGES"]): Invocation {
  const path = pathIn(view, `pulls/${pull.number}/reviews`);
  const blanks = { event: events, body: [] };
  const fields = `-f event=${choice("EVENT", blanks.event)} -f body=${shellVariable("BODY", "what you found")}`;
  const command = `${api(view, "POST", path)} -f commit_id=${headOf(pull)} ${fields}`;
  return viaGitHub(command, "POST", path, { body: { commit_id: pull.snapshot.head }, blanks });
}

export function attest(view: View, pull: OpenPull, name: string): Invocation {
  const words = `${pull.number} ${shellArgument(name, "NAME")} --sha ${headOf(pull)}`;
  return viaRelic(view, "attest", words, { number: pull.number, name, sha: pull.snapshot.head });
}

/** `gh pr edit` refuses a label that the repository lacks, and splits a name at its commas. The REST API creates it. */
export function addLabel(view: View, pull: OpenPull, name: string): Invocation {
  const path = pathIn(view, `issues/${pull.number}/labels`);
  const add = `${api(view, "POST", path)} -f 'labels[]=`;
  // GitHub would create a label with the `*` in its name, so the member has to choose one that matches.
  if (name.includes("*"))
    return viaGitHub(`${add}'${shellVariable("LABEL", "a label that matches")}`, "GET", pathIn(view, "labels"));
  const command = QUOTABLE.test(name) ? `${add}${name}'` : `${add}'${shellVariable("LABEL", "the name of the label")}`;
  return viaGitHub(command, "POST", path, { body: { labels: [name] } });
}

export function removeLabel(view: View, pull: OpenPull, name: string): Invocation {
  // `encodeURIComponent` leaves these characters, which are special to a shell.
  const encoded = encodeURIComponent(name).replace(/[!'()*~]/g, (each) => `%${each.charCodeAt(0).toString(16)}`);
  const path = pathIn(view, `issues/${pull.number}/labels/${encoded}`);
  return viaGitHub(api(view, "DELETE", path), "DELETE", path);
}

/** The command fetches the branch, and the call reads what is wrong with it. */
export const checkOut = (view: View, pull: OpenPull, reads: string): Invocation =>
  viaGitHub(pullOf(view, pull, "checkout"), "GET", pathIn(view, reads));

export function editDescription(view: View, pull: OpenPull): Invocation {
  const command = `${pullOf(view, pull, "edit")} --body-file ${shellVariable("FILE", "the new description")}`;
  return viaGitHub(command, "PATCH", pathIn(view, `pulls/${pull.number}`), { blanks: { body: [] } });
}

export const status = (view: View, { number }: OpenPull) => viaRelic(view, "status", String(number), { number });

/** A job of GitHub Actions has the id of its check run. */
export const rerun = (view: View, job: number): Invocation =>
  viaGitHub(`gh run rerun --job ${job} ${ghRepo(view)}`, "POST", pathIn(view, `actions/jobs/${job}/rerun`));

export function update(view: View, pull: OpenPull): Invocation {
  const path = pathIn(view, `pulls/${pull.number}/update-branch`);
  const command = `${api(view, "PUT", path)} -f expected_head_sha=${headOf(pull)}`;
  return viaGitHub(command, "PUT", path, { body: { expected_head_sha: pull.snapshot.head } });
}

export function take(view: View, number: number): Invocation {
  const command = `gh issue edit ${number} ${ghRepo(view)} --add-assignee @me`;
  const body = { assignees: [view.actor.login] };
  return viaGitHub(command, "POST", pathIn(view, `issues/${number}/assignees`), { body });
}

export function reviewEmergency(view: View, number: number): Invocation {
  const path = pathIn(view, `issues/${number}/comments`);
  const command = `${api(view, "POST", path)} -f 'body=/relic reviewed '${shellVariable("NOTE", "what you found")}`;
  return viaGitHub(command, "POST", path, { blanks: { body: [] } });
}

export const claim = (view: View, number: number) => viaRelic(view, "claim", String(number), { number });

export function vote(view: View, number: number, verbs: string[], revision: string): Invocation {
  const words = `${number} ${choice("VOTE", verbs)} --revision ${shellArgument(revision, "REVISION")}`;
  return viaRelic(view, "vote", words, { number, revision }, { vote: verbs });
}

export function revise(view: View, number: number): Invocation {
  const command = `gh issue edit ${number} ${ghRepo(view)} --body-file ${shellVariable("FILE", "the revised text")}`;
  return viaGitHub(command, "PATCH", pathIn(view, `issues/${number}`), { blanks: { body: [] } });
}

export const propose = (view: View, draft: string) =>
  viaRelic(view, "propose", `--draft ${shellArgument(draft, "DRAFT")}`, { draft });
