import { z } from "zod";
import { type Charter, DEFAULT_CHARTER, protocolFormat } from "../../core/gate/formats.js";
import { readCharter } from "../../core/gate/packs/read.js";
import type { Call } from "../../operations/api/client.js";
import type { Output } from "../../operations/api/operations.js";
import { openSession } from "../member/session.js";
import { type Rules, rulesOf } from "./rules.js";

/** A workflow's token checks someone else's pull request, so this login is never taken as the opener. */
const ACTIONS = "github-actions[bot]";
const OTHER_VERSION = "The server's rules cannot be read here. Install the version of relic that it runs.";

function charterOf(written: { text: string; packs: Record<string, string> } | null): Charter {
  if (!written) return DEFAULT_CHARTER;
  const packs = new Map(Object.entries(written.packs).map(([name, text]) => [name, { text }]));
  const parsed = readCharter(written.text, (name) => packs.get(name));
  if (!parsed.ok) throw new Error(OTHER_VERSION);
  return parsed.value;
}

export interface ServerRules {
  account: string;
  repo: string;
  answer: Output<"rules">;
}

export async function askRules(options: { repo?: string }): Promise<{ call: Call; rules: ServerRules }> {
  const { call, account, repo } = await openSession(options).catch((error: Error) => {
    throw new Error(`${error.message}\nOr check with no server: give --charter FILE or --pack FILE.`);
  });
  return { call, rules: { account, repo, answer: await call("rules", { account, repo }) } };
}

/** The rules in force. */
export async function rulesOnServer(options: { repo?: string; opener?: string }): Promise<Rules> {
  const { call, rules } = await askRules(options);
  const { account, repo } = rules;
  return { ...rulesInAnswer(rules, options), compare: (work) => call("compare", { account, repo, ...work }) };
}

/** The server tells only the caller's own roles, so everyone else's are unknown. */
export function rulesInAnswer({ account, repo, answer }: ServerRules, options: { opener?: string } = {}): Rules {
  const protocols = z.array(protocolFormat).safeParse(answer.protocols).data;
  if (!protocols) throw new Error(OTHER_VERSION);

  const caller = answer.login.toLowerCase();
  const named = options.opener?.toLowerCase().replace(/^@/, "");
  const isCaller = (named ?? caller) === caller && caller !== ACTIONS;
  const holds = (role: string) => isCaller && answer.roles.includes(role);
  const asked = isCaller ? protocols.flatMap(({ roles }) => roles.map(({ role }) => role)) : [];
  const charter: Charter = {
    ...charterOf(answer.charter),
    repos: ["*"],
    mode: answer.mode,
    ...(answer.freeze && { freeze: answer.freeze }),
    roles: new Map(asked.map((role) => [role, holds(role) ? [caller] : []])),
    agents: new Map(holds("agent") ? [[caller, {}]] : []),
  };
  // Only an app's name shows whether it is an agent's.
  const opener = isCaller ? caller : named?.endsWith("[bot]") ? named : undefined;
  const rules = rulesOf(charter, protocols, { account, name: repo, isHome: answer.charter !== null, opener });
  const permission = holds("admin") ? "admin" : holds("writer") ? "write" : "read";
  return {
    ...rules,
    repository: { ...rules.repository, defaultBranch: answer.default_branch },
    // A machine user is no `writer`, yet may have the access that a code owner needs.
    roster: { teams: new Map(), permissions: new Map(holds("human") ? [[rules.opener.id, permission]] : []) },
  };
}
