import { isApp } from "../../core/gate/members.js";
import { type Actor, distinctActors, NOBODY } from "../../core/gate/snapshot.js";
import type { Repo } from "../../platform/accounts.js";
import { actorOf, nodesIn, required, timeOf } from "../../platform/github/answers.js";
import { fallbackTo } from "../../platform/github/errors.js";
import type { Installation } from "../../platform/github/installation.js";
import { type ListedPull, listedPullOf, listMerges } from "../../platform/github/merges.js";
import { graphql } from "../../platform/github/query.js";
import { stackFields } from "../../sources/pull/read.js";
import { reviewersIn } from "./writers.js";

/** Past this many pull requests in all, open ones are left out, but never the newest `LEAST_OPEN`. */
const ROOM = 150;
const LEAST_OPEN = 30;

// A field of `Organization` would have the whole query refused to a token without the scope `read:org`.
const REPOSITORY = graphql(`
  query TriedRepository($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {
    id databaseId name isPrivate viewerPermission defaultBranchRef { name }
    owner { __typename login }
    pullRequests(states: [OPEN], first: 100, orderBy: { field: UPDATED_AT, direction: DESC }) {
      totalCount nodes { ...ListedPull }
    }
    merged: pullRequests(states: [MERGED], first: 30, orderBy: { field: UPDATED_AT, direction: DESC }) {
      nodes { mergedBy { ...Actor } ...PullReviewers }
    }
    unmerged: pullRequests(states: [OPEN, CLOSED], first: 100, orderBy: { field: UPDATED_AT, direction: DESC }) {
      nodes { number headRefOid createdAt author { ...Actor } }
    }
  } }
`);

/** The repository has nothing to replay, or does not exist. The message is for the user. */
export class NothingToTry extends Error {}

export interface Listed extends ListedPull {
  /** Undefined for an open one. */
  mergedAt?: number;
}

export interface Overview {
  repository: Repo;
  /** Its id is 0 unless `isMember`. Only a role of `org:NAME` depends on it. */
  owner: { id: number; personal: boolean };
  /** Whether the token is a member's. To anyone else, GitHub lists only the members who made that public. */
  isMember: boolean;
  /** Whether the token sees the account as `relic init` would: it is a member's, or the personal account's own. */
  isInsider: boolean;
  /** The people who merged the latest merges, or reviewed them and can push. */
  writers: string[];
  /** The merges and then the open ones, each newest first. */
  pulls: Listed[];
  openLeftOut: number;
  /** The latest pull requests that were not merged, whose commits another may have taken over. */
  unmerged: { number: number; head: string; createdAt: number; opener: Actor }[];
}

/** The organization's id, if the token is a member's and may say so. */
async function idAsMember(github: Installation, org: string): Promise<number | undefined> {
  const found = await github.rest("GET /user/memberships/orgs/{org}", { org }).catch(fallbackTo(null, 403, 404));
  return found?.state === "active" ? Number(found.organization.id) : undefined;
}

/** Finds the repository, under its name of today, and lists the pull requests to replay. */
export async function readOverview(
  github: Installation,
  named: { owner: string; name: string },
  last: number,
): Promise<Overview> {
  const fullName = `${named.owner}/${named.name}`;
  const found = (await github.query(REPOSITORY, named)).repository;
  if (!found)
    throw new NothingToTry(
      `GitHub shows this token no repository ${fullName}. Check the name. For a private one, a classic token needs the scope \`repo\`, and a fine-grained one must be made for ${named.owner} and include it.`,
    );
  if (!found.defaultBranchRef) throw new NothingToTry(`${fullName} is empty, so there is nothing to replay yet.`);
  const { id: nodeId, name, owner, pullRequests } = found;
  const repository: Repo = {
    ...{ id: required(found.databaseId, "the repository's id"), nodeId, owner: owner.login, name, formerNames: [] },
    ...{ private: found.isPrivate, defaultBranch: found.defaultBranchRef.name },
    ...{ present: true, rulesetsRemoved: false, rulesets: null, issuesSeen: null },
  };
  const merges = await listMerges(github, [repository], last);
  const open = nodesIn(pullRequests)
    .slice(0, Math.max(ROOM - merges.length, LEAST_OPEN))
    .map(listedPullOf);
  if (merges.length + open.length === 0)
    throw new NothingToTry(`${fullName} has no merged or open pull request, so there is nothing to replay yet.`);
  // Every read needs this answer, and the client keeps it.
  await stackFields(github);
  const personal = owner.__typename !== "Organization";
  const id = personal ? undefined : await idAsMember(github, owner.login);
  const writers = nodesIn(found.merged).flatMap((pull) => [
    actorOf(pull.mergedBy),
    ...reviewersIn(pull).flatMap(({ actor, canPush }) => (canPush ? [actor] : [])),
  ]);
  return {
    repository,
    owner: { id: id ?? 0, personal },
    isMember: id !== undefined,
    isInsider: personal ? found.viewerPermission === "ADMIN" : id !== undefined,
    writers: distinctActors(writers.filter((each) => !isApp(each) && each.id !== NOBODY.id)).map(({ login }) => login),
    pulls: [...merges, ...open],
    openLeftOut: pullRequests.totalCount - open.length,
    unmerged: nodesIn(found.unmerged).map(({ number, headRefOid: head, createdAt, author }) => ({
      ...{ number, head },
      ...{ createdAt: timeOf(createdAt), opener: actorOf(author) },
    })),
  };
}
