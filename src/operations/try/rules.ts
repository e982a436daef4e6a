import type { Charter } from "../../core/gate/formats.js";
import { type Pack, readCharter } from "../../core/gate/packs/read.js";
import { isGoverned, protocolsFor, type Rulebook } from "../../core/gate/rulebook.js";
import { loginsOf } from "../../core/protocol/charter.js";
import { BUILT_IN_ROLES } from "../../core/protocol/roles.js";
import { names } from "../../core/protocol/words.js";
import { describeProblem } from "../../core/protocol/yaml.js";
import { readAccountPeople } from "../../platform/github/account-people.js";
import { findUserId } from "../../platform/github/installations.js";
import { graphql } from "../../platform/github/query.js";
import type { ReadOnlyGitHub } from "../../platform/github/read-only.js";
import { builtInPack } from "../../platform/pack-files.js";
import { charterFor } from "../init/charter.js";
import { planFor, UNKNOWN_ACCOUNT } from "../init/plan.js";
import type { Gaps } from "./gaps.js";
import { NothingToTry, type Overview } from "./repository.js";

const CENSUS_REQUESTS = 12;
const USER = graphql(`query PinnedUser($login: String!) { user(login: $login) { databaseId } }`);

export type GivenRules = { charter: Charter } | { pack: Pack } | undefined;

async function firstCharter(github: ReadOnlyGitHub, overview: Overview, homeRepo: string, gaps: Gaps) {
  const { repository, owner, isMember, isInsider, writers } = overview;
  const census = await github
    .one((client) => readAccountPeople(client, repository.owner, homeRepo), CENSUS_REQUESTS)
    .catch(gaps.tolerate);
  // A token that shows few of the account's people would otherwise get the charter for a lone maintainer.
  const seen = census ?? UNKNOWN_ACCOUNT;
  const plan = planFor(census && isInsider ? census : { ...seen, writers: [...(seen.writers ?? []), ...writers] });
  if (!census || !(owner.personal || isMember || census.teams.length > 0))
    gaps.note(`The token did not show the teams of ${repository.owner}, so the charter names none.`);
  const parsed = readCharter(charterFor(plan), builtInPack);
  if (!parsed.ok) throw new Error(`The first charter is not valid. ${parsed.problems.map(describeProblem)}`);
  return { charter: parsed.value, isSolo: !plan.reviewer };
}

/** A pack names roles and does not say who holds them. */
function withPack(charter: Charter, { roles, protocols }: Pack, gaps: Gaps): Charter {
  const lacking = roles.filter((role) => !charter.roles.has(role) && !BUILT_IN_ROLES.includes(role));
  if (lacking.length > 0) gaps.note(`Everyone with write access is taken to hold ${names(lacking)}.`);
  const standIns = lacking.map((role): [string, string[]] => [role, ["permission:write"]]);
  return { ...charter, roles: new Map([...charter.roles, ...standIns]), protocols, inherit: [], packs: [] };
}

/** GraphQL finds many people in a request, and no app. */
async function pinsFor(github: ReadOnlyGitHub, charter: Charter, gaps: Gaps): Promise<Map<string, number>> {
  const logins = [...new Set(loginsOf(charter))];
  const found = await github.each(logins, async (login, client) => {
    const id = login.endsWith("[bot]")
      ? await findUserId(client, login)
      : (await client.query(USER, { login })).user?.databaseId;
    return id ? [[login, id] as const] : [];
  });
  const pins = new Map(
    found.flatMap((each) => {
      if (each.status === "rejected") throw each.reason;
      return each.value;
    }),
  );
  const unknown = logins.filter((login) => !pins.has(login));
  if (unknown.length > 0)
    gaps.note(`GitHub has no account named ${names(unknown, "or")}. Check the charter's spelling.`);
  return pins;
}

/** The rules as they would stand if this were the account's charter. */
export async function rulebookFor(
  github: ReadOnlyGitHub,
  overview: Overview,
  { given, homeRepo }: { given: GivenRules; homeRepo: string },
  gaps: Gaps,
): Promise<Rulebook> {
  const { repository, owner } = overview;
  const base = given && "charter" in given ? given : await firstCharter(github, overview, homeRepo, gaps);
  if (!given && "isSolo" in base && base.isSolo)
    gaps.note(
      "GitHub showed no second person to review, so this is the charter for a lone maintainer. To require a review of every change, add `--pack relic:core`.",
    );
  const charter = given && "pack" in given ? withPack(base.charter, given.pack, gaps) : base.charter;
  const origin = { by: "charter", repositoryId: repository.id, commit: "" } as const;
  const rulebook: Rulebook = {
    ...{ account: repository.owner, personal: owner.personal, charter, chartered: true },
    ...{ pins: await pinsFor(github, charter, gaps), reposSince: 0, homeRepositoryId: null },
    protocols: charter.protocols.map((protocol) => ({ protocol, version: 1, since: 0, origin })),
  };
  if (!isGoverned(rulebook, repository))
    throw new NothingToTry(`The charter's \`repos\` leaves out ${repository.name}. Add it there.`);
  const judging = protocolsFor(rulebook, repository);
  const others = charter.protocols.filter((each) => !judging.includes(each)).map(({ id }) => id);
  if (others.length > 0) gaps.note(`Left out, as they judge deployments or other repositories: ${names(others)}.`);
  return rulebook;
}
