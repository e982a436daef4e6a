charter:
  version: 1
  protocols:
    - { id: review, title: Independent review, trigger: { paths: ["src/**"] }, evidence: [{ review: writer }] }
    - { id: own, title: One author, trigger: { paths: ["lib/**"] }, evidence: [{ sole_author: true }] }
    - { id: agents, title: Agents, trigger: { paths: ["docs/**"], any_contributor: agent }, evidence: [{ review: writer }] }
    - { id: people, title: People, trigger: { paths: ["people/**"], all_contributors: human }, evidence: [{ review: writer }] }
    - id: no-agent
      title: A review, unless an agent helped
      trigger: { paths: ["no-agent/**"] }
      unless: { any_contributor: agent }
      evidence: [{ review: writer }]
    - id: not-by-hand
      title: A review, unless people wrote all of it
      trigger: { paths: ["by-hand/**"] }
      unless: { all_contributors: human }
      evidence: [{ review: writer }]
scenarios:
  - name: Each kind of mark makes it an agent's work
    steps:
      - open: { pr: a, by: ana, author: Copilot, files: { docs/a.md: one } }
      - expect: { pr: a, gate: hold, unmet: [agents] }
      - open: { pr: b, by: ana, author: claude, files: { docs/b.md: one } }
      - expect: { pr: b, gate: hold, unmet: [agents] }
      - open: { pr: c, by: ana, author: cursoragent@cursor.com, files: { docs/c.md: one } }
      - expect: { pr: c, gate: hold, unmet: [agents] }
      - open: { pr: d, by: ana, branch: codex/retry, files: { docs/d.md: one } }
      - expect: { pr: d, gate: hold, unmet: [agents], says: [Codex] }
      - open: { pr: e, by: ana, body: "https://chatgpt.com/codex/tasks/task_e_1", files: { docs/e.md: one } }
      - edit: { pr: e, by: ana, body: Nothing. }
      - comment: { pr: e, by: ana, body: /relic recheck }
      - expect: { pr: e, gate: hold, unmet: [agents] }
  - name: A task link that is edited in takes the pass back
    steps:
      - open: { pr: a, by: ana, branch: docs/codex/setup, body: About Codex., files: { docs/a.md: one } }
      - expect: { pr: a, gate: pass }
      - edit: { pr: a, by: ana, body: "https://chatgpt.com/codex/tasks/task_e_1" }
      - expect: { pr: a, gate: hold, unmet: [agents] }
  - name: A mark lifts no protocol
    steps:
      - open: { pr: a, by: ana, coauthors: [noreply@anthropic.com], files: { people/a: one, no-agent/a: one } }
      - expect: { pr: a, gate: hold, unmet: [people, no-agent] }
      - open: { pr: b, by: ana, author: "claude[bot]", branch: codex/b, files: { people/b: one, no-agent/b: one } }
      - expect: { pr: b, gate: hold, unmet: [people, no-agent] }
      - open: { pr: c, by: "helper[bot]", files: { people/c: one, no-agent/c: one } }
      - expect: { pr: c, gate: pass }
  - name: A mark ends an exemption for people's work
    steps:
      - open: { pr: a, by: ana, files: { by-hand/a: one } }
      - expect: { pr: a, gate: pass }
      - push: { pr: a, by: ana, coauthors: [claude], files: { by-hand/a: two } }
      - expect: { pr: a, gate: hold }
      - open: { pr: b, by: ana, branch: codex/b, files: { by-hand/b: one } }
      - expect: { pr: b, gate: hold }
  - name: A tool that is a commit's author is a second author
    steps:
      - open: { pr: a, by: ana, coauthors: [Copilot, claude], branch: codex/a, files: { lib/a.ts: one } }
      - expect: { pr: a, gate: pass }
      - push: { pr: a, by: ana, author: claude, files: { lib/a.ts: two } }
      - expect: { pr: a, gate: hold, unmet: [own] }
  - name: A tool that is only a co-author bars no assignee
    steps:
      - open: { pr: a, by: ana, assignees: [bo], coauthors: [Copilot, "claude[bot]"], files: { src/a.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
