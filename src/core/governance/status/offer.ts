import { stringify } from "yaml";
import type { Protocol } from "../../gate/formats.js";
import { confinementOf } from "../../gate/rulebook.js";
import { code, fenced } from "../../protocol/markdown.js";
import { AS_TEXT } from "../../protocol/yaml.js";
import { isLocal } from "../coverage.js";
import { narrowerInForce } from "../novelty.js";
import { parseProposal } from "../proposal.js";
import type { ProposalReview } from "./review.js";

const MAX_LENGTH = 12_000;
/** An amendment replaces every key, so it repeats those of these that the adoption does not give. */
const KEPT_KEYS = ["responsible", "request_review", "reassign", "amendment", "retirement"];

const keysOf = ({ source }: Protocol): Record<string, unknown> => ({ ...Object(source) });

/** A ground as it is written in another repository. */
const withRepository = (written: string, name: string) =>
  written.replace(/^#?(\d{1,6})$|^#(\d+)$/, `${name}#$1$2`).replace(/^[0-9a-f]{7,64}$/i, `${name}@$&`);

/** For an adoption that asks the same as a protocol in force on more pull requests: the amendment to write instead. */
export function amendmentOffer({ proposal, validation: { location, covered } }: ProposalReview): string[] {
  const found = proposal.propose === "adopt" && narrowerInForce(proposal.protocol, location, covered);
  if (!found) return [];
  const { protocol: old, origin } = found.inForce;
  const isHere = !isLocal(location) || confinementOf(origin) === location.repository.id;
  const { id: _, repos = ["*"], ...proposed } = keysOf(proposal.protocol);
  const kept = Object.entries(keysOf(old)).filter(([key]) => KEPT_KEYS.includes(key) && !(key in proposed));
  const amendment = {
    propose: "amend",
    grounds: proposal.grounds.map(({ written }) =>
      isHere ? written : withRepository(written, location.repository.name),
    ),
    protocol: { id: old.id, ...proposed, ...(found.coversMore && { repos }), ...Object.fromEntries(kept) },
  };
  const block = fenced("yaml", stringify(amendment, { ...AS_TEXT, lineWidth: 0 }));
  const lead = `${code(old.id)} is in force, and asks the same on fewer pull requests. Amending it would leave one protocol in place of two.`;
  const where = isHere
    ? "in place of this issue's block"
    : "into a new issue in the home repository, beside the charter";
  const reach = found.coversMore ? "" : ` It keeps the repositories of ${code(old.id)}.`;
  const fits = block.length <= MAX_LENGTH && parseProposal(block).ok;
  return ["#### It could be an amendment", ...(fits ? [`${lead} Paste this ${where}.${reach}`, block] : [lead])];
}
