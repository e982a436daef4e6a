import { CHARTER_PROTOCOL } from "../../protocol/binding.js";
import type { ClauseNeeds } from "../../protocol/clause.js";
import type { EmergencyTerms } from "../../protocol/emergency.js";
import { code, escapeText } from "../../protocol/markdown.js";
import { shortSha } from "../../protocol/words.js";
import { emergencyRule, judgeCommands, refusalNotes } from "../commands.js";
import type { Protocol } from "../formats.js";
import type { PullSubject } from "../subject.js";
import { isMet, type ProtocolVerdict, type Results } from "../verdict.js";
import { emergencyData } from "./overdue.js";

export function emergencyNeeds(terms: EmergencyTerms | undefined): ClauseNeeds[] {
  const topics = ["commands", "contributors", emergencyData.topic] as const;
  return terms ? [{ topics, roles: [{ role: terms.by, holders: 1 }], checks: [] }] : [];
}

/** Passes the protocols that hold the gate, if an emergency was called. Otherwise adds notes on how to call one. */
export function judgeEmergency(
  subject: PullSubject,
  terms: EmergencyTerms | undefined,
  protocols: readonly Protocol[],
  verdicts: ProtocolVerdict[],
): ProtocolVerdict[] {
  const holding = verdicts.filter((each) => each.consequence === "block" && !isMet(each));
  if (!terms || holding.length === 0) return verdicts;
  const exempt = [CHARTER_PROTOCOL, ...protocols.filter(({ emergency }) => !emergency).map(({ id }) => id)];
  const passable = holding.filter(({ id }) => !exempt.includes(id));
  const { head } = subject.pull;
  const { counted, discounted } = judgeCommands(subject, emergencyRule(terms));

  return verdicts.map((verdict) => {
    const noting = (...notes: string[]) => ({ ...verdict, notes: [...(verdict.notes ?? []), ...notes] });
    if (!counted) {
      if (verdict !== passable[0]) return verdict;
      const how = `In an emergency, a person who holds the role ${code(terms.by)} can comment ${code(`/relic emergency ${head}`)} followed by a reason, and the change is reviewed after it merges. No agent may do that.`;
      return noting(how, ...refusalNotes(discounted, "refused emergency call"));
    }
    if (!passable.includes(verdict))
      return holding.includes(verdict) ? noting("An emergency does not pass this protocol.") : verdict;
    const { by, note: reason, id: comment } = counted;
    const { places: _, ...rest } = verdict;
    return {
      ...rest,
      state: "waived",
      waiver: { by, reason, comment, emergency: true },
      notes: [`${code(by.login)} called an emergency for ${shortSha(head)}: ${escapeText(reason)}`],
    };
  });
}

/** The emergency that a verdict rests on, with the protocols that it passed. */
export function emergencyIn({ protocols }: Pick<Results, "protocols">) {
  const passed = protocols.filter(({ waiver }) => waiver?.emergency);
  const waiver = passed[0]?.waiver;
  return (
    waiver && { by: waiver.by, reason: waiver.reason, comment: waiver.comment, passed: passed.map(({ id }) => id) }
  );
}
