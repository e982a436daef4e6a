import { stringify } from "yaml";
import { type Protocol, protocolFormat } from "../gate/formats.js";
import { protocolContextOf } from "../gate/judge.js";
import { findBlock } from "../governance/block.js";
import { type Intent, parseProposal } from "../governance/proposal.js";
import { fenced, truncate } from "../protocol/markdown.js";
import { count } from "../protocol/words.js";
import { describeEpisode, type Episode, NOUNS } from "./episode.js";
import { freeId } from "./ids.js";
import { describePattern, globOf, type Pattern } from "./patterns.js";
import { hasRemedy, REMEDIES, type Remedy } from "./remedies.js";
import { loosenProtocol } from "./repairs.js";

const MAX_GROUNDS = 8;

/** A proposal that a member can submit as it stands. */
export interface Draft {
  propose: Intent;
  protocol: Protocol;
  /** The title and body, and the block alone. */
  title: string;
  body: string;
  yaml: string;
  /** Whether its backtest separates the causes of friction from the rest, in Markdown. */
  says?: string;
}

export interface DraftContext<Each extends Episode = Episode> {
  /** Undefined for a clone, whose name on GitHub may be another. */
  repository?: string;
  /** The protocols that cover the repository, and when each last changed. */
  inForce: readonly { protocol: Protocol; since: number }[];
  takenIds: readonly string[];
  reviewer: string;
  /** The role to let waive a protocol that is being bypassed. */
  waiver: string;
  cite(episode: Each): string[];
  /** Whether a proposal of it would pass the test of novelty. */
  isNew(protocol: Protocol): boolean;
}

export function draftOf(propose: Intent, protocol: Protocol, grounds: string[], reasons: string[]): Draft {
  const source = propose === "retire" ? { id: protocol.id } : protocol.source;
  const yaml = stringify({ propose, ...(grounds.length > 0 && { grounds }), protocol: source }, { lineWidth: 0 });
  const verb = { adopt: "Adopt", amend: "Amend", retire: "Retire" }[propose];
  const body = [...reasons, fenced("yaml", yaml)].join("\n\n");
  return { propose, protocol, yaml, title: `${verb} ${protocol.id}`, body };
}

function applies(protocol: Protocol, { kind, episodes }: Pattern, remedy: Remedy): boolean {
  const keys = ["paths", ...Object.keys(remedy.trigger ?? {})];
  const { matchesPaths: admits } = protocolContextOf(protocol);
  return (
    protocol.consequence === "block" &&
    protocol.trigger.every((key) => keys.includes(key.kind)) &&
    episodes.every(
      ({ paths }) => paths.length === 0 || (kind === "interface_collision" ? paths.every(admits) : paths.some(admits)),
    )
  );
}

/** For a collision, the globs must cover the files of both pull requests, wherever they are. */
function globsOf({ kind, place, episodes }: Pattern): string[] {
  const folders = episodes.flatMap(({ paths }) => paths.map((path) => path.replace(/(?<=\/)[^/]*$/, "")));
  const globs = (kind === "interface_collision" ? [...new Set(folders)].sort() : [place]).map(globOf);
  return globs.every((glob) => glob !== undefined) ? globs : [];
}

function adoption(pattern: Pattern, remedy: Remedy, context: Omit<DraftContext, "cite">): Protocol | undefined {
  const { check: name, app = "" } = pattern.episodes.find(({ facts }) => facts.check)?.facts ?? {};
  const evidence = remedy.evidence({
    reviewer: context.reviewer,
    check: name === undefined ? undefined : { name, app },
  });
  const isAddressed = context.inForce.some(
    ({ protocol }) => applies(protocol, pattern, remedy) && hasRemedy(protocol, remedy, pattern.about),
  );
  if (!evidence || isAddressed) return undefined;
  const paths = globsOf(pattern);
  const trigger = { ...(paths.length > 0 && { paths }), ...remedy.trigger };
  const where = paths.length === 1 ? ` for ${paths[0]}` : "";
  return protocolFormat.safeParse({
    id: freeId(
      [remedy.name, pattern.about, pattern.place || context.repository].filter(Boolean).join("-"),
      context.takenIds,
    ),
    title: truncate(`${remedy.title}${where}`, 200),
    why: `There have been ${count(pattern.episodes.length, ...NOUNS[pattern.kind])} here.`,
    ...(context.repository !== undefined && { repos: [context.repository] }),
    ...(Object.keys(trigger).length > 0 && { trigger }),
    evidence,
  }).data;
}

/** The protocol from a member's report, if the report contains a proposal to adopt one. */
function reportedProtocol({ episodes }: Pattern, takenIds: readonly string[]): Protocol | undefined {
  const parsed = episodes.flatMap(({ facts: { text = "" } }) => (findBlock(text) ? [parseProposal(text)] : []));
  const [protocol] = parsed.flatMap((each) => (each.ok && each.value.propose === "adopt" ? [each.value.protocol] : []));
  return protocol && !takenIds.includes(protocol.id) ? protocol : undefined;
}

/** A draft's grounds, and the paragraphs that tell of them. */
export function groundsOf<Each extends Episode>(pattern: Pattern<Each>, cite: DraftContext<Each>["cite"]) {
  const cited = pattern.episodes.slice(0, MAX_GROUNDS);
  const grounds = [...new Set(cited.flatMap(cite))].slice(0, MAX_GROUNDS);
  const reasons = [`${describePattern(pattern)}:`, cited.map((each) => `- ${describeEpisode(each)}`).join("\n")];
  return { grounds, reasons };
}

/** Empty if the protocols in force already address the pattern. */
export function draftsFor<Each extends Episode>(pattern: Pattern<Each>, context: DraftContext<Each>): Draft[] {
  const { grounds, reasons } = groundsOf(pattern, context.cite);
  if (pattern.kind === "bypass") {
    const bypassed = context.inForce.find(({ protocol }) => protocol.id === pattern.about);
    const since = pattern.episodes.filter(({ at }) => bypassed && at >= bypassed.since);
    const amended = bypassed && since.length > 1 ? loosenProtocol(bypassed.protocol, context.waiver) : undefined;
    return amended && context.isNew(amended) ? [draftOf("amend", amended, grounds, reasons)] : [];
  }
  const own = reportedProtocol(pattern, context.takenIds);
  const offered = REMEDIES.filter(({ kind }) => kind === pattern.kind).map((each) => adoption(pattern, each, context));
  return (own ? [own] : offered).flatMap((protocol) =>
    protocol && context.isNew(protocol) ? [draftOf("adopt", protocol, grounds, reasons)] : [],
  );
}
