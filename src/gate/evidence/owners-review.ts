import { code } from "../../protocol/markdown.js";
import { count, names, series, shortSha } from "../../protocol/words.js";
import type { Case } from "../case.js";
import type { Actor } from "../snapshot.js";
import type { Discounted, Finding, Seats } from "../verdict.js";
import { type ReviewItem, weighApprovals } from "./approvals.js";
import { FILES_UNLISTED, met, missing } from "./evidence.js";
import { whoCould } from "./standing.js";

/** Past this many approvers, their subsets are not searched, and all of them are taken to be needed here. */
const MOST_SEARCHED = 8;

/** The smallest sets of approvers that leave no file short. One of them may approve for many files. */
function coversOf(groups: readonly string[][], needed: number): Seats[][] {
  const everyone = [...new Set(groups.flat())];
  const suffices = (some: readonly string[]) =>
    groups.every((group) => group.filter((one) => some.includes(one)).length >= needed);
  const subsets =
    everyone.length > MOST_SEARCHED
      ? []
      : everyone.reduce<string[][]>((all, one) => all.flatMap((some) => [some, [...some, one]]), [[]]);
  const minimal = subsets.filter(
    (some) => suffices(some) && !some.some((one) => suffices(some.filter((other) => other !== one))),
  );
  return (minimal.length > 0 ? minimal : [everyone]).map((principals) =>
    principals.length > 0 ? [{ count: principals.length, principals }] : [],
  );
}

/** `review: codeowner`, whose `count` is for each changed file that has owners. */
export function judgeOwners(subject: Case, item: ReviewItem): Finding {
  const { owners, head } = subject.pull;
  const skipped = owners.skipped.map(({ line, why }) => `line ${line} (${why})`);
  const note =
    skipped.length > 0
      ? ` As GitHub does, Relic skipped ${series(skipped, "and", 5)} of ${code(owners.file ?? "CODEOWNERS")}.`
      : "";
  const groups = owners.groups.items.map((group) => ({
    ...group,
    ...weighApprovals(subject, item, (actor) => subject.owns(actor, group.owners)),
  }));
  const short = groups.filter(({ approvers }) => approvers.size < item.count);

  if (short.length === 0) {
    if (!owners.groups.complete)
      return owners.fault ? missing(owners.fault, "Fix CODEOWNERS on the base", { doubt: true }) : FILES_UNLISTED;
    const logins = [...new Set(groups.flatMap(({ approvers }) => [...approvers.values()].map(({ login }) => login)))];
    const says = groups.length === 0 ? "No changed file has an owner." : `${names(logins)} approved ${shortSha(head)}.`;
    return met(`${says}${note}`, {
      ways: coversOf(
        groups.map(({ approvers }) => [...approvers.keys()]),
        item.count,
      ),
    });
  }

  const lines = short.slice(0, 10).map(({ paths, files, owners: entries, approvers }) => {
    const more = files > paths.length ? [count(files - paths.length, "more file")] : [];
    const needed = count(item.count - approvers.size, approvers.size > 0 ? "more approval" : "approval");
    // An email address is an owner that GitHub resolves and does not disclose.
    const unnamed = entries.every((entry) => entry.includes("@"))
      ? " Relic cannot tell whose email that is: write a login."
      : "";
    return `For ${series([...paths.map(code), ...more])}, it needs ${needed} from ${names(entries, "or")}.${unnamed}`;
  });
  const discounted = new Map<string | undefined, Discounted>();
  for (const each of short.flatMap((group) => group.discounted))
    if (each.why !== "role") discounted.set(each.login, each);
  for (const each of weighApprovals(subject, item, (actor) => subject.holds(actor, item.review)).discounted)
    discounted.set(each.login, each);
  const approved = (actor: Actor, { approvers }: (typeof short)[number]) =>
    approvers.has(subject.members.principal(actor));
  const named = short.flatMap((group) => subject.ownersAmong(group.owners).filter((actor) => !approved(actor, group)));
  const who = whoCould(subject, named, item.independent);
  const ask = who.length > 0 ? ` Ask ${names(who, "or")}.` : "";
  return missing(`${lines.join(" ")}${ask}${note}`, `Get the approval of the code owners of ${short[0]?.paths[0]}`, {
    who,
    discounted: [...discounted.values()],
    doubt: short.every(({ approvers, doubtful }) => approvers.size + doubtful >= item.count),
    wants: short.map(({ owners: entries, approvers }) => ({
      ...{ role: item.review, owners: entries, independent: item.independent },
      count: item.count - approvers.size,
      approved: [...approvers.keys()],
    })),
  });
}
