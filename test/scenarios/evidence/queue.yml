teams: { core: [bo, cy] }
admins: [dee, eli]
files: { src/base.ts: one }
charter: &charter
  version: 1
  roles: { reviewer: "@acme/core" }
  protocols:
    - &review { id: peer-review, title: Peer review, evidence: [{ review: reviewer }] }
    - &tests { id: tests, title: Fresh tests, evidence: [{ check: test, fresh: base }] }
scenarios:
  - name: Groups pass on their own checks, and a queued head need not follow the base
    steps:
      - merge_queue: { method: squash }
      - &open-a { open: { pr: a, by: ana, files: { src/a.ts: one } } }
      - &open-b { open: { pr: b, by: ana, files: { src/b.ts: one } } }
      - &test-a { check: { pr: a, name: test } }
      - &test-b { check: { pr: b, name: test } }
      - enqueue: { pr: a, by: ana, refused: true }
      - &approve-a { review: { pr: a, by: bo, state: approve } }
      - &approve-b { review: { pr: b, by: cy, state: approve } }
      - merge: { pr: a, by: ana, refused: true }
      - &enqueue-a { enqueue: { pr: a, by: ana } }
      - &enqueue-b { enqueue: { pr: b, by: ana } }
      - expect: { pr: b, group: wait, unmet: [tests], says: ["from #1 and #2", merge_group] }
      - &group-a { check: { pr: a, name: test, group: true } }
      - &merged-a { expect: { pr: a, group: pass, queue: merged } }
      - expect: { pr: b, gate: pass, queue: queued }
      - check: { pr: b, name: test, group: true, conclusion: failure }
      - expect: { pr: b, group: fail, queue: out, says: [Fix test] }
      - expect: { pr: b, gate: hold, says: [Update the branch] }

  - name: A dismissal ahead takes back the pass behind, and only the one that lacks evidence leaves
    steps:
      - merge_queue: { method: rebase }
      - *open-a
      - *open-b
      - *test-a
      - *test-b
      - *approve-a
      - *approve-b
      - *enqueue-a
      - *enqueue-b
      - &group-b { check: { pr: b, name: test, group: true } }
      - &passes-b { expect: { pr: b, group: pass, queue: queued } }
      - &dismiss-a { review: { pr: a, by: bo, state: dismiss } }
      - &ejected-a { expect: { pr: a, group: fail, queue: out } }
      - expect: { pr: b, group: wait, queue: queued, says: ["from #2"] }
      - *group-b
      - &merged-b { expect: { pr: b, queue: merged } }

  - name: Where only the last group has to pass, it answers for those ahead
    steps:
      - merge_queue: { strategy: headgreen }
      - *open-a
      - *open-b
      - *test-a
      - *test-b
      - *approve-a
      - *approve-b
      - *enqueue-a
      - *enqueue-b
      - webhooks: lose
      - review: { pr: a, by: cy, state: request_changes }
      - webhooks: normal
      - *group-b
      - *ejected-a
      - expect: { pr: b, group: wait, queue: queued }

  - name: A rerun, a member who leaves and a new protocol each take a pass back
    steps:
      - merge_queue: { batch: 5 }
      - *open-a
      - *test-a
      - *approve-a
      - *enqueue-a
      - *group-a
      - &passes-a { expect: { pr: a, group: pass, queue: queued } }
      - check: { pr: a, name: test, group: true, conclusion: pending }
      - &waits-a { expect: { pr: a, group: wait, queue: queued } }
      - *group-a
      - *passes-a
      - team: { name: core, remove: bo }
      - *ejected-a
      - review: { pr: a, by: cy, state: approve }
      - *enqueue-a
      - *group-a
      - *passes-a
      - land:
          repo: .github
          files:
            .github/relic.yml: "{ version: 1, protocols: [{ id: docs, title: Docs, evidence: [{ changed: docs/** }] }] }"
      - expect: { pr: a, group: fail, queue: out, unmet: [docs] }

  - name: The sweep makes up for a queue whose webhooks are all lost
    steps:
      - merge_queue: {}
      - webhooks: lose
      - *open-a
      - *test-a
      - *approve-a
      - &sweep { wait: 10m }
      - *enqueue-a
      - expect: { pr: a, group: none }
      - *sweep
      - *waits-a
      - *group-a
      - *sweep
      - *merged-a

  - name: A check that may be absent gets five minutes on the group, unless it must be fresh and ran on the head
    charter:
      version: 1
      protocols: [{ id: tests, title: Tests, evidence: [{ check: test, fresh: base, if_absent: pass }] }]
    steps:
      - merge_queue: {}
      - *open-a
      - *open-b
      - *test-b
      - wait: 6m
      - *enqueue-a
      - *enqueue-b
      - wait: 4m
      - *waits-a
      - wait: 2m
      - *merged-a
      - expect: { pr: b, group: fail, queue: out, says: [not in the merge queue] }

  - name: A stack goes through the queue of a release branch, with a check for each protocol
    branches: [release/1]
    charter:
      <<: *charter
      checks: per_protocol
      protocols:
        - { <<: *review, trigger: { base: release/* } }
        - { <<: *tests, trigger: { base: release/* } }
    steps:
      - merge_queue: { branch: release/1 }
      - open: { pr: a, by: ana, base: release/1, files: { src/a.ts: one } }
      - open: { pr: b, by: ana, onto: a, files: { src/b.ts: one } }
      - stack: { prs: [a, b], by: ana }
      - *test-a
      - *test-b
      - *approve-a
      - *approve-b
      - *enqueue-b
      - *waits-a
      - *group-a
      - *merged-a
      - *group-b
      - *merged-b

  - name: Late webhooks, a conflict and a push past the queue leave no pass on the wrong commit
    steps:
      - merge_queue: { batch: 2 }
      - *open-a
      - open: { pr: b, by: ana, files: { src/a.ts: two } }
      - *test-a
      - *test-b
      - *approve-a
      - *approve-b
      - webhooks: hold
      - *enqueue-a
      - *enqueue-b
      - expect: { pr: b, queue: out }
      - *group-a
      - webhooks: reverse
      - *passes-a
      - land: { files: { src/base.ts: two } }
      - *waits-a
      - *group-a
      - *passes-a
      - push: { pr: a, by: ana, files: { src/a.ts: three } }
      - *ejected-a

  - name: Observe mode holds no group
    charter: { <<: *charter, mode: observe }
    steps:
      - merge_queue: { requires: relic }
      - *open-a
      - *enqueue-a
      - expect: { pr: a, group: pass, queue: merged, says: [Observing only] }

  - name: A charter change takes effect from the middle of a batch
    charter: { version: 1 }
    steps:
      - merge_queue: { repo: .github, method: squash, batch: 2 }
      - open:
          pr: a
          by: ana
          repo: .github
          files:
            .github/relic.yml: "{ version: 1, protocols: [{ id: docs, title: Docs, evidence: [{ changed: docs/** }] }] }"
      - open: { pr: b, by: ana, repo: .github, files: { docs/a.md: one } }
      - &dee-a { review: { pr: a, by: dee, state: approve } }
      - &eli-a { review: { pr: a, by: eli, state: approve } }
      - *enqueue-a
      - *passes-a
      - *enqueue-b
      - *merged-b
      - expect: { protocols: [docs] }

  - name: Two charter changes that are valid apart do not merge into a broken one
    charter: "version: 1\n# a\n# b\n# c\n# d\n"
    steps:
      - merge_queue: { repo: .github, batch: 2 }
      - open: { pr: a, by: ana, repo: .github, files: { .github/relic.yml: "version: 1\nmode: enforce\n# a\n# b\n# c\n# d\n" } }
      - open: { pr: b, by: ana, repo: .github, files: { .github/relic.yml: "version: 1\n# a\n# b\n# c\n# d\nmode: observe\n" } }
      - *dee-a
      - *eli-a
      - review: { pr: b, by: dee, state: approve }
      - review: { pr: b, by: eli, state: approve }
      - *enqueue-a
      - *enqueue-b
      - expect: { pr: b, group: fail, says: [Fix the charter] }
      - push: { pr: b, by: ana, files: { .github/relic.yml: "version: 1\n# a\n# b\n# c\n# d\nrulesets: manual\n" } }
      - review: { pr: b, by: dee, state: approve }
      - review: { pr: b, by: eli, state: approve }
      - *enqueue-b
      - expect: { pr: b, group: fail, says: [is ahead of this one, Update the branch] }

  - name: A proposal's check must have reported in the queue
    charter: { version: 1 }
    steps:
      - merge_queue: {}
      - *open-a
      - *test-a
      - *enqueue-a
      - *open-b
      - issue: { issue: p, by: ana, proposal: &proposal { propose: adopt, grounds: ["{a}", "{b}"], protocol: *tests } }
      - expect: { issue: p, state: invalid, says: [has not reported in the merge queue] }
      - close: { issue: p, by: ana }
      - *enqueue-b
      - *group-b
      - issue: { issue: q, by: ana, proposal: *proposal }
      - expect: { issue: q, state: review }
