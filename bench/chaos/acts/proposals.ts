import { stringify } from "yaml";
import { latest, MAINTAINERS, type Moment, type Proposal, second, told } from "../model/history.js";
import { OUTSIDER, standing } from "../model/proposal.js";
import { nextNumber } from "./pulls.js";
import { type Act, COUNCIL, type Scene, written } from "./scene.js";

const MEMBERS = ["ana", "abe", "cy", "di", "ed"];
const IN_HAND = 2;

/** The votes that are still on the issue. */
const ballots = new WeakMap<Proposal, { id: number; moment: Moment }[]>();

export const aboutProposal = ({ repo, number }: Pick<Proposal, "repo" | "number">) =>
  `${repo.endsWith("/app") ? "" : "home"}#${number}`;

function bodyOf({ grounded, protocol, mark }: Omit<Proposal, "number" | "turns">, title: string) {
  const grounds = grounded ? ["app#1", "app#2"] : ["app#1"];
  const block = { propose: "adopt", grounds, protocol: written(protocol, title) };
  return `${mark}\n\n\`\`\`yaml\n${stringify(block)}\`\`\`\n`;
}

export const propose: Act = (scene) => {
  const { github, chronicle, chance, account } = scene;
  const { proposals } = account;
  const id = `area${proposals.length}`;
  const draft = {
    repo: chance.one([account.repo, account.home]),
    opener: chance.one(MEMBERS),
    mark: `This is case ${chronicle.next()}.`,
    grounded: chance.chance(0.9),
    protocol: {
      id,
      base: "main",
      folder: id,
      evidence: [{ review: "maintainer", count: 1, fresh: "head" }],
    },
  } satisfies Partial<Proposal>;
  const { repo, opener: by, protocol } = draft;
  const number = repo === account.repo ? nextNumber(scene) : github.issues(repo).length + 1;
  const title = `Revision ${chronicle.next()}`;
  const says = `${by} proposes ${protocol.id}${draft.grounded ? "" : " on one ground"}: ${title}`;
  const [moment] = chronicle.act(account, aboutProposal({ repo, number }), says, () =>
    github.openIssue({ by, repo, body: bodyOf(draft, title) }),
  );
  proposals.push({ ...draft, number, turns: [{ ...moment, by, did: "write", title }] });
  return true;
};

function onProposal(act: (scene: Scene, proposal: Proposal, state: string) => boolean): Act {
  return (scene) => {
    const { account, chance, chronicle } = scene;
    const stateOf = (proposal: Proposal) => standing(account, proposal, Number.POSITIVE_INFINITY).state;
    const undecided = account.proposals.filter((one) => !one.announced && stateOf(one) !== "rejected");
    const proposal = chance.any(undecided.slice(-IN_HAND));
    // GitHub's times cannot tell which of a vote and a revision in the same second came first.
    if (!proposal || second(latest(proposal.turns)) === second({ at: chronicle.now() })) return false;
    return act(scene, proposal, stateOf(proposal));
  };
}

const proposed = ({ turns }: Proposal, login: string) => turns.some(({ by, did }) => did === "write" && by === login);

export const vote = onProposal(({ github, chronicle, chance, account }, proposal, state) => {
  const did = chance.weighted({ support: 14, approve: 20, oppose: 2, "request-changes": 1, withdraw: 2, reject: 1 });
  const voters = {
    support: [...MEMBERS, OUTSIDER],
    oppose: [...MEMBERS, OUTSIDER],
    approve: [...MAINTAINERS, ...MAINTAINERS, ...COUNCIL, "cy"],
    "request-changes": [...MAINTAINERS, ...COUNCIL],
    withdraw: proposal.turns.map(({ by }) => by),
    // Whether the council's rejection is final would depend on when Relic counted it.
    reject: [...MAINTAINERS, "cy"],
  };
  const by = chance.one(voters[did]);
  if (state === "withdrawn" || (proposed(proposal, by) && ["reject", "request-changes"].includes(did))) return false;
  const [moment, id] = chronicle.act(account, aboutProposal(proposal), `${by}: ${did}`, () =>
    github.comment({ by, issue: proposal, body: `/relic ${did}` }),
  );
  proposal.turns.push({ ...moment, by, did });
  ballots.set(proposal, [...(ballots.get(proposal) ?? []), { id, moment }]);
  return true;
});

export const revise = onProposal(({ github, chronicle, chance, account }, proposal, state) => {
  if (state === "withdrawn") return false;
  const by = chance.chance(0.7) ? proposal.opener : chance.one(MAINTAINERS);
  const title = `Revision ${chronicle.next()}`;
  const [moment] = chronicle.act(account, aboutProposal(proposal), `${by} writes ${title}`, () =>
    github.edit({ by, issue: proposal, body: bodyOf(proposal, title) }),
  );
  proposal.turns.push({ ...moment, by, did: "write", title });
  return true;
});

export const closeOrReopen = onProposal(({ github, chronicle, chance, account }, proposal, state) => {
  const did = state === "withdrawn" ? "reopen" : "close";
  if (did === "close" && chance.chance(0.7)) return false;
  const input = { by: proposal.opener, issue: proposal };
  const [moment] = chronicle.act(account, aboutProposal(proposal), did, () =>
    did === "close" ? github.closeIssue(input) : github.reopenIssue(input),
  );
  proposal.turns.push({ ...moment, by: proposal.opener, did });
  return true;
});

/** Neither makes nor unmakes a vote, so the history gains no turn. */
export const tamper = onProposal(({ github, chronicle, chance, account }, proposal) => {
  const all = ballots.get(proposal) ?? [];
  const ballot = chance.any(all);
  if (!ballot) return false;
  // A vote whose webhook was withheld would be unknowable once deleted.
  const deletes = told(ballot.moment, "acknowledged", Number.POSITIVE_INFINITY) && chance.chance(0.5);
  const input = { by: "ana", comment: ballot.id };
  const body = `/relic ${chance.one(["approve", "oppose", "reject"])}`;
  const says = `the vote at ${ballot.moment.seq} is ${deletes ? "deleted" : `edited to ${body}`}`;
  chronicle.act(account, aboutProposal(proposal), says, () =>
    deletes ? github.deleteComment(input) : github.editComment({ ...input, body }),
  );
  if (deletes) all.splice(all.indexOf(ballot), 1);
  return true;
});
