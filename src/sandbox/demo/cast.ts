export const ORG = "example-org";
export const REPO = `${ORG}/shop`;

export const OWNER = "owner-1";
export const MAINTAINERS = ["maintainer-1", "maintainer-2"] as const;
export const REVIEWER = "reviewer-1";
export const OPERATORS = ["operator-1", "operator-2"] as const;
export const AGENTS = ["agent-1[bot]", "agent-2[bot]"] as const;

export const MEMBERS = [OWNER, ...MAINTAINERS, REVIEWER, ...OPERATORS, ...AGENTS];

export const TEAMS = { maintainers: [...MAINTAINERS], reviewers: [REVIEWER, ...OPERATORS] };

export const CHARTER = `version: 1
roles:
  maintainer: "@${ORG}/maintainers"
  reviewer: "@${ORG}/reviewers"
agents:
  "${AGENTS[0]}": { operator: ${OPERATORS[0]} }
  "${AGENTS[1]}": { operator: ${OPERATORS[1]} }
governance:
  approver_role: maintainer
`;

export const PROTOCOL_ID = "fresh-and-reviewed";

export function proposalCiting(first: number, second: number): string {
  return `#${first} and #${second} were green apart and broke main together.

\`\`\`yaml
propose: adopt
grounds: ["#${first}", "#${second}"]
protocol:
  id: ${PROTOCOL_ID}
  title: Source changes need a fresh test run and an independent reviewer
  trigger: { paths: ["src/**"] }
  evidence:
    - { check: test, fresh: base }
    - { review: reviewer }
\`\`\`
`;
}
