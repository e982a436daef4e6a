import { firstLines } from "../../protocol/first-lines.js";
import { names, shortSha } from "../../protocol/words.js";
import type { CommitGroup } from "../commit-contributors.js";
import type { Independence, PullSubject } from "../subject.js";
import { type ApproverSlots, type Finding, isMet } from "../verdict.js";
import { minimalApproverSets } from "./assign-approvers.js";
import { met, missing } from "./evidence.js";

const isFilledBy = (some: readonly string[]) => (slots: ApproverSlots) =>
  slots.principals.filter((one) => some.includes(one)).length >= slots.count;

function describeGroup({ commits: [first = "", ...more], people }: CommitGroup): string {
  const others = more.length > 0 ? ` and ${more.length} more` : "";
  const by = people.items.length > 0 ? `, by ${names(people.items.map(({ login }) => login))}` : "";
  return `For the commit ${shortSha(first)}${others}${by}`;
}

/** `independent: commit`. `judge` gives the item's finding for one kind of independence. */
export function judgeEachCommit({ commitGroups }: PullSubject, judge: (independent: Independence) => Finding): Finding {
  const judged = commitGroups.map((group) => ({ group, finding: judge({ commit: group.commits[0] ?? "" }) }));
  const findings = judged.map(({ finding }) => finding);
  if (judged.length < 2) return findings[0] ?? judge(true);
  const objection = findings.find(({ state }) => state === "contrary");
  if (objection) return objection;

  const short = judged.filter(({ finding }) => !isMet(finding));
  const lines = (short.length > 0 ? short : judged).map(
    ({ group, finding }) => `${describeGroup(group)}: ${finding.says}`,
  );
  const says = firstLines(lines, 5, "such group").join(" ");
  const approvers = [...new Set(findings.flatMap((finding) => finding.approvers ?? []))];
  if (short.length === 0) {
    const everyone = findings.flatMap(({ ways = [] }) => ways.flat().flatMap(({ principals }) => principals));
    const ways = minimalApproverSets([...new Set(everyone)], (some) =>
      findings.every(({ ways = [] }) => ways.some((way) => way.every(isFilledBy(some)))),
    );
    return met(says, { ways, approvers });
  }
  const unmet = short.map(({ finding }) => finding);
  return missing(says, unmet[0]?.next ?? "", {
    who: [...new Set(unmet.flatMap(({ who = [] }) => who))].sort(),
    ...(unmet.some(({ othersCould }) => othersCould) && { othersCould: true }),
    discounted: [
      ...new Map(unmet.flatMap(({ discounted = [] }) => discounted).map((each) => [each.login, each])).values(),
    ],
    approvers,
    doubt: unmet.every(({ doubt }) => doubt),
    wants: unmet.flatMap(({ wants = [] }) => wants),
  });
}
