import type { Charter, Protocol } from "../../gate/formats.js";
import { misspellingsIn } from "../../gate/misspellings.js";
import { describeBinding } from "../../protocol/binding.js";
import { count, names } from "../../protocol/words.js";
import { loadCharter, problemLines, readRuleFile } from "../rule-files.js";
import { plain, printable } from "../terminal.js";
import { type Checked, check, refused } from "./check.js";

interface Options {
  charter?: string;
  json?: boolean;
}

export async function validate(file: string, options: Options): Promise<void> {
  const report = await checkFile(file, options.charter);
  if (options.json) console.log(JSON.stringify(asJson(report), null, 2));
  else console.log(asLines(report, options).join("\n"));
  process.exitCode = report.problems.length > 0 ? 1 : 0;
}

type Report = Checked & { file: string };

async function checkFile(file: string, charterFile: string | undefined): Promise<Report> {
  const read = await readRuleFile(file);
  let charter: Charter | undefined;
  if (charterFile !== undefined) {
    const parsed = await loadCharter(charterFile);
    if (!parsed.ok) return { file: charterFile, ...refused("charter", parsed.problems) };
    charter = parsed.value;
  }
  const checked = "fault" in read ? refused(null, [{ line: 1, message: read.fault }]) : check(file, read.text, charter);
  if (charter && checked.kind === "charter") {
    throw new Error(`${printable(file)} is a charter itself. Leave out --charter.`);
  }
  return { file, ...checked };
}

function wordsOf(protocol: Protocol, proposal: Report["proposal"]): string[] {
  const keepsRepos = proposal?.propose === "amend" && !protocol.repos;
  return describeBinding(protocol, keepsRepos ? "the repositories that it covers now" : undefined).map(plain);
}

function asJson({ file, kind, problems, protocols, proposal, pack, inherited }: Report) {
  return {
    file,
    kind,
    valid: problems.length === 0,
    ...(pack && { hash: pack.hash, roles: pack.roles }),
    problems: problems.map(({ line, message }) => ({ line, message: plain(message) })),
    proposal: proposal && { ...proposal, says: proposal.says.map(plain) },
    protocols: protocols.map((protocol) => {
      const { id, title, hash } = protocol;
      const warnings = misspellingsIn(protocol).map(plain);
      return { id, title, hash, pack: inherited?.get(id), words: wordsOf(protocol, proposal), warnings };
    }),
  };
}

function asLines({ file, kind, problems, protocols, proposal, pack, inherited }: Report, options: Options): string[] {
  const name = printable(file);
  if (problems.length > 0) return problemLines(file, problems);
  const unchecked = [
    pack !== undefined &&
      pack.roles.length > 0 &&
      `A charter that inherits it must define ${names(pack.roles, "and", 100)}.`,
    kind !== "charter" &&
      !pack &&
      options.charter === undefined &&
      "Its roles were not checked. Add --charter FILE for that.",
    kind === "proposal" && "Relic checks its grounds and its checks against GitHub once the issue is open.",
  ].filter((note) => note !== false);
  return [
    `${name} is a valid ${kind}${kind === "charter" || pack ? `, with ${count(protocols.length, "protocol")}` : ""}.`,
    ...(proposal?.says.map(plain) ?? []),
    ...protocols.flatMap((protocol) => [
      "",
      `${protocol.id}: ${printable(protocol.title)}`,
      ...(inherited?.has(protocol.id) ? [printable(`  It is inherited from ${inherited.get(protocol.id)}.`)] : []),
      ...wordsOf(protocol, proposal).map((sentence) => `  ${sentence}`),
      ...misspellingsIn(protocol).map((warning) => `  Warning: ${plain(warning)}`),
    ]),
    ...(unchecked.length > 0 && protocols.length > 0 ? ["", ...unchecked] : []),
  ];
}
