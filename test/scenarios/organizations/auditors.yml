scenarios:
  - name: The charter's check tells of new auditors, and holds a role that is not defined or means everyone
    charter: { version: 1, roles: { auditor: eve } }
    steps:
      - open: { pr: a, by: ana, repo: .github, files: { .github/relic.yml: "version: 1\nroles: { auditor: eve }\nauditors: auditor\n" } }
      - expect: { pr: a, says: ["may then read the audit of every repository"] }
      - open: { pr: b, by: ana, repo: .github, files: { .github/relic.yml: "version: 1\nauditors: nobody\n" } }
      - expect: { pr: b, gate: hold, says: ["is not defined"] }
      - open: { pr: c, by: ana, repo: .github, files: { .github/relic.yml: "version: 1\nauditors: human\n" } }
      - expect: { pr: c, gate: hold, says: ["names no fixed group"] }

  - name: An auditor has no vote
    outsiders: [eve]
    charter: { version: 1, roles: { auditor: eve }, auditors: auditor }
    steps:
      - open: { pr: x, by: ana, files: { x.ts: one } }
      - open: { pr: y, by: ana, files: { y.ts: one } }
      - issue: { issue: p, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: small, title: Small, evidence: { max_lines: 9 } } } }
      - comment: { issue: p, by: eve, body: /relic oppose from the auditor }
      - wait: 5m
      - expect: { issue: p, says: ["is not a member"] }
