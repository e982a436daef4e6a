teams: { core: [bo, cy] }
files: { src/b.ts: one }
charter:
  version: 1
  roles: { reviewer: "@acme/core" }
  protocols:
    - { id: peer-review, title: Peer review, evidence: [{ review: reviewer }, { check: test, fresh: base }] }
scenarios:
  - name: A pusher whose webhook was lost is still a contributor
    steps:
      - &open { open: { pr: a, by: ana, files: { src/a.ts: one } } }
      - webhooks: lose
      - push: { pr: a, by: bo, author: ana, files: { src/a.ts: two } }
      - webhooks: normal
      - push: { pr: a, by: ana, files: { src/a.ts: three } }
      - &check { check: { pr: a, name: test } }
      - &approve { review: { pr: a, by: bo, state: approve } }
      - expect: { pr: a, gate: hold, says: [contributed] }
  - name: So is one whose lost push was undone by a lost force push
    steps:
      - webhooks: lose
      - *open
      - wait: 10m
      - push: { pr: a, by: bo, author: ana, files: { src/a.ts: two } }
      - reset: { pr: a, by: ana, commit: 1 }
      - webhooks: normal
      - *approve
      - expect: { pr: a, gate: hold, says: [contributed] }
  - name: The sweep finds a rerun, a moved base, a twin and a member who left
    steps:
      - *open
      - *check
      - *approve
      - webhooks: lose
      - &hold { check: { pr: a, name: test, conclusion: pending } }
      - &sweep { wait: 10m }
      - &held { expect: { pr: a, gate: hold } }
      - *check
      - *sweep
      - &passed { expect: { pr: a, gate: pass } }
      - open: { pr: b, by: zed, same_head_as: a }
      - *sweep
      - *held
      - close: { pr: b, by: zed }
      - *sweep
      - *passed
      - team: { name: core, remove: [bo] }
      - *sweep
      - *held
      - team: { name: core, add: [bo] }
      - *sweep
      - *passed
      - land: { files: { src/b.ts: two } }
      - *sweep
      - *held
  - name: A pull request that no webhook ever told of is judged
    steps:
      - webhooks: lose
      - *open
      - *check
      - *approve
      - *sweep
      - *passed
  - name: A fork's moved approval is stale when every webhook was lost
    steps:
      - open: { pr: a, by: ana, fork: true, files: { src/a.ts: one } }
      - webhooks: lose
      - *approve
      - push: { pr: a, by: ana, files: { src/a.ts: two }, moves_reviews: true }
      - *check
      - *sweep
      - *held
      - review: { pr: a, by: cy, state: approve }
      - *sweep
      - *passed
  - name: On a fork, a lost push makes a contributor and a lost merge of the base does not
    steps:
      - open: { pr: a, by: ana, fork: true, files: { src/a.ts: one } }
      - webhooks: lose
      - push: { pr: a, by: bo, author: ana, files: { src/a.ts: two } }
      - webhooks: normal
      - push: { pr: a, by: ana, files: { src/a.ts: three } }
      - land: { files: { src/b.ts: two } }
      - webhooks: lose
      - update: { pr: a, by: cy, how: merge }
      - webhooks: normal
      - *check
      - *approve
      - expect: { pr: a, gate: hold, says: [contributed] }
      - review: { pr: a, by: cy, state: approve }
      - *passed
  - name: A pass is taken back as soon as GitHub returns
    steps:
      - *open
      - *check
      - *approve
      - github: down
      - *hold
      - wait: 1h
      - github: up
      - wait: 3m
      - *held
