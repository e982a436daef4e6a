import type { openFollowUpsOf } from "../../../../operations/dashboard/emergencies.js";
import { Card, Row, Rows } from "./blocks.js";
import { useAccount } from "./layout.js";
import { Badge } from "./states.js";
import { RelativeTime } from "./text.js";

type FollowUps = Awaited<ReturnType<typeof openFollowUpsOf>>;

export function OpenFollowUps({ of }: { of: FollowUps }) {
  const { links } = useAccount();
  if (of.length === 0) return null;
  const row = ({ repo, pull, title, by, reason, dueAt, overdue, thread }: FollowUps[number]) => (
    <Row
      href={links.github(repo, `issues/${thread}`)}
      title={title}
      aside={<Badge state={overdue ? "overdue" : "due"} />}
    >
      <p class="soft">
        {repo}#{pull} · review due <RelativeTime at={dueAt} /> · called by {by}: {reason}
      </p>
    </Row>
  );
  return (
    <Card title="Emergencies to review">
      <Rows of={of} row={row} />
    </Card>
  );
}
