import { z } from "zod";
import { toolsOfCommit, toolWithEmail, toolWithLogin } from "../gate/agents.js";
import type { Members, Pins } from "../gate/members.js";
import { type Actor, NOBODY } from "../gate/snapshot.js";
import { type AuditEvidence, contributorOf } from "./evidence.js";

const MAX_AUTHORS = 100;
/** A push's webhook lists no more commits than this. */
const MAX_COMMITS = 2048;

/** Who a push's commits say wrote them: logins, or emails that belong to no account, and the names of coding tools. */
export const authorshipSchema = z.object({
  authors: z.array(z.string()),
  tools: z.array(z.string()),
  complete: z.boolean(),
});
type Authorship = z.infer<typeof authorshipSchema>;

interface PushedCommit {
  message: string;
  author: { email?: string | null; username?: string };
}

export function authorshipOf(commits: readonly PushedCommit[]): Authorship {
  const names = commits.map(
    ({ author: { username, email } }) => username ?? (email && !toolWithEmail(email) ? `<${email.slice(0, 254)}>` : ""),
  );
  const authors = [...new Set(names.filter(Boolean))];
  return {
    authors: authors.slice(0, MAX_AUTHORS),
    tools: [...new Set(commits.flatMap(({ author, message }) => toolsOfCommit(author.email ?? "", message)))],
    complete: authors.length <= MAX_AUTHORS && commits.length < MAX_COMMITS,
  };
}

/** The pusher comes first. There is no `authorship` where the push's webhook was missed. */
export function pushEvidenceOf(
  { by, authorship }: { by: Actor; authorship?: Authorship | undefined },
  members: Members,
  pins: Pins,
): Pick<AuditEvidence, "contributors" | "incomplete"> {
  const { authors = [], tools = [], complete = false } = authorship ?? {};
  const others = authors.filter((login) => login !== by.login);
  const actors = [by, ...others.map((login) => ({ login, id: pins.get(login.toLowerCase()) ?? NOBODY.id }))];
  const named = actors.map(({ login }) => toolWithLogin(login)?.name);
  const actsFor = members.isAgent(by) ? [] : [by.login];
  return {
    contributors: [
      ...actors.map((actor) => contributorOf(actor, members)),
      ...tools.filter((tool) => !named.includes(tool)).map((login) => ({ login, agent: true, actsFor })),
    ],
    incomplete: complete ? [] : ["commits' authors"],
  };
}
