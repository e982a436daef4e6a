import type { Kind } from "../../../../core/ranking/candidate.js";
import type { Output } from "../../../../operations/api/operations.js";
import type { Links } from "../links.js";
import { Empty, Row, Rows } from "./blocks.js";
import { ClaimButton } from "./claim-button.js";
import { useAccount } from "./layout.js";
import { Markdown } from "./text.js";

type Action = Output<"next">["actions"][number];

const ACTIONS: Record<Kind, [name: string, on: "pull" | "proposal" | "draft" | "issue"]> = {
  merge: ["merge", "pull"],
  re_review: ["review again", "pull"],
  review: ["review", "pull"],
  attest: ["attest", "pull"],
  review_emergency: ["review", "issue"],
  answer_feedback: ["answer", "pull"],
  fix_check: ["fix", "pull"],
  update_branch: ["update", "pull"],
  rerun_check: ["rerun", "pull"],
  review_proposal: ["review", "proposal"],
  vote: ["vote", "proposal"],
  revise_proposal: ["revise", "proposal"],
  amend: ["amend", "draft"],
  propose: ["propose", "draft"],
  take_issue: ["take", "issue"],
};

function linkTo({ action, repo, number, call }: Action, links: Links): string {
  const [, on] = ACTIONS[action as Kind];
  if (number === null || on === "draft") {
    return links.page("workbench", { repo, draft: call.via === "relic" ? String(call.input.draft) : undefined });
  }
  return on === "issue" ? links.github(repo, `issues/${number}`) : links[on](repo, number);
}

export function ActionList({ actions }: { actions: readonly Action[] }) {
  const { links } = useAccount();
  const badge = ({ action, repo, number }: Action) =>
    action === "take_issue" && number !== null ? (
      <ClaimButton repo={repo} number={number} />
    ) : (
      <span class="badge info">{ACTIONS[action as Kind][0]}</span>
    );
  const row = (each: Action) => (
    <Row href={linkTo(each, links)} title={each.title} aside={badge(each)}>
      <p class="soft">
        {each.repo}
        {each.number && `#${each.number}`} · <Markdown text={each.says} />
      </p>
    </Row>
  );
  return (
    <Rows of={actions} row={row}>
      <Empty title="Nothing waits on you">Reviews, votes and fixes that you can give are listed here.</Empty>
    </Rows>
  );
}
