teams: { core: [bo, cy], maintainers: [dee, eli, fay] }
outsiders: [olga]
charter:
  version: 1
  roles: &roles { reviewer: "@acme/core", maintainer: "@acme/maintainers" }
  agents:
    "coder[bot]": { operator: ana }
    "deputy[bot]": { operator: dee }
    "copilot[bot]": { on_behalf_of: assignee }
  governance: { approver_role: maintainer }
scenarios:
  - name: Opposition lowers the score, and a tie is not a majority
    steps:
      - &x { open: { pr: x, by: ana, files: { src/x.ts: one } } }
      - &y { open: { pr: y, by: ana, files: { src/y.ts: one } } }
      - &proposed { issue: { issue: p, by: ana, proposal: &proposal { propose: adopt, grounds: ["{x}", "{y}"], protocol: &protocol { id: peer-review, title: Peer review, trigger: { paths: ["src/**"] }, evidence: [{ review: reviewer }] } } } }
      - &support { comment: { issue: p, by: bo, body: /relic support } }
      - &dee { comment: { issue: p, by: dee, body: /relic approve } }
      - &eli { comment: { issue: p, by: eli, body: /relic approve } }
      - comment: { issue: p, by: cy, body: /relic oppose too slow }
      - expect: { issue: p, score: 0.88, says: [too slow] }
      - comment: { issue: p, by: gus, body: /RELIC OPPOSE }
      - wait: 4h
      - expect: { issue: p, state: review, score: 0.83, says: [More support than opposition] }
      - comment: { issue: p, by: gus, body: /relic support }
      - &adopted { expect: { issue: p, state: adopted } }
  - name: The proposer can take back their support
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - comment: { issue: p, by: ana, body: /relic withdraw }
      - wait: 4h
      - expect: { issue: p, state: review, says: [1 more supporter] }
  - name: One comment can both support and approve
    steps:
      - *x
      - *y
      - *proposed
      - *dee
      - comment: { issue: p, by: eli, body: "/relic support\n/relic approve" }
      - wait: 3h
      - *adopted
  - name: A command that does not count gets its reason
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - comment: { issue: p, by: cy, body: /relic reject }
      - comment: { issue: p, by: eli, body: /relic approve 0123abc }
      - comment: { issue: p, by: fay, body: /relic aprove }
      - comment: { issue: p, by: olga, body: /relic oppose }
      - wait: 4h
      - expect: { issue: p, state: review, score: 1.00, says: [only a holder of the role maintainer, 0123abc, "Did you mean approve?", olga is not a member] }
  - name: A change request holds until its own author approves
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - comment: { issue: p, by: fay, body: /relic request-changes narrow it }
      - comment: { issue: p, by: dee, body: /relic approve }
      - wait: 4h
      - expect: { issue: p, state: review, says: [narrow it] }
      - &fay { comment: { issue: p, by: fay, body: /relic approve } }
      - *adopted
  - name: A change request replaces its author's approval, and goes with its revision
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - comment: { issue: p, by: eli, body: /relic request-changes }
      - wait: 4h
      - expect: { issue: p, state: review, says: [1 more approval] }
      - edit: { issue: p, by: ana, proposal: &revised { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: peer-review, title: Peer review, evidence: [{ review: reviewer, count: 2 }] } } }
      - *support
      - *dee
      - *fay
      - wait: 3h
      - *adopted
  - name: Going back to an earlier text revives none of its votes
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - edit: { issue: p, by: ana, proposal: *revised }
      - edit: { issue: p, by: ana, proposal: *proposal }
      - wait: 4h
      - expect: { issue: p, state: review, says: [voided 3 earlier votes] }
  - name: Whoever changes the block cannot approve, and the opener does not support their text
    steps:
      - *x
      - *y
      - *proposed
      - edit: { issue: p, by: dee, proposal: *revised }
      - *support
      - *dee
      - *eli
      - wait: 4h
      - expect: { issue: p, state: review, says: [co-proposer, 1 more supporter, 1 more approval] }
      - *fay
      - &in-review { expect: { issue: p, state: review } }
      - comment: { issue: p, by: ana, body: /relic support }
      - *adopted
  - name: Changing the prose or the layout makes no co-proposer
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - edit: { issue: p, by: dee, body: Tidied., proposal: "# tidier\ngrounds:\n  - '{x}'\n  - '{y}'\npropose: adopt\nprotocol:\n  title: Peer review\n  id: peer-review\n  evidence:\n    - review: reviewer\n  trigger:\n    paths:\n      - src/**\n" }
      - wait: 3h
      - *adopted
  - name: An agent and its operator approve once
    charter: { version: 1, roles: { reviewer: "@acme/core", maintainer: [dee, eli, "deputy[bot]"] }, agents: { "deputy[bot]": { operator: dee } }, governance: { approver_role: maintainer } }
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - comment: { issue: p, by: "deputy[bot]", body: /relic approve }
      - wait: 4h
      - expect: { issue: p, state: review, says: [count once] }
      - *eli
      - *adopted
  - name: Everyone ever assigned proposes with an agent that acts for its assignees
    steps:
      - *x
      - *y
      - issue: { issue: p, by: "copilot[bot]", assignees: [dee], proposal: *proposal }
      - edit: { issue: p, by: dee, assignees: [] }
      - *support
      - *dee
      - *eli
      - wait: 4h
      - *in-review
      - *fay
      - *adopted
  - name: Roles are resolved when the votes are counted
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - team: { name: maintainers, remove: [eli] }
      - wait: 4h
      - *in-review
      - team: { name: maintainers, add: [eli] }
      - *adopted
  - name: A holder of a role is a member without write access, and an unlisted app is not
    teams: { core: [bo, cy, olga], maintainers: [dee, eli, fay] }
    steps:
      - *x
      - *y
      - *proposed
      - *dee
      - *eli
      - comment: { issue: p, by: "stranger[bot]", body: /relic support }
      - wait: 4h
      - *in-review
      - comment: { issue: p, by: olga, body: /relic support }
      - *adopted
  - name: An outsider's proposal goes to review when they join, and its review starts then
    steps:
      - *x
      - *y
      - issue: { issue: p, by: olga, proposal: *proposal }
      - *support
      - *dee
      - *eli
      - wait: 4h
      - expect: { issue: p, state: none, says: [Only members can propose, write access] }
      - team: { name: core, add: [olga] }
      - *in-review
      - wait: 3h
      - *adopted
  - name: With too few independent approvers it names the setting, and lowers nothing
    charter: null
    steps:
      - *x
      - *y
      - issue: { issue: p, by: root, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: peers, title: Peers, evidence: [{ review: writer }] } } }
      - *support
      - comment: { issue: p, by: root, body: /relic approve }
      - wait: 4h
      - expect: { issue: p, state: review, says: [too few independent approvers, governance.approvers, governance.independent] }
  - name: A lone maintainer adopts their own proposal where the charter allows it
    charter: { version: 1, roles: *roles, governance: { supporters: 1, approvers: 1, review_steps: 0, independent: false } }
    steps:
      - *x
      - *y
      - issue: { issue: p, by: root, proposal: *proposal }
      - *in-review
      - comment: { issue: p, by: root, body: /relic approve }
      - *adopted
  - name: Closing the issue withdraws it
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - close: { issue: p, by: ana }
      - wait: 4h
      - expect: { issue: p, state: withdrawn }
      - expect: { protocols: [] }
  - name: Nothing revives a rejected proposal
    steps:
      - *x
      - *y
      - *proposed
      - comment: { issue: p, by: fay, body: /relic reject not now }
      - comment: { issue: p, by: fay, body: /relic withdraw }
      - edit: { issue: p, by: ana, proposal: *revised }
      - team: { name: maintainers, remove: [fay] }
      - *support
      - *dee
      - *eli
      - wait: 4h
      - expect: { issue: p, state: rejected, says: [not now] }
  - name: A rejection that was taken back does not come alive with a later role
    steps:
      - *x
      - *y
      - *proposed
      - comment: { issue: p, by: cy, body: /relic reject }
      - comment: { issue: p, by: cy, body: /relic withdraw }
      - team: { name: maintainers, add: [cy] }
      - *in-review
  - name: Nothing done to an adopted issue changes the protocol
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - wait: 3h
      - edit: { issue: p, by: ana, proposal: *revised, labels: ["relic:review"] }
      - comment: { issue: p, by: fay, body: /relic reject }
      - *adopted
      - review: { pr: x, by: bo, state: approve }
      - expect: { pr: x, gate: pass }
      - expect: { pr: y, gate: hold, unmet: [peer-review] }
  - name: Taking the block out takes the label off
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - edit: { issue: p, by: ana, body: Never mind., proposal: null }
      - wait: 4h
      - expect: { issue: p, state: none }
      - edit: { issue: p, by: ana, proposal: *proposal }
      - wait: 4h
      - *in-review
