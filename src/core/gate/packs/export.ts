import { Document, isScalar, visit } from "yaml";
import { isGlobSubset } from "../../protocol/containment.js";
import { contentHash, type PackOrigin, rolesNeeded } from "../../protocol/pack.js";
import { count, names } from "../../protocol/words.js";
import { AS_TEXT, describeProblem } from "../../protocol/yaml.js";
import type { Charter, Protocol } from "../formats.js";
import { sourceWithoutScope } from "../scopes.js";
import { packOf, parsePack } from "./read.js";

/** A protocol on its way into a pack. */
export interface Export {
  protocol: Protocol;
  /** The repositories that it is confined to. */
  repos: string[] | undefined;
  origin: PackOrigin;
  /** The repository that the origin's `url` is in. */
  linksTo?: string | undefined;
}

/** `notes` warn of what may not work in another account, and `fault` says why there is no pack. Both are Markdown. */
export type Exported = { text: string; notes: string[] } | { fault: string };

interface ExportOptions {
  name: string;
  keepRepos?: boolean | undefined;
}

const HEADING = " A pack of Relic's protocols. After an edit, `relic validate` gives the new hash.";
const MENTION = /(^|[^\w.])@\w|#\d/;
const MAX_NAMED = 50;

const isConfined = ({ repos }: Export) => repos !== undefined && repos.join() !== "*";

/** Its `repos`, or its scope's where those are surely no more. */
export function reposOf({ repos, within }: Protocol): string[] | undefined {
  return within?.repos && (!repos || isGlobSubset(within.repos, repos)) ? within.repos : repos;
}

export function exportsOf(charter: Charter): Export[] {
  return charter.protocols.map((protocol) => {
    const pack = packOf(charter, protocol.id);
    return { protocol, repos: reposOf(protocol), origin: pack ? { by: "pack", pack } : { by: "charter" } };
  });
}

export function exportPack(given: readonly Export[], { name, keepRepos = false }: ExportOptions): Exported {
  if (given.length === 0) return { fault: "There is no protocol to export." };
  const all = given.toSorted((a, b) => (a.protocol.id < b.protocol.id ? -1 : 1));
  const protocols = all.map((each) => {
    const { repos: _, id, title, ...rest } = sourceWithoutScope(each.protocol);
    return { id, title, ...(keepRepos && isConfined(each) && { repos: each.repos }), ...rest };
  });
  const origins = all.map((each) => [
    each.protocol.id,
    { ...each.origin, scoped: (isConfined(each) && !keepRepos) || undefined },
  ]);
  const roles = rolesNeeded(all.map(({ protocol }) => protocol));
  const content = asText({ roles, protocols, origins: Object.fromEntries(origins) });
  const head = { pack: name, version: "1" };
  const text = toYaml({ ...head, hash: contentHash({ ...head, ...content }), ...content });

  const parsed = parsePack(text);
  if (parsed.ok) return { text, notes: notesOn(all, roles, keepRepos) };
  const why = parsed.problems.map(describeProblem).join(" ");
  return { fault: `These protocols do not make a valid pack. Export fewer, with \`--repo\`. ${why}` };
}

/** The values as they will be read back. */
export function asText(values: object): Record<string, unknown> {
  return JSON.parse(
    JSON.stringify(values, (_key, value) => (["number", "boolean"].includes(typeof value) ? String(value) : value)),
  );
}

export function toYaml(values: object, heading = HEADING): string {
  const document = new Document(values, AS_TEXT);
  document.commentBefore = heading;
  visit(document, {
    Seq(_key, list) {
      list.flow = list.items.every(isScalar);
    },
    // Each value stays on one line, so that no editor's handling of line ends, tabs or indents can change it.
    Scalar(_key, scalar) {
      if (/[\p{Cc}\p{Z}\uFEFF]/u.test(String(scalar.value).replaceAll(" ", ""))) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({
    lineWidth: 0,
    singleQuote: false,
    doubleQuotedAsJSON: true,
    flowCollectionPadding: false,
  });
}

function notesOn(all: readonly Export[], roles: readonly string[], keepRepos: boolean): string[] {
  const note = (items: readonly string[], say: (listed: string) => string) =>
    items.length > 0 ? [say(names([...new Set(items)], "and", MAX_NAMED))] : [];
  const ids = (some: readonly Export[]) => some.map(({ protocol }) => protocol.id);
  const checks = all
    .flatMap(({ protocol }) => protocol.checks.map(({ name }) => name))
    .filter((name) => !/^\*?$/.test(name));
  const mentioning = all.filter(({ protocol }) => MENTION.test(`${protocol.title} ${protocol.why ?? ""}`));
  return [
    `Exported ${count(all.length, "protocol")}.`,
    ...note(ids(all.filter(isConfined)), (listed) =>
      keepRepos
        ? `Repository names were kept in ${listed}. Where no repository has those names, \`repos\` under \`inherit\` must replace them.`
        : `Repository names were left out of ${listed}, which will cover every repository. Write \`repos\` under \`inherit\`, or export with \`--keep-repos\`.`,
    ),
    ...note(
      ids(all.filter(({ protocol }) => protocol.within)),
      (listed) => `A pack has no scopes, so \`scope\` was left out of ${listed}, and its paths put in the trigger.`,
    ),
    ...note(roles, (listed) => `The pack names no members. A charter that inherits it must define ${listed}.`),
    ...note(checks, (listed) => `It asks for checks by name: ${listed}. One that never reports can hold the gate.`),
    ...note(ids(mentioning), (listed) => `A login or an issue is mentioned in the title or the reason of ${listed}.`),
    ...note(
      all.flatMap(({ linksTo }) => linksTo ?? []),
      (listed) => `Its origins link to ${listed}. Check that those names may be shared.`,
    ),
  ];
}
