import { MAX_PROTOCOLS, TOO_MANY_PROTOCOLS } from "../../protocol/charter.js";
import { type Inheritance, isBuiltIn } from "../../protocol/inherit.js";
import { code } from "../../protocol/markdown.js";
import { type Pack as PackOf, packSchema } from "../../protocol/pack.js";
import { roleFault } from "../../protocol/roles.js";
import { scopeFaults } from "../../protocol/scopes.js";
import { names } from "../../protocol/words.js";
import { type Parsed, type Problem, parseYaml } from "../../protocol/yaml.js";
import { type Charter, type Protocol, parseCharter, protocolFormat } from "../formats.js";
import { inScope } from "../scopes.js";
import type { RuleFile } from "../snapshot.js";

export type Pack = PackOf<Protocol>;

/** Gives the pack of a built-in name or at a path. Undefined where there is none. */
export type PackSource = (name: string) => RuleFile | undefined;

const packFormat = packSchema(protocolFormat);
const MAX_PROBLEMS = 20;

export const NO_SUCH_PACK =
  "There is no such file. Add it, or correct its path, which starts at the repository's root.";

export function parsePack(text: string): Parsed<Pack> {
  return parseYaml(text, packFormat);
}

export function readPack(file: RuleFile = { fault: NO_SUCH_PACK }): Parsed<Pack> {
  return "text" in file ? parsePack(file.text) : { ok: false, problems: [{ line: 1, message: file.fault }] };
}

interface ReadOptions {
  /** Whose charter it is. */
  account?: string | undefined;
  /** Whether that is a person's account. */
  personal?: boolean | undefined;
  /** The charter that it would replace. */
  inForce?: Charter | undefined;
}

/** A charter with its packs read: its `protocols` are the inherited ones, and then its own. */
export function readCharter(
  text: string,
  source: PackSource,
  { account, personal, inForce }: ReadOptions = {},
): Parsed<Charter> {
  const parsed = parseCharter(text, account, personal);
  if (!parsed.ok) return parsed;
  const charter = parsed.value;
  const givenIn = new Map(charter.protocols.map(({ id }) => [id, "the charter's `protocols`"]));
  const problems: Problem[] = [];
  const packs: Charter["packs"] = [];
  const inherited: Protocol[] = [];

  for (const [index, entry] of charter.inherit.entries()) {
    const name = entry.pack;
    const refuse = (message: string, where = "") =>
      problems.push({ line: parsed.lineOf(["inherit", index, "pack"]), message: `${code(name)}${where}: ${message}` });
    if (charter.inherit.findIndex(({ pack }) => pack === name) < index) {
      refuse("This pack is inherited twice. Keep one entry.");
      continue;
    }
    const file = pinnedBuiltIn(entry, inForce) ?? source(name) ?? { fault: NO_SUCH_PACK };
    if ("fault" in file) {
      refuse(file.fault);
      continue;
    }
    const pack = parsePack(file.text);
    if (!pack.ok) {
      for (const { line, message } of pack.problems) refuse(message, `, line ${line}`);
      continue;
    }
    const ids = pack.value.protocols.map(({ id }) => id);
    for (const message of inheritanceProblems(entry, pack.value, charter, givenIn)) refuse(message);
    for (const id of ids) givenIn.set(id, code(name));
    packs.push({ name, text: file.text, hash: pack.value.hash, ids });
    inherited.push(...pack.value.protocols.map((protocol) => inScope(withOverrides(entry, protocol), charter.scopes)));
  }

  const protocols = [...inherited, ...charter.protocols];
  if (protocols.length > MAX_PROTOCOLS)
    problems.push({ line: parsed.lineOf(["inherit"]), message: `\`inherit\`: ${TOO_MANY_PROTOCOLS}` });
  if (problems.length > 0) return { ok: false, problems: problems.slice(0, MAX_PROBLEMS) };
  return { ...parsed, value: { ...charter, protocols, packs } };
}

/** An account keeps the edition of a built-in pack that it first took, until its charter names another hash. */
function pinnedBuiltIn({ pack, hash }: Inheritance, inForce: Charter | undefined): RuleFile | undefined {
  const pinned = isBuiltIn(pack) ? inForce?.packs.find(({ name }) => name === pack) : undefined;
  return pinned && (hash ?? pinned.hash) === pinned.hash ? { text: pinned.text } : undefined;
}

/** What is wrong, if the charter lacks a role that the pack needs. */
export function undefinedRoles(pack: Pack, charter: Charter): string | undefined {
  const roles = pack.roles.filter((role) => roleFault(role, charter.roles));
  if (roles.length === 0) return undefined;
  const [noun, pronoun] = roles.length > 1 ? ["roles", "them"] : ["role", "it"];
  return `It needs the ${noun} ${names(roles, "and", 30)}, which the charter does not define. Add ${pronoun} under the charter's \`roles\`.`;
}

function* inheritanceProblems(entry: Inheritance, pack: Pack, charter: Charter, givenIn: ReadonlyMap<string, string>) {
  if (entry.hash !== undefined && entry.hash !== pack.hash) {
    yield `This is not the edition that \`hash\` names. To take it, write ${code(`hash: ${pack.hash}`)}.`;
  }
  const lacking = undefinedRoles(pack, charter);
  if (lacking) yield lacking;
  for (const protocol of pack.protocols) {
    for (const { message } of scopeFaults(charter, protocol)) yield `Its protocol ${code(protocol.id)}: ${message}`;
  }
  for (const { id } of pack.protocols.filter((each) => givenIn.has(each.id))) {
    yield `Its protocol ${code(id)} is also in ${givenIn.get(id)}. Rename or remove one.`;
  }
}

function withOverrides({ repos, consequence }: Inheritance, protocol: Protocol): Protocol {
  if (!repos && !consequence) return protocol;
  return protocolFormat.parse({
    ...Object(protocol.source),
    ...(repos && { repos }),
    ...(consequence && { consequence }),
  });
}

/** The packs that a charter names, whether or not they can be read. */
export function packsNamedIn(file: RuleFile): string[] {
  const parsed = "text" in file ? parseCharter(file.text) : undefined;
  return parsed?.ok ? [...new Set(parsed.value.inherit.map(({ pack }) => pack))] : [];
}

/** The pack that a charter has a protocol from, if it is not its own. */
export function packOf(charter: Charter, id: string): string | undefined {
  return charter.packs.find(({ ids }) => ids.includes(id))?.name;
}
