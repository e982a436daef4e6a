import { type Answer, judgeClaims } from "../model/claim.js";
import type { ClaimCommand } from "../model/history.js";
import { type Inspection, inspectComments, reporter } from "./inspection.js";

const WORDS: [RegExp, Answer][] = [
  [/has taken/, "taken"],
  [/has renewed/, "renewed"],
  [/has released/, "released"],
  [/Post it again/, "late"],
  [/does not count/, "refused"],
];

/** `holders` are the logins in Relic's store, by the account's login and the issue's number. */
export function inspectClaims(inspection: Inspection, holders: ReadonlyMap<string, string | null>): void {
  const { github, chronicle, account, counts } = inspection;
  for (const task of account.tasks) {
    const ref = { repo: account.repo, number: task.number };
    const subjects = [task, ...task.pulls].map(({ number }) => `#${number}`);
    const report = reporter(inspection, `${account.repo}#${task.number}`, () => chronicle.tell(account, subjects));
    const { comments, labels, state } = github.issue(ref);
    const answerTo = ({ id }: ClaimCommand) => {
      const reply = comments.find(({ body }) => new RegExp(`^<!-- relic:reply \\d+ ${id} `).test(body));
      return WORDS.find(([words]) => words.test(reply?.body ?? ""))?.[1] ?? "none";
    };
    inspectComments(github, report, ref);
    counts.claimCommands += task.commands.length;
    counts.claimsTaken += task.commands.filter((command) => answerTo(command) === "taken").length;

    const judged = judgeClaims(task, answerTo, state === "closed", chronicle.now());
    for (const { command, allowed } of judged.wrong)
      report("wrongClaims", `the command at ${command.seq} was answered ${answerTo(command)}, and not [${allowed}]`);
    const holder = holders.get(`${account.login}#${task.number}`) ?? "nobody";
    if (!judged.holders.includes(holder)) report("wrongClaims", `${holder} holds it, and not [${judged.holders}]`);
    if (labels.includes("relic:claimed") !== (holder !== "nobody"))
      report("wrongClaims", `${holder} holds it, and its labels are [${labels}]`);
  }
}
