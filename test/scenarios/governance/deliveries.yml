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
  - name: Doubled deliveries count each vote once
    steps:
      - webhooks: twice
      - &x { open: { pr: x, by: ana, files: { src/x.ts: one } } }
      - &y { open: { pr: y, by: ana, files: { src/y.ts: one } } }
      - &proposed { issue: { issue: p, by: ana, proposal: &proposal { propose: adopt, grounds: ["{x}", "{y}"], protocol: &protocol { id: peer-review, title: Peer review, trigger: { paths: ["src/**"] }, evidence: [{ review: reviewer }] } } } }
      - &support { comment: { issue: p, by: bo, body: /relic support } }
      - &dee { comment: { issue: p, by: dee, body: /relic approve } }
      - wait: 4h
      - &in-review { expect: { issue: p, state: review } }
      - &eli { comment: { issue: p, by: eli, body: /relic approve } }
      - &adopted { expect: { issue: p, state: adopted } }
      - expect: { protocols: [peer-review] }
  - name: Votes that arrive before the edit that voided them stay void
    steps:
      - *x
      - *y
      - *proposed
      - webhooks: hold
      - *support
      - *dee
      - *eli
      - edit: { issue: p, by: ana, proposal: &revised { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: peer-review, title: Peer review, evidence: [{ review: reviewer, count: 2 }] } } }
      - webhooks: reverse
      - wait: 4h
      - *in-review
  - name: Votes that arrive before the edit that they followed still count
    steps:
      - *x
      - *y
      - webhooks: hold
      - *proposed
      - edit: { issue: p, by: ana, proposal: *revised }
      - *support
      - *dee
      - *eli
      - webhooks: reverse
      - wait: 3h
      - *adopted
  - name: A rejection ends it, though the next revision arrives first
    steps:
      - *x
      - *y
      - *proposed
      - webhooks: hold
      - comment: { issue: p, by: fay, body: /relic reject }
      - edit: { issue: p, by: ana, proposal: *revised }
      - webhooks: reverse
      - expect: { issue: p, state: rejected }
  - name: A proposal whose every webhook is lost is adopted on time
    steps:
      - *x
      - *y
      - webhooks: lose
      - *proposed
      - *support
      - *dee
      - *eli
      - wait: 179m
      - *in-review
      - wait: 1m
      - *adopted
  - name: The thread is read afresh before adoption
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - wait: 179m
      - webhooks: lose
      - comment: { issue: p, by: fay, body: /relic request-changes }
      - wait: 1h
      - *in-review
  - name: An edit there and back voids the votes, though neither was heard
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - webhooks: lose
      - edit: { issue: p, by: ana, proposal: *revised }
      - edit: { issue: p, by: ana, proposal: *proposal }
      - wait: 4h
      - *in-review
  - name: A comment that is first seen edited is read from its history
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - webhooks: lose
      - comment: { issue: p, by: dee, body: /relic approve, as: vote }
      - edit_comment: { comment: vote, by: ana, body: Gone. }
      - comment: { issue: p, by: eli, body: Hm., as: musing }
      - edit_comment: { comment: musing, by: eli, body: /relic approve }
      - wait: 4h
      - *in-review
      - webhooks: normal
      - &fay { comment: { issue: p, by: fay, body: /relic approve } }
      - *adopted
  - name: An objection that was deleted unheard holds it until its author votes again
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - webhooks: lose
      - comment: { issue: p, by: fay, body: /relic request-changes, as: objection }
      - delete_comment: { comment: objection, by: ana }
      - webhooks: normal
      - wait: 4h
      - expect: { issue: p, state: review, says: [A new vote from fay] }
      - comment: { issue: p, by: fay, body: /relic withdraw }
      - *adopted
  - name: A deleted vote counts once its webhook comes, and a deleted remark holds nothing
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - webhooks: hold
      - comment: { issue: p, by: eli, body: /relic approve, as: vote }
      - delete_comment: { comment: vote, by: ana }
      - comment: { issue: p, by: fay, body: Interesting., as: remark }
      - delete_comment: { comment: remark, by: ana }
      - webhooks: reverse
      - wait: 3h
      - *adopted
  - name: A closing that was never heard still withdraws it
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - webhooks: lose
      - close: { issue: p, by: ana }
      - wait: 4h
      - expect: { issue: p, state: withdrawn }
  - name: The clock runs through a restart and an outage
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - *eli
      - wait: 1h
      - restart: true
      - github: down
      - wait: 3h
      - expect: { protocols: [] }
      - github: up
      - wait: 20m
      - *adopted
  - name: A vote counts once its author has the role, though the team's webhook was lost
    steps:
      - *x
      - *y
      - *proposed
      - *support
      - *dee
      - comment: { issue: p, by: cy, body: /relic approve }
      - wait: 4h
      - webhooks: lose
      - team: { name: maintainers, add: [cy] }
      - wait: 10m
      - *adopted
  - name: Joining the role makes no rejection of an earlier one, and leaving it undoes none that is heard late
    steps:
      - *x
      - *y
      - *proposed
      - comment: { issue: p, by: cy, body: /relic reject }
      - team: { name: maintainers, add: [cy] }
      - expect: { issue: p, state: review, says: [did not hold the role maintainer when] }
      - webhooks: hold
      - comment: { issue: p, by: fay, body: /relic reject too broad }
      - team: { name: maintainers, remove: [fay] }
      - webhooks: reverse
      - expect: { issue: p, state: rejected, says: [too broad] }
  - name: A merge moves a score that is too low at once, or at the next sweep if it goes unheard
    charter: { version: 1, roles: *roles, governance: { approver_role: maintainer, min_score: 0.9 } }
    steps:
      - *x
      - *y
      - open: { pr: held, by: ana, files: { src/held.ts: one } }
      - merge: { pr: held, by: ana }
      - *proposed
      - *support
      - *dee
      - *eli
      - wait: 4h
      - open: { pr: a, by: ana, files: { a.md: one } }
      - merge: { pr: a, by: ana }
      - expect: { issue: p, state: review, score: 0.88 }
      - wait: 10m
      - webhooks: lose
      - open: { pr: b, by: ana, files: { b.md: one } }
      - merge: { pr: b, by: ana }
      - wait: 10m
      - *adopted
