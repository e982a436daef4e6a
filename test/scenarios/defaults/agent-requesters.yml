charter:
  version: 1
  roles: { lead: dee }
  agents:
    "coder[bot]": { operator: ana }
    "nightly[bot]": { on_behalf_of: nobody }
    "listed[bot]": {}
  protocols:
    - { id: review, title: Independent review, trigger: { paths: ["src/**"] }, evidence: [{ review: writer }] }
    - id: lead
      title: A review, unless a lead had a hand in it
      trigger: { paths: ["lib/**"] }
      unless: { any_contributor: lead }
      evidence: [{ review: writer }]
    - id: unattended
      title: Work by agents alone is read
      trigger: { paths: ["docs/**"], all_contributors: agent }
      evidence: [{ review: writer }]
scenarios:
  - name: An app with an operator, or that acts for nobody, bars neither assignee nor requester
    steps:
      - open: { pr: a, by: "coder[bot]", assignees: [bo], body: "Requested by: @bo", files: { src/a.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
      - open: { pr: b, by: "nightly[bot]", assignees: [bo], body: "Requested by: @bo", files: { src/b.ts: one } }
      - review: { pr: b, by: bo, state: approve }
      - expect: { pr: b, gate: pass }
  - name: Assigning the approver of an app's work takes the pass back
    steps:
      - open: { pr: a, by: "listed[bot]", files: { src/a.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
      - edit: { pr: a, by: bo, assignees: [bo] }
      - expect: { pr: a, gate: hold }
  - name: An app that only pushed acts for the assignee and the requester
    steps:
      - open: { pr: a, by: ana, assignees: [bo], body: "**Requested by:** Cy Lee (@Cy)", files: { src/a.ts: one } }
      - push: { pr: a, by: "helper[bot]", author: ana, files: { src/a.ts: two } }
      - review: { pr: a, by: bo, state: approve }
      - review: { pr: a, by: cy, state: approve }
      - expect: { pr: a, gate: hold }
      - review: { pr: a, by: dee, state: approve }
      - expect: { pr: a, gate: pass }
  - name: An app that reviews, is assigned or brings in the base acts for nobody there
    steps:
      - open: { pr: a, by: ana, assignees: [bo, "helper[bot]"], body: "Requested by: @bo", files: { src/a.ts: one } }
      - review: { pr: a, by: "helper[bot]", state: approve }
      - land: { files: { other.ts: one } }
      - update: { pr: a, by: "helper[bot]" }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
  - name: The requester is found when the opening was lost and the description edited
    steps:
      - webhooks: lose
      - open: { pr: a, by: "google-labs-jules[bot]", body: "*For task 1 started by @bo*", files: { src/a.ts: one } }
      - edit: { pr: a, by: bo, body: Adds a retry. }
      - webhooks: normal
      - edit: { pr: a, by: bo, body: "Requested by: @cy" }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: hold, says: [contributed to it] }
      - review: { pr: a, by: cy, state: approve }
      - expect: { pr: a, gate: pass }
  - name: The requester follows the commits into another pull request
    steps:
      - open: { pr: a, by: "helper[bot]", body: "Requested by: @bo", files: { src/a.ts: one } }
      - close: { pr: a, by: ana }
      - open: { pr: b, by: ana, same_head_as: a }
      - review: { pr: b, by: bo, state: approve }
      - expect: { pr: b, gate: hold }
  - name: Naming someone as an app's requester or assignee lifts no protocol
    steps:
      - open: { pr: a, by: "helper[bot]", body: "Requested by: @dee", files: { lib/a.ts: one } }
      - expect: { pr: a, gate: hold, unmet: [lead] }
      - open: { pr: b, by: "helper[bot]", assignees: [bo], files: { docs/a.md: one } }
      - expect: { pr: b, gate: hold, unmet: [unattended] }
