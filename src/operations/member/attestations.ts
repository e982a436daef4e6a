import { commandFault } from "../../core/gate/commands.js";
import { protocolsWithFreeze } from "../../core/gate/freeze.js";
import { pullSubjectOf } from "../../core/gate/judge.js";
import { distinctActors, type GateCommand } from "../../core/gate/snapshot.js";
import { SECOND } from "../../core/protocol/duration.js";
import { code } from "../../core/protocol/markdown.js";
import { shortSha } from "../../core/protocol/words.js";
import type { Repo } from "../../platform/accounts.js";
import { readRoster } from "../../platform/github/roster.js";
import { knownPull } from "../../sources/stored.js";
import { evaluatePull } from "../../subjects/pull-request/evaluate.js";
import { type Input, OPERATIONS, type Output } from "../api/operations.js";
import { notCounted, oneAtATime, readGitHubFor, sendOrFind } from "./posting.js";
import { judgedPull } from "./pulls.js";
import { repositoryNamed, type Viewer } from "./viewer.js";

type CommandInput = Pick<GateCommand, "verb" | "name" | "sha" | "note"> & { number: number };

/** The pull request as the gate would read it now, with the viewer's roles, and the protocols that apply to it. */
async function readPull(viewer: Viewer, repository: Repo, { number, sha }: CommandInput) {
  const { scope, actor } = viewer;
  const { rulebook } = scope.account;
  const known = knownPull(await judgedPull(viewer, repository, number));
  const { head, state } = known;
  if (state !== "open") throw notCounted(`#${number} is ${state}`);
  if (!head.startsWith(sha))
    throw notCounted(`the head of #${number} is ${head}, not ${sha}. Try that commit, and name it`);
  return readGitHubFor(viewer, async () => {
    const { evaluation: found } = await evaluatePull(scope, repository, known);
    if (!found) throw notCounted(`#${number} has just been pushed to or closed. Look at it again`);
    const { stored, people, verdict } = found;
    const wanted = { teams: stored.teams.map(([team]) => team), people: distinctActors([...people, actor]) };
    return {
      subject: pullSubjectOf(rulebook, repository, stored.snapshot, await readRoster(scope.github, repository, wanted)),
      applying: protocolsWithFreeze(rulebook, repository).filter(({ id }) =>
        verdict.protocols.some((each) => each.id === id),
      ),
    };
  });
}

async function post(viewer: Viewer, repository: Repo, input: CommandInput): Promise<Output<"attest">> {
  const { scope, actor, caller } = viewer;
  const { number, verb, name, note } = input;
  const urlOfEarlier = ({ subject, applying }: Awaited<ReturnType<typeof readPull>>) => {
    const earlier = subject.pull.commands.items.find(
      (each) =>
        each.by.id === actor.id && each.verb === verb && each.name === name && !commandFault(subject, applying, each),
    );
    return (
      earlier && `${scope.webUrl}/${repository.owner}/${repository.name}/pull/${number}#issuecomment-${earlier.id}`
    );
  };

  const read = await readPull(viewer, repository, input);
  const { head } = read.subject.pull;
  const says = `Your ${verb === "attest" ? "attestation" : "waiver of"} ${code(name)} counts for ${shortSha(head)}.`;
  const earlier = urlOfEarlier(read);
  if (earlier) return { url: earlier, says, repeated: true };

  const now = scope.clock.now();
  const command = { id: 0, by: actor, at: now - (now % SECOND), verb, name, sha: head, commit: head, note };
  const fault = commandFault(read.subject, read.applying, command);
  if (fault) throw notCounted(fault);
  const url = await sendOrFind(
    async () => (await caller.comment(repository, number, `/relic ${verb} ${name} ${head} ${note}`.trim())).html_url,
    async () => urlOfEarlier(await readPull(viewer, repository, input)),
  );
  return { url, says, repeated: false };
}

/** Posts a command only if it will count and the viewer has not already posted one that does. */
function postCommand(viewer: Viewer, repo: string, input: CommandInput): Promise<Output<"attest">> {
  const repository = repositoryNamed(viewer, repo);
  const act = { request: input, schema: OPERATIONS.attest.output };
  return oneAtATime(viewer, repository, act, () => post(viewer, repository, input));
}

export const attest = (viewer: Viewer, { repo, number, name, sha, note = "" }: Input<"attest">) =>
  postCommand(viewer, repo, { verb: "attest", number, name: name.toLowerCase(), sha, note: note.trim() });

export const waive = (viewer: Viewer, { repo, number, protocol, sha, reason }: Input<"waive">) =>
  postCommand(viewer, repo, { verb: "waive", number, name: protocol.toLowerCase(), sha, note: reason.trim() });
