import { stringify } from "yaml";
import { z } from "zod";
import { type Protocol, protocolFormat } from "../../core/gate/formats.js";
import { freezeRoleIn } from "../../core/gate/freeze.js";
import {
  covers,
  guardsCharter,
  type InForce,
  isGoverned,
  type ProtocolOrigin,
  protocolsFor,
} from "../../core/gate/rulebook.js";
import { inScope, sourceWithoutScope } from "../../core/gate/scopes.js";
import { emptyStats, type UsageStats } from "../../core/learning/health.js";
import { SECOND } from "../../core/protocol/duration.js";
import { originUrl, type Repo } from "../../platform/accounts.js";
import { type Effect, effectOf, type Health } from "../../subjects/learning/health.js";
import type { Input, Output } from "../api/operations.js";
import { claimsIn } from "./claim-list.js";
import { describeVersion, withWhy } from "./descriptions.js";
import { freezesIn } from "./freezes.js";
import { waitingOn } from "./next.js";
import { iso, pageOf } from "./paging.js";
import { statsOfProtocol, statsOfProtocols } from "./protocol-stats.js";
import { notesOf } from "./reflections.js";
import { type Handler, notFound, repositoryNamed, rolesOf, selectedRepositories, type Viewer } from "./viewer.js";

type Act = Output<"protocol">["history"][number];

const sourceOf = (protocol: Protocol) => z.record(z.string(), z.unknown()).parse(protocol.source);

/**
 * A protocol as this viewer may see it, with `repos` cut down to the repositories that they can read. Undefined if it
 * covers none of those.
 */
function asSeenBy({ recorded: repositories, scope }: Viewer, inForce: InForce): Protocol | undefined {
  const bounds = new Map(scope.account.charterState?.scopes);
  const [protocol, { origin }] = [inScope(inForce.protocol, bounds), inForce];
  if (repositories.some(({ id }) => id === origin.repositoryId)) return protocol;
  const repos = repositories.filter((each) => covers({ ...inForce, protocol }, each)).map(({ name }) => name);
  if (repos.length === 0) return undefined;
  return protocol.repos ? inScope(protocolFormat.parse({ ...sourceOf(protocol), repos }), bounds) : protocol;
}

function urlOf({ scope, repositories }: Viewer, origin: ProtocolOrigin): string | null {
  const where = repositories.find(({ id }) => id === origin.repositoryId);
  return where ? originUrl(scope.webUrl, where, origin) : null;
}

function ruleOf(viewer: Viewer, inForce: InForce) {
  const protocol = asSeenBy(viewer, inForce);
  const { id, title, consequence, responsible } = inForce.protocol;
  const words = protocol ? describeVersion(viewer, protocol, inForce.origin) : [];
  return { id, title, consequence, responsible, version: inForce.version, words };
}

const seconds = (ms: number) => Math.round(ms / SECOND);

const tallyOf = ({ version, uses, holds, followed, waivers, bypasses, taxMs, medianTaxMs }: UsageStats) => ({
  ...{ version, uses, holds, followed, waivers, bypasses },
  tax_seconds: { median: seconds(medianTaxMs), total: seconds(taxMs) },
});

const protocolOf = (viewer: Viewer, { inForce, tally, standings }: Health) => ({
  ...ruleOf(viewer, inForce),
  ...{ since: iso(inForce.since), url: urlOf(viewer, inForce.origin), standings, health: tallyOf(tally) },
});

export const protocols: Handler<"protocols"> = async (viewer, { repo, ...paging }) => {
  const all = await statsOfProtocols(viewer, repo);
  const { items, ...page } = pageOf(
    all.sort((a, b) => a.inForce.protocol.id.localeCompare(b.inForce.protocol.id)),
    paging,
  );
  return { ...page, protocols: items.map((health) => protocolOf(viewer, health)) };
};

export async function protocol(
  viewer: Viewer,
  input: Input<"protocol">,
): Promise<Output<"protocol"> & { friction: Effect | null }> {
  const { scope, recorded: repositories } = viewer;
  const id = input.id.toLowerCase();
  const acts = scope.account.acts.filter(({ protocolId }) => protocolId === id);
  const seen = acts.map(({ protocol, version, at: since, origin }) =>
    protocol === null
      ? undefined
      : asSeenBy(viewer, { protocol: protocolFormat.parse(JSON.parse(protocol)), version, since, origin }),
  );
  if (seen.every((each) => each === undefined)) throw notFound("protocol");
  const { health, tallies } = await statsOfProtocol(viewer, id);

  const history = acts.flatMap(({ protocol: text, version, at, origin }, index): Act | [] => {
    const shown = seen[index];
    if (!(text === null ? seen[index - 1] : shown)) return [];
    return {
      version,
      at: iso(at),
      act: text === null ? "retirement" : acts[index - 1]?.protocol ? "amendment" : "adoption",
      by: origin.by,
      topped_up: origin.by === "vote" ? (origin.toppedUp ?? 0) : 0,
      url: urlOf(viewer, origin),
      words: shown ? describeVersion(viewer, shown, origin) : [],
      yaml: shown ? stringify(shown.source, { lineWidth: 0 }) : null,
      health: tallyOf(tallies.find((each) => each.version === version) ?? emptyStats(id, version)),
    };
  });
  return {
    ...{ id, history },
    in_force: health ? protocolOf(viewer, health) : null,
    friction: health ? await effectOf(scope, health.inForce, repositories) : null,
  };
}

function protocolsInForceIn({ scope }: Viewer, repositories: readonly Repo[]): InForce[] {
  const { rulebook } = scope.account;
  const governed = repositories.filter((each) => isGoverned(rulebook, each));
  return rulebook.protocols.filter(
    (each) => each.protocol.consequence !== "shadow" && governed.some((one) => covers(each, one)),
  );
}

export const brief: Handler<"brief"> = async (viewer, { repo }) => {
  const { scope, actor } = viewer;
  const { account } = scope;
  const repositories = selectedRepositories(viewer, repo);
  const roles = rolesOf(viewer, repositories);
  const rolesNeededBy = ({ roles: needs, responsible }: Protocol) =>
    roles.filter((role) => role === responsible || needs.some((need) => need.role === role && need.holders > 0));
  return {
    ...{ login: actor.login, account: account.login, mode: account.rulebook.charter.mode, roles },
    protocols: protocolsInForceIn(viewer, repositories).map((each) => {
      const rule = ruleOf(viewer, each);
      return { ...rule, words: withWhy(rule.words, each.protocol), yours: rolesNeededBy(each.protocol) };
    }),
    freezes: freezesIn(viewer, repositories),
    reflections: (await notesOf(viewer)).length,
    claims: (await claimsIn(viewer, repositories)).filter(({ own }) => own),
    ...(await waitingOn(viewer, repositories)),
  };
};

export const rules: Handler<"rules"> = async (viewer, { repo }) => {
  const repository = repositoryNamed(viewer, repo);
  const { rulebook, charterState } = viewer.scope.account;
  const { text = "version: 1", packs = [] } = charterState?.charter ?? {};
  return {
    charter: guardsCharter(rulebook, repository) ? { text, packs: Object.fromEntries(packs) } : null,
    ...{ login: viewer.actor.login, default_branch: repository.defaultBranch, mode: rulebook.charter.mode },
    roles: rolesOf(viewer, [repository]),
    freeze: freezeRoleIn(rulebook, repository),
    protocols: protocolsFor(rulebook, repository).map((each) => ({ ...sourceWithoutScope(each), repos: undefined })),
  };
};
