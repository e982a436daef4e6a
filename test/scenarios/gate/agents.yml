teams: { core: [ana, bo, cy], security: [bo, sam] }
charter:
  version: 1
  roles:
    reviewer: ["@acme/core", "critic[bot]", "auditor[bot]"]
    security: "@acme/security"
    updater: "renovate[bot]"
  agents:
    "coder[bot]": { operator: ana }
    "critic[bot]": { operator: ana }
    "auditor[bot]": { operator: cy }
    "helper[bot]": { on_behalf_of: assignee }
  protocols:
    - id: agent-work
      title: An agent's change has two independent reviewers
      trigger: { any_contributor: agent }
      unless: { all_contributors: updater, only_paths: [package-lock.json] }
      evidence: [{ review: reviewer, count: 2 }]
    - id: auth
      title: Security and a peer both review authentication
      trigger: { paths: ["auth/**"] }
      evidence: [{ review: reviewer }, { review: security }]
    - {
        id: docs,
        title: Docs get a reader,
        trigger: { paths: ["docs/**"] },
        evidence: [{ review: writer }],
        consequence: advise,
      }
scenarios:
  - name: An agent's operator and its sibling agents are not independent
    steps:
      - open: { pr: a, by: "coder[bot]", files: { src/a.ts: one } }
      - review: { pr: a, by: ana, state: approve }
      - review: { pr: a, by: "critic[bot]", state: approve }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: hold, unmet: [agent-work] }
      - review: { pr: a, by: "auditor[bot]", state: approve }
      - expect: { pr: a, gate: pass }
  - name: A person and their own agent count once
    steps:
      - open: { pr: a, by: "coder[bot]", files: { src/a.ts: one } }
      - review: { pr: a, by: cy, state: approve }
      - review: { pr: a, by: "auditor[bot]", state: approve }
      - expect: { pr: a, gate: hold }
  - name: Whoever asked an agent is not independent, even once unassigned
    steps:
      - open: { pr: a, by: "helper[bot]", assignees: [bo], files: { src/a.ts: one } }
      - edit: { pr: a, by: bo, assignees: [] }
      - review: { pr: a, by: bo, state: approve }
      - review: { pr: a, by: cy, state: approve }
      - expect: { pr: a, gate: hold }
      - review: { pr: a, by: ana, state: approve }
      - expect: { pr: a, gate: pass }
  - name: An exemption ends when someone else pushes
    steps:
      - open: { pr: a, by: "renovate[bot]", files: { package-lock.json: one } }
      - expect: { pr: a, gate: pass }
      - push: { pr: a, by: zed, files: { package-lock.json: two } }
      - expect: { pr: a, gate: hold, unmet: [agent-work] }
  - name: One person in two roles fills one of them
    steps:
      - open: { pr: a, by: ana, files: { auth/a.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: hold, unmet: [auth] }
      - review: { pr: a, by: cy, state: approve }
      - expect: { pr: a, gate: pass }
  - name: Advice is shown and never holds, and an app is not a writer
    steps:
      - open: { pr: a, by: ana, files: { docs/a.md: one } }
      - review: { pr: a, by: "stranger[bot]", state: approve }
      - expect: { pr: a, gate: pass, advised: [docs] }
      - review: { pr: a, by: zed, state: approve }
      - expect: { pr: a, gate: pass, advised: [] }
