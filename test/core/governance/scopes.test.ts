import fc from "fast-check";
import { expect, test } from "vitest";
import { Members } from "../../../src/core/gate/members.js";
import { needsOf, thresholdsOf } from "../../../src/core/governance/adoption.js";
import { resolveProposal } from "../../../src/core/governance/amendment.js";
import { coveredBy, originAt } from "../../../src/core/governance/coverage.js";
import { Electorate } from "../../../src/core/governance/electorate.js";
import { governingScope } from "../../../src/core/governance/governing-scope.js";
import { parseProposal } from "../../../src/core/governance/proposal.js";
import { stallOf, topUpOf } from "../../../src/core/governance/stall.js";
import { validate } from "../../../src/core/governance/validation.js";
import { tally } from "../../../src/core/governance/votes.js";
import { inForce, retiredIn } from "../../../src/platform/accounts.js";
import { blockOf, CHARTER, OTHERS, proposals, verdictsBeyondScope } from "../../support/scopes.js";
import { repository as app, person, rulebookOf } from "../gate/builders.js";

const repositories = [app, { ...app, id: 2, name: ".github" }];
const chartered = rulebookOf(CHARTER.protocols, { ...CHARTER, agents: {} });
const [bo, pia, pat] = ["bo", "pia", "pat"].map(person);
const permissions = new Map([bo, pia, pat].map(({ id }) => [id, "write"]));
const members = new Members(chartered.charter, chartered.pins, { teams: new Map(), permissions });

const actOf = (protocolId, source, origin) => ({
  ...{ protocolId, version: 1, at: 0, origin },
  protocol: source && JSON.stringify(source),
});
const { origin: byCharter } = chartered.protocols[0];
/** The account once had a protocol `three`, and has retired it. */
const FIRST_ACTS = [
  ...CHARTER.protocols.map((each) => actOf(each.id, each, byCharter)),
  ...[{ ...CHARTER.protocols[0], id: "three" }, null].map((source) => actOf("three", source, byCharter)),
];
const rulesAfter = (acts) => ({
  ...chartered,
  protocols: inForce(acts, [...chartered.charter.scopes]),
  retired: retiredIn(acts),
});

const opened = { at: 0, by: bo, revision: "aaaaaaaa" };
const thread = {
  ...{ opener: bo, changes: [opened], current: opened, deletedUnseen: [], assignees: [], transferredAt: null },
  ballots: [pia, pat].map((by, id) => ({ id, by, at: 1, commands: [{ verb: "support" }, { verb: "approve" }] })),
};
const grounds = [1, 2].map((number) => ({ kind: "issue", repository: app, number }));
const LONG_AFTER = 1e12;

/** The act that a proposal makes, if any, with good grounds, a perfect score, the whole team's votes and any time. */
function outcomeOf({ act, repo, keys }, rulebook) {
  const written = parseProposal(JSON.stringify(blockOf(act, keys))).value;
  const location = { rulebook, repositories, repository: repositories.find(({ name }) => name === repo) };
  const { proposal } = resolveProposal(written, location);
  if (!proposal) return undefined;
  const { propose, protocol, before, inherited } = proposal;
  const faults = validate(proposal, {
    ...{ location, covered: coveredBy(protocol, location, inherited), missingChecks: [], superseded: false },
    resolvedGrounds: { grounds, notFound: [], citesItself: false },
    roleHolders: { members, collaborators: new Map() },
  });
  if (faults.length > 0) return undefined;

  const electorate = new Electorate(rulebook.charter, members, thread, governingScope(written, rulebook));
  const votes = tally(thread, electorate, {});
  const thresholds = thresholdsOf(electorate.governance, before?.protocol.amendment);
  const needs = needsOf(votes, { value: 1 }, thresholds, 0, LONG_AFTER);
  const stall = stallOf({ propose, votes, needs, earliest: 0, inReviewSince: 0 }, electorate.governance);
  if (needs.length > 0 && topUpOf(stall, LONG_AFTER) === 0) return undefined;
  return actOf(protocol.id, propose === "retire" ? null : protocol.source, originAt(location, 1, inherited));
}

test("no sequence of a scope's votes changes a verdict outside it, or a protocol that is not its own", () => {
  const first = rulesAfter(FIRST_ACTS);
  const verdictsUnder = (rulebook) => JSON.stringify(verdictsBeyondScope({ rulebook, repositories }));
  const expected = verdictsUnder(first);
  const carried = { adopt: 0, amend: 0, retire: 0 };
  fc.assert(
    fc.property(fc.array(proposals, { minLength: 8, maxLength: 8 }), (sequence) => {
      const acts = [...FIRST_ACTS];
      let rulebook = first;
      for (const proposal of sequence) {
        const act = outcomeOf(proposal, rulebook);
        if (!act) continue;
        carried[proposal.act[0]] += 1;
        acts.push(act);
        rulebook = rulesAfter(acts);
        expect([...OTHERS, "three"]).not.toContain(act.protocolId);
        expect(verdictsUnder(rulebook)).toBe(expected);
      }
    }),
    { seed: 15, numRuns: 300 },
  );
  for (const [kind, times] of Object.entries(carried)) expect(times, kind).toBeGreaterThan(20);
}, 120_000);
