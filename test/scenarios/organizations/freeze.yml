teams: { release: [rae, sam] }
outsiders: [zed]
branches: [release/1, topic]
charter:
  version: 1
  roles: { release-manager: "@acme/release" }
  freeze: release-manager
scenarios:
  - name: A freeze takes passes back until it ends
    charter:
      version: 1
      roles: { release-manager: "@acme/release" }
      freeze: release-manager
      protocols: [{ id: review, title: Review, evidence: [{ review: writer }] }]
    steps:
      - open: { pr: a, by: bo, files: { src/a.ts: one } }
      - review: { pr: a, by: cy, state: approve }
      - issue: { issue: i, by: rae, title: Release 2.0 }
      - comment: { issue: i, by: bo, body: /relic freeze because I say so }
      - expect: { pr: a, gate: pass }
      - comment: { issue: i, by: rae, body: /relic freeze 2h cutting the release }
      - expect: { pr: a, gate: hold, unmet: [freeze], says: [cutting the release, is built in] }
      - expect: { protocols: [review] }
      - wait: 119m
      - expect: { pr: a, gate: hold }
      - restart: true
      - wait: 2m
      - expect: { pr: a, gate: pass }
      - comment: { issue: i, by: rae, body: /relic freeze one more build }
      - expect: { pr: a, gate: hold }
      - comment: { issue: i, by: rae, body: /relic thaw }
      - expect: { pr: a, gate: pass }
      - expect: { issue: i, replies: [does not hold the role, UTC, with no set end, is thawed] }

  - name: A freeze blocks with no other protocol, and a holder waives it for one commit and one freeze
    steps:
      - open: { pr: a, by: sam, files: { a.ts: one } }
      - comment: { pr: a, by: rae, body: /relic freeze the release }
      - merge: { pr: a, by: bo, refused: true }
      - comment: { pr: a, by: bo, body: "/relic waive freeze {head} please" }
      - comment: { pr: a, by: sam, body: "/relic waive freeze {head} my own" }
      - expect: { pr: a, unmet: [freeze], replies: [is frozen, does not hold the role, contributed to it] }
      - comment: { pr: a, by: rae, body: "/relic waive freeze {head} the release needs it" }
      - expect: { pr: a, gate: pass }
      - comment: { pr: a, by: rae, body: /relic thaw }
      - comment: { pr: a, by: rae, body: /relic freeze the next release }
      - expect: { pr: a, gate: hold }
      - comment: { pr: a, by: rae, body: "/relic waive freeze {head} this one too" }
      - expect: { pr: a, gate: pass }
      - push: { pr: a, by: sam, files: { a.ts: two } }
      - expect: { pr: a, gate: hold }

  - name: The account's freeze and a repository's end apart, and neither holds the home repository
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - open: { pr: h, by: bo, repo: .github, files: { notes.md: one } }
      - issue: { issue: home, by: rae, repo: .github, title: Holidays }
      - issue: { issue: i, by: rae, title: Release }
      - comment: { issue: home, by: rae, body: /relic freeze the holidays }
      - expect: { pr: a, gate: hold, says: [the holidays] }
      - expect: { pr: h, gate: pass }
      - comment: { issue: i, by: rae, body: /relic thaw }
      - expect: { pr: a, gate: hold }
      - comment: { issue: i, by: rae, body: /relic freeze the release }
      - comment: { issue: home, by: sam, body: /relic thaw }
      - expect: { pr: a, gate: hold, says: [the release] }
      - comment: { issue: i, by: rae, body: /relic thaw }
      - expect: { pr: a, gate: pass }
      - expect: { issue: i, replies: [The account's freeze still holds it, is frozen, is thawed] }
      - expect: { issue: home, replies: [but this one is frozen, own freeze is still on] }

  - name: A second freeze never shortens the first
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - comment: { pr: a, by: rae, body: /relic freeze 20 minutes the release }
      - comment: { pr: a, by: sam, body: /relic freeze 5m a short one }
      - wait: 10m
      - expect: { pr: a, gate: hold, says: [the release] }
      - comment: { pr: a, by: sam, body: /relic freeze 15m a little longer }
      - wait: 14m
      - expect: { pr: a, gate: hold, says: [a little longer] }
      - wait: 2m
      - expect: { pr: a, gate: pass, replies: [is frozen, An earlier freeze lasts that long, is frozen] }

  - name: A freeze that is refused says why
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - issue: { issue: i, by: rae, title: Release }
      - comment: { issue: i, by: rae, body: /relic freeze 2h }
      - comment: { issue: i, by: rae, body: /relic freeze 2 huors the release }
      - comment: { issue: i, by: rae, body: /relic freeze 9999d the release }
      - comment: { issue: i, by: rae, body: I may /relic freeze it later }
      - comment: { issue: i, by: rae, body: "> /relic freeze quoted\n\n```\n/relic freeze in code\n```" }
      - comment: { issue: i, by: zed, body: /relic freeze from outside }
      - comment: { issue: i, by: zed, body: /relic freeze once more }
      - expect: { pr: a, gate: pass }
      - expect:
          issue: i
          replies: [needs a reason, that Relic can read, from a minute to a year, a line of its own, is not a member]
      - team: { name: release, add: [zed, bo] }
      - wait: 3m
      - comment: { issue: i, by: zed, body: /relic freeze }
      - wait: 10m
      - expect: { pr: a, gate: pass }

  - name: Editing or deleting a comment neither starts nor ends a freeze
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - comment: { pr: a, by: rae, body: Looks fine, as: remark }
      - edit_comment: { comment: remark, by: bo, body: /relic freeze forged }
      - wait: 10m
      - expect: { pr: a, gate: pass }
      - comment: { pr: a, by: rae, body: /relic freeze the release, as: called }
      - edit_comment: { comment: called, by: bo, body: /relic thaw }
      - wait: 10m
      - delete_comment: { comment: called, by: bo }
      - wait: 10m
      - expect: { pr: a, gate: hold, says: [the release] }

  - name: The sweep finds a freeze and a thaw whose webhooks were lost, even on closed work
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - open: { pr: old, by: bo, files: { b.ts: one } }
      - close: { pr: old, by: bo }
      - issue: { issue: i, by: rae, title: Release }
      - close: { issue: i, by: rae }
      - wait: 25m
      - webhooks: lose
      - comment: { pr: old, by: rae, body: /relic freeze the release }
      - wait: 10m
      - expect: { pr: a, gate: hold }
      - comment: { issue: i, by: rae, body: /relic thaw }
      - wait: 10m
      - expect: { pr: a, gate: pass }
      - expect: { issue: i, replies: [is thawed] }

  - name: Freezes and thaws count in GitHub's order, and once
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - issue: { issue: i, by: rae, title: Release }
      - webhooks: hold
      - comment: { issue: i, by: rae, body: /relic freeze the release }
      - comment: { issue: i, by: rae, body: /relic thaw }
      - webhooks: reverse
      - expect: { pr: a, gate: pass }
      - webhooks: hold
      - comment: { issue: i, by: rae, body: /relic thaw }
      - comment: { issue: i, by: rae, body: /relic freeze again }
      - webhooks: reverse
      - expect: { pr: a, gate: hold }
      - webhooks: twice
      - comment: { issue: i, by: rae, body: /relic thaw }
      - expect: { pr: a, gate: pass }
      - expect: { issue: i, replies: [is frozen, is thawed, had no freeze, is frozen, is thawed] }

  - name: A freeze needs the charter's key, and ends with it
    charter: { version: 1, roles: { release-manager: "@acme/release" } }
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - comment: { pr: a, by: rae, body: /relic freeze too early }
      - webhooks: lose
      - comment: { pr: a, by: rae, body: /relic freeze too early and lost }
      - webhooks: normal
      - wait: 5s
      - land: &keyed
          repo: .github
          files: { .github/relic.yml: '{ version: 1, roles: { release-manager: "@acme/release" }, freeze: release-manager }' }
      - wait: 10m
      - expect: { pr: a, gate: pass, replies: [the charter has no freeze] }
      - comment: { pr: a, by: rae, body: /relic freeze the release }
      - team: { name: release, remove: [rae, sam] }
      - comment: { pr: a, by: rae, body: /relic thaw }
      - expect: { pr: a, gate: hold }
      - land: { repo: .github, files: { .github/relic.yml: "version: 1" } }
      - expect: { pr: a, gate: pass }
      - land: *keyed
      - team: { name: release, add: [rae] }
      - comment: { pr: a, by: bo, body: /relic freeze from no holder }
      - expect: { pr: a, gate: pass }

  - name: A freeze right after the key's lost push counts
    charter: { version: 1 }
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - webhooks: lose
      - land: { repo: .github, files: { .github/relic.yml: "{ version: 1, freeze: admin }" } }
      - webhooks: normal
      - comment: { pr: a, by: root, body: /relic freeze the release }
      - expect: { pr: a, gate: hold }

  - name: A freeze holds every branch that has a gate, beside a protocol with its name
    charter:
      version: 1
      roles: { release-manager: "@acme/release" }
      freeze: release-manager
      checks: per_protocol
      protocols:
        - { id: freeze, title: Quiet releases, trigger: { base: "release/*" }, evidence: [{ review: writer }], waiver: release-manager }
    steps:
      - open: { pr: a, by: bo, base: release/1, files: { a.ts: one } }
      - open: { pr: b, by: bo, base: topic, files: { b.ts: one } }
      - comment: { pr: b, by: rae, body: /relic freeze the release }
      - comment: { pr: a, by: rae, body: "/relic waive freeze {head} no review" }
      - merge: { pr: a, by: bo, refused: true }
      - expect: { pr: b, gate: none }
      - expect: { protocols: [freeze] }
      - comment: { pr: a, by: rae, body: "/relic waive _freeze {head} the release needs it" }
      - merge: { pr: a, by: bo }

  - name: A freeze fails a merge group that had passed
    steps:
      - merge_queue: { requires: [build] }
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - check: { pr: a, name: build }
      - enqueue: { pr: a, by: bo }
      - expect: { pr: a, group: pass, queue: queued }
      - comment: { pr: a, by: rae, body: /relic freeze the release }
      - expect: { pr: a, group: fail, queue: out }
      - comment: { pr: a, by: rae, body: "/relic waive freeze {head} the release needs it" }
      - enqueue: { pr: a, by: bo }
      - check: { pr: a, name: build, group: true }
      - expect: { pr: a, queue: merged }

  - name: An emergency passes a freeze
    charter: { version: 1, freeze: admin, emergency: { by: writer, review: admin } }
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - comment: { pr: a, by: root, body: /relic freeze the release }
      - expect: { pr: a, gate: hold }
      - comment: { pr: a, by: bo, body: "/relic emergency {head} checkout is down" }
      - merge: { pr: a, by: bo }

  - name: In observe mode a freeze is only shown
    charter: { version: 1, mode: observe, freeze: admin }
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - comment: { pr: a, by: root, body: /relic freeze the release }
      - expect: { pr: a, gate: pass, says: [the release], replies: [holds nothing] }
      - merge: { pr: a, by: bo }
