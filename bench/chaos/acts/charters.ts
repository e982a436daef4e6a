import { stringify } from "yaml";
import type { Chronicle } from "../chronicle.js";
import { LEASE_MS } from "../model/claim.js";
import { REVIEW_WITHIN_MS, STEWARDS } from "../model/exceptions.js";
import {
  type Account,
  type Charter,
  charterAt,
  type DeploymentEvidence,
  type Freshness,
  MAINTAINERS,
  OPERATORS,
  type Protocol,
} from "../model/history.js";
import { GOVERNANCE } from "../model/proposal.js";
import { type Act, AUDITOR, ENVIRONMENT, OWNER, ownRulesets, RELEASERS, type Scene, written } from "./scene.js";

export const CHARTER_FILE = ".github/relic.yml";
export const SIGNOFF = "signoff";

const FRESHNESS = ["head", "diff", "any"] as const;
const TEST = { check: "test", freshBase: false };
const DEPLOYMENT_EVIDENCE: DeploymentEvidence[][] = [
  [{ check: "e2e" }, { attest: SIGNOFF }],
  [{ check: "e2e" }],
  [{ check: "e2e" }, { check: "scan" }],
  [{ attest: SIGNOFF }],
];

const peerReview = (fresh: Freshness, count = 1, lint = false): Protocol => ({
  id: "peer-review",
  base: "main",
  evidence: [{ review: "reviewer", count, fresh }, TEST, ...(lint ? [{ check: "lint", freshBase: false }] : [])],
});

const core = (count = 2, yieldsToEmergency = false): Protocol => ({
  id: "core",
  base: "main",
  folder: "core",
  waivable: true,
  ...(!yieldsToEmergency && { emergency: false }),
  evidence: [
    { review: "reviewer", count, fresh: "head" },
    { check: "build", freshBase: true },
  ],
});

const release = (fresh: Freshness): Protocol => ({
  id: "release",
  base: "release",
  evidence: [{ review: "maintainer", count: 1, fresh }, TEST],
});

const marked = <T extends object>(chronicle: Chronicle, protocol: T) => ({
  ...protocol,
  mark: `rev${chronicle.next()}`,
});
export const marksIn = (text: string): string[] => text.match(/\brev\d+\b/g) ?? [];

export function foundingCharter(chronicle: Chronicle, index: number): Charter {
  const fresh = FRESHNESS[index % FRESHNESS.length] ?? "head";
  return {
    protocols: [peerReview(fresh), core(), release(fresh)].map((protocol) => marked(chronicle, protocol)),
    production: marked(chronicle, { evidence: DEPLOYMENT_EVIDENCE[index % DEPLOYMENT_EVIDENCE.length] ?? [] }),
    releasers: [...MAINTAINERS],
  };
}

/** Keeps or draws anew each protocol and the releasers, so that it may be stricter, laxer or both. */
function amended({ chance, chronicle, account }: Scene): Charter {
  const before = charterAt(account);
  const drawn = [
    peerReview(chance.one(FRESHNESS), chance.one([1, 1, 1, 2]), chance.chance(0.2)),
    ...(chance.chance(0.8) ? [core(chance.one([1, 2]), chance.chance(0.3))] : []),
    release(chance.one(FRESHNESS)),
  ];
  const keeps = () => chance.chance(0.4);
  const production = chance.chance(0.8) ? marked(chronicle, { evidence: chance.one(DEPLOYMENT_EVIDENCE) }) : undefined;
  return {
    protocols: drawn.map(
      (next) => before.protocols.find(({ id }) => id === next.id && keeps()) ?? marked(chronicle, next),
    ),
    production: keeps() ? before.production : production,
    releasers: keeps() ? before.releasers : RELEASERS.toSpliced(chance.below(RELEASERS.length - 1), 2),
  };
}

/** The same demands, with a new mark on every protocol. */
export function reworded({ chronicle, account }: Scene): Charter {
  const { protocols, production, releasers } = charterAt(account);
  return {
    protocols: protocols.map((protocol) => marked(chronicle, protocol)),
    production: production && marked(chronicle, production),
    releasers,
  };
}

export function textOf({ login, observes }: Account, { protocols, production, releasers }: Charter): string {
  const { supporters, approvers, reviewSteps, stepMs } = GOVERNANCE;
  const deploying = production && {
    // An approval names a protocol's id, and not its title.
    id: `${ENVIRONMENT}-${production.mark}`,
    title: "What is deployed",
    trigger: { deployment: ENVIRONMENT },
    evidence: production.evidence.map((item) => ("attest" in item ? { ...item, by: "releaser" } : item)),
  };
  return stringify({
    version: 1,
    repos: ["app"],
    ...(observes && { mode: "observe" }),
    emergency: { by: "on-call", review: "steward", within: `${REVIEW_WITHIN_MS / 1000}s` },
    freeze: "freezer",
    auditors: "auditor",
    claims: { lease: `${LEASE_MS / 1000}s` },
    roles: {
      reviewer: `@${login}/core`,
      maintainer: [...MAINTAINERS],
      approver: [...MAINTAINERS, `@${login}/council`],
      releaser: releasers,
      "on-call": `@${login}/on-call`,
      steward: STEWARDS,
      auditor: [AUDITOR],
      freezer: `@${login}/freezers`,
    },
    agents: Object.fromEntries(Object.entries(OPERATORS).map(([agent, operator]) => [agent, { operator }])),
    governance: {
      // The model has no limit on proposals in review.
      max_open: 1000,
      approver_role: "approver",
      supporters,
      approvers,
      review_steps: reviewSteps,
      top_up: 0,
      step: `${stepMs / 1000}s`,
      min_score: 0,
    },
    protocols: [
      ...protocols.map((protocol) => written(protocol, `The ${protocol.id} protocol, ${protocol.mark}`)),
      ...(deploying ? [deploying] : []),
    ],
  });
}

/** Pushes a file to the home repository. `lost` loses the push's webhook, whatever the weather. */
function pushHome(scene: Scene, push: { by: string; path: string; text: string; says: string; lost: boolean }) {
  const { github, chronicle, account } = scene;
  const { by, path, text, says, lost } = push;
  github.setWebhookMode(lost ? "lose" : "normal");
  const [moment, sha] = chronicle.act(account, "", `${by} pushes ${says}`, () =>
    github.land({ by, repo: account.home, files: { [path]: `# Push ${chronicle.next()}\n${text}` } }),
  );
  github.setWebhookMode("normal");
  return { ...moment, sha };
}

export function replaceCharter(scene: Scene, charter: Charter, lost: boolean, during?: "read"): void {
  const { account, weather } = scene;
  const says = `the charter ${JSON.stringify(charter)}`;
  const push = pushHome(scene, { by: OWNER, path: CHARTER_FILE, text: textOf(account, charter), says, lost });
  account.charters.push({ ...push, charter, during: during ?? (weather.spell === "outage" ? "outage" : undefined) });
}

/** Relic takes whatever it first finds in the home repository on trust, and that charter binds only once it is read. */
export function onceRead(act: (scene: Scene) => void): Act {
  return (scene) => {
    if (ownRulesets(scene.github, scene.account).length === 0) return false;
    act(scene);
    return true;
  };
}

export const changeCharterNow = onceRead((scene) => replaceCharter(scene, amended(scene), scene.chance.chance(0.5)));

const changeCharterInRead = onceRead((scene) =>
  scene.duringRead(scene.account, () => replaceCharter(scene, amended(scene), scene.chance.chance(0.5), "read")),
);

/** A charter that is invalid, or that no admin pushed, changes nothing and must hold nothing up. */
const spoilCharter = onceRead((scene) => {
  const { account, chance } = scene;
  const text = textOf(account, amended(scene));
  const spoiled = chance.chance(0.5)
    ? { by: OWNER, text: `${text}no_such_key: true\n`, says: "an invalid charter" }
    : { by: "ana", text, says: "a charter, and is no admin" };
  const push = pushHome(scene, { ...spoiled, path: CHARTER_FILE, lost: chance.chance(0.5) });
  account.charters.push({ ...push, charter: undefined });
});

const pushBesideCharter = onceRead((scene) => {
  pushHome(scene, {
    by: "ana",
    path: "README.md",
    text: "",
    says: "the home's README",
    lost: scene.chance.chance(0.5),
  });
});

export const pushToHome: Act = (scene) =>
  scene.chance.one([changeCharterNow, changeCharterInRead, changeCharterInRead, spoilCharter, pushBesideCharter])(
    scene,
  );
