import type { z } from "zod";
import { flagOr, identifier, mapping, refineWith } from "../../protocol/fields.js";
import { code, escapeText } from "../../protocol/markdown.js";
import { approverFault, roleReference } from "../../protocol/roles.js";
import { shortSha } from "../../protocol/words.js";
import { judgeCommands, standInRole } from "../commands.js";
import { describeWhoCould, whoCould } from "../who-could.js";
import { type CommandRule, defineCommitEvidence, met, missing } from "./evidence.js";

const AUTHOR = "author";

const schema = mapping({
  attest: identifier,
  by: roleReference
    .superRefine(refineWith((role) => (role === AUTHOR ? undefined : approverFault(role))))
    .describe("The role that attests. It may be `author` with `independent: false`."),
  independent: flagOr("opener")
    .default(true)
    .describe("`true` excludes every contributor, `opener` only the opener, and `false` nobody."),
}).refine((item) => item.by !== AUTHOR || item.independent === false, {
  path: ["by"],
  error: "An author is never independent. Add `independent: false`, or name another role.",
});

const demand = ({ attest: name, by: role, independent }: z.output<typeof schema>): CommandRule => ({
  verb: "attest",
  name,
  role,
  independent,
});

export const attest = defineCommitEvidence({
  key: "attest",
  summary: "A holder of `by` commented `/relic attest NAME SHA` with this name, for the head commit.",
  schema,
  demand,
  topics: () => ["commands", "contributors"],
  roles: (item) => [{ role: item.by, holders: 1 }],
  describe: (item) => `the attestation ${code(item.attest)} of the head commit from the role ${code(item.by)}`,
  compile: (item) => (subject) => {
    const { head, commands } = subject.commit;
    const { counted, discounted } = judgeCommands(subject, demand(item));
    if (counted) {
      return met(
        `${code(counted.by.login)} attested ${shortSha(head)}${counted.note ? `: ${escapeText(counted.note)}` : "."}`,
        { approvers: [counted.by.login] },
      );
    }
    const standIn = standInRole(subject, demand(item));
    const wanted = standIn ? { role: standIn, independent: true } : demand(item);
    const suppliers = item.by === AUTHOR ? undefined : whoCould(subject, "comment", [wanted]);
    const anyone = standIn ? `In place of the code owners, an independent ${standIn}` : "A holder";
    const named = describeWhoCould(suppliers ?? { who: subject.pull && [subject.pull.opener.login] });
    const holder = named && !standIn && !suppliers?.othersCould ? named : `${anyone}${named && ` (${named})`}`;
    const says = `${holder} can attest by commenting ${code(`/relic attest ${item.attest} ${head}`)}`;
    const doubt = !commands.complete || discounted.some(({ why }) => why === "unknown");
    return missing(says, `Get ${item.attest} attested by the role ${item.by}`, { ...suppliers, discounted, doubt });
  },
});
