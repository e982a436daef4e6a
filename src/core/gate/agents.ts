/** How a coding tool shows in a pull request. Logins and emails are in lower case. */
export interface CodingTool {
  name: string;
  /** The logins of the tool's Apps. As a commit's author, Copilot's has no `[bot]`. */
  apps: string[];
  /** The ordinary accounts that GitHub links its emails to. */
  users: string[];
  emails: string[];
  branchPrefixes: string[];
  taskLinks: string[];
}

/** Vendors change these often, so all that Relic knows of a particular tool is in this list. */
const CODING_TOOLS: readonly CodingTool[] = [
  {
    name: "Copilot",
    apps: ["copilot", "copilot[bot]", "copilot-swe-agent[bot]"],
    users: [],
    emails: ["copilot@github.com"],
    branchPrefixes: ["copilot/"],
    taskLinks: [],
  },
  {
    name: "Claude",
    apps: ["claude[bot]", "anthropic-code-agent[bot]"],
    users: ["claude"],
    emails: ["noreply@anthropic.com"],
    branchPrefixes: ["claude/"],
    taskLinks: ["claude.ai/code/session_"],
  },
  {
    name: "Codex",
    apps: ["openai-code-agent[bot]", "chatgpt-codex-connector[bot]"],
    users: ["codex"],
    emails: ["codex@openai.com", "noreply@openai.com"],
    branchPrefixes: ["codex/"],
    taskLinks: ["chatgpt.com/codex/tasks"],
  },
  {
    name: "Cursor",
    apps: ["cursor[bot]"],
    users: ["cursoragent"],
    emails: ["cursoragent@cursor.com"],
    branchPrefixes: ["cursor/"],
    taskLinks: ["cursor.com/agents/bc-", "cursor.com/background-agent?bcid="],
  },
  {
    name: "Devin",
    apps: ["devin-ai-integration[bot]"],
    users: [],
    emails: [],
    branchPrefixes: [],
    taskLinks: ["app.devin.ai/sessions/"],
  },
  {
    name: "Jules",
    apps: ["google-labs-jules[bot]"],
    users: [],
    emails: [],
    branchPrefixes: [],
    taskLinks: ["jules.google.com/task/"],
  },
];

/** Dependency bots. They assign people to get a review, so an assignee is not responsible for their work. */
const DEPENDENCY_BOTS = [
  "dependabot[bot]",
  "dependabot-preview[bot]",
  "renovate[bot]",
  "depfu[bot]",
  "pre-commit-ci[bot]",
];

export const isDependencyBot = (login: string) => DEPENDENCY_BOTS.includes(login.toLowerCase());

export function toolWithLogin(login: string): CodingTool | undefined {
  return CODING_TOOLS.find(({ apps, users }) => [...apps, ...users].includes(login.toLowerCase()));
}

export function toolWithEmail(email: string): CodingTool | undefined {
  const address = email.toLowerCase();
  const login = /^(?:\d+\+)?([^@]+)@users\.noreply\./.exec(address)?.[1];
  return login ? toolWithLogin(login) : CODING_TOOLS.find(({ emails }) => emails.includes(address));
}

/** A made-up actor for a tool whose email is linked to no GitHub account. Real ids are never negative. */
export function actorForTool(tool: CodingTool) {
  return { id: -1 - CODING_TOOLS.indexOf(tool), login: tool.users[0] ?? tool.name.toLowerCase() };
}

/** The names of the tools that use this branch's prefix. */
export function toolsOfBranch(branch: string): string[] {
  const named = CODING_TOOLS.filter(({ branchPrefixes }) => branchPrefixes.some((each) => branch.startsWith(each)));
  return named.map(({ name }) => name);
}

/** The names of the tools to whose tasks a description or a commit message links. */
export function toolsLinkedIn(text: string): string[] {
  const lower = text.toLowerCase();
  return CODING_TOOLS.filter(({ taskLinks }) => taskLinks.some((link) => lower.includes(link))).map(({ name }) => name);
}

const COAUTHOR = /^co-authored-by:[^<\n]*<([^>\n]+)>/gim;

/** The names of the tools that show in a commit of a clone: as its author, as a co-author, or by a link. */
export function toolsOfCommit(email: string, message: string): string[] {
  const emails = [email, ...[...message.matchAll(COAUTHOR)].map(([, each = ""]) => each)];
  return [...emails.flatMap((each) => toolWithEmail(each)?.name ?? []), ...toolsLinkedIn(message)];
}

/** `Requested by: @bo`, `**Requested by:** Bo Lee (@bo)` or `started by @bo`. Neither an email nor a team matches. */
const REQUESTER =
  /(?<![a-z\d])(?:requested by[*_]{0,2}:[^\n]{0,120}?|(?:requested|started) by[\s*_:]{1,8})(?<![a-z\d])@([a-z\d](?:[\w-]{0,37}[a-z\d])?)(?![a-z\d/]|[_-]+[a-z\d])/gi;

/** The logins, in lower case, that a description names as having asked for the work. */
export function requestersIn(description: string): string[] {
  return [...new Set([...description.matchAll(REQUESTER)].flatMap(([, login]) => login?.toLowerCase() ?? []))];
}
