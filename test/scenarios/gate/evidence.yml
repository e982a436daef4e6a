teams: { core: [bo, cy], security: [bo, sam] }
files: { src/a.ts: one, src/b.ts: one, package.json: one }
scenarios:
  - name: One alternative is enough, and a reviewer is seated where they are needed
    charter:
      version: 1
      roles: { reviewer: "@acme/core", security: "@acme/security" }
      protocols:
        - id: auth
          title: Auth
          evidence:
            - any_of: [{ review: reviewer }, { all_of: [{ check: scan }, { check: test }] }]
            - review: security
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: hold, says: [only one] }
      - check: { pr: a, name: scan }
      - expect: { pr: a, gate: hold }
      - check: { pr: a, name: test }
      - expect: { pr: a, gate: pass }
      - check: { pr: a, name: test, conclusion: failure }
      - expect: { pr: a, gate: hold }
      - review: { pr: a, by: sam, state: approve }
      - expect: { pr: a, gate: pass }
  - name: Pinned workflows, accepted conclusions and commit statuses
    charter:
      version: 1
      protocols:
        - { id: pinned, title: Pinned, evidence: { check: test, workflow: ci.yml, accept: [success, skipped] } }
        - { id: status, title: Status, evidence: { check: deploy/preview, app: status } }
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - check: { pr: a, name: test, workflow: .github/workflows/mine.yml }
      - check: { pr: a, name: deploy/preview }
      - expect: { pr: a, gate: hold, unmet: [pinned, status], says: [does not count] }
      - check: { pr: a, name: test, conclusion: skipped }
      - check: { pr: a, name: Deploy/Preview, app: status }
      - expect: { pr: a, gate: pass }
      - check: { pr: a, name: deploy/preview, app: status, conclusion: pending }
      - expect: { pr: a, gate: hold, unmet: [status] }
  - name: One workflow's success does not hide another's failure
    charter: { version: 1, protocols: [{ id: ci, title: CI, evidence: { check: test } }] }
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - check: { pr: a, name: test, conclusion: failure }
      - check: { pr: a, name: test, workflow: .github/workflows/mine.yml }
      - expect: { pr: a, gate: hold }
  - name: The base is watched where the item says, even for a change that was undone
    charter:
      version: 1
      protocols: [{ id: ci, title: CI, evidence: { check: test, fresh: base, watch: package.json } }]
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - check: { pr: a, name: test }
      - land: { files: { src/b.ts: two } }
      - expect: { pr: a, gate: pass }
      - land: { files: { package.json: two } }
      - land: { files: { package.json: one } }
      - expect: { pr: a, gate: hold, says: [package.json] }
      - update: { pr: a, by: ana, how: rebase }
      - check: { pr: a, name: test }
      - expect: { pr: a, gate: pass }
  - name: A run from before a retarget tested another diff
    branches: [stack]
    charter: { version: 1, protocols: [{ id: ci, title: CI, evidence: { check: test } }] }
    steps:
      - land: { branch: stack, files: { src/b.ts: two } }
      - open: { pr: a, by: ana, base: stack, files: { src/a.ts: two } }
      - check: { pr: a, name: test }
      - edit: { pr: a, by: ana, base: main }
      - expect: { pr: a, gate: hold, says: [retargeted] }
      - check: { pr: a, name: test }
      - expect: { pr: a, gate: pass }
  - name: A retarget that leaves the merge base alone costs nothing
    branches: [stack]
    charter: &peer { version: 1, protocols: [{ id: peer, title: Peer, evidence: { review: writer } }] }
    steps:
      - open: { pr: a, by: ana, base: stack, files: { src/a.ts: two } }
      - review: { pr: a, by: bo, state: approve }
      - edit: { pr: a, by: ana, base: main }
      - expect: { pr: a, gate: pass }
  - name: A rebase or a merge of the base neither hides a retarget nor makes one matter
    branches: [stack, level]
    charter: { version: 1, protocols: [{ id: peer, title: Peer, evidence: { review: writer, fresh: diff } }] }
    steps:
      - land: { branch: stack, files: { src/unreviewed.ts: one } }
      - open: { pr: a, by: ana, base: stack, files: { src/a.ts: two } }
      - review: { pr: a, by: bo, state: approve }
      - update: { pr: a, by: ana, how: rebase }
      - edit: { pr: a, by: ana, base: main }
      - update: { pr: a, by: ana, how: rebase }
      - expect: { pr: a, gate: hold, says: [retarget] }
      - open: { pr: b, by: ana, base: level, files: { src/c.ts: one } }
      - review: { pr: b, by: bo, state: approve }
      - edit: { pr: b, by: ana, base: main }
      - land: { files: { src/d.ts: one } }
      - update: { pr: b, by: ana, how: merge }
      - expect: { pr: b, gate: pass }
  - name: A pull request is judged again when the base takes in some of its commits
    charter: { version: 1, protocols: [{ id: db, title: DB, trigger: { paths: "db/**" }, evidence: { review: writer } }] }
    steps:
      - open: { pr: a, by: ana, files: { db/guard.sql: one } }
      - open: { pr: b, by: ana, same_head_as: a }
      - push: { pr: b, by: ana, files: { db/guard.sql: null, src/c.ts: one } }
      - expect: { pr: b, gate: pass }
      - review: { pr: a, by: bo, state: approve }
      - merge: { pr: a, by: ana }
      - expect: { pr: b, gate: hold, says: [db/guard.sql] }
  - name: A pattern's pass is taken back when another job of its workflow starts
    charter: { version: 1, protocols: [{ id: ci, title: CI, evidence: { check: "test*" } }] }
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - check: { pr: a, name: test-unit }
      - check: { pr: a, name: lint, conclusion: pending, workflow: .github/workflows/lint.yml }
      - expect: { pr: a, gate: pass }
      - check: { pr: a, name: build, conclusion: pending }
      - expect: { pr: a, gate: hold }
      - check: { pr: a, name: build }
      - expect: { pr: a, gate: pass }
  - name: An approval counts again when its commit comes back, unless its giver pushed meanwhile
    charter: *peer
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - review: { pr: a, by: bo, state: approve }
      - push: { pr: a, by: ana, files: { src/a.ts: three } }
      - reset: { pr: a, by: ana, commit: 1 }
      - expect: { pr: a, gate: pass }
      - push: { pr: a, by: ana, files: { src/a.ts: four } }
      - reset: { pr: a, by: bo, commit: 1 }
      - expect: { pr: a, gate: hold }
  - name: Closing a pull request takes its pass back, and its pushers follow the commit
    charter: *peer
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - push: { pr: a, by: cy, author: ana, files: { src/a.ts: three } }
      - review: { pr: a, by: bo, state: approve }
      - close: { pr: a, by: ana }
      - expect: { pr: a, gate: hold }
      - open: { pr: b, by: zed, same_head_as: a }
      - review: { pr: b, by: cy, state: approve }
      - expect: { pr: b, gate: hold }
  - name: A twin that moves on frees the one that stays
    charter: *peer
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - open: { pr: b, by: zed, same_head_as: a }
      - review: { pr: a, by: bo, state: approve }
      - push: { pr: b, by: zed, files: { src/b.ts: two } }
      - expect: { pr: a, gate: pass }
      - expect: { pr: b, gate: hold }
  - name: Someone else's dismissal clears a change request and revives nothing
    charter: *peer
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - review: { pr: a, by: bo, state: approve }
      - review: { pr: a, by: bo, state: request_changes }
      - review: { pr: a, by: bo, state: dismiss }
      - expect: { pr: a, gate: hold }
      - review: { pr: a, by: cy, state: approve }
      - expect: { pr: a, gate: pass }
  - name: A maintainer who pushes to a fork is not independent
    charter: *peer
    steps:
      - open: { pr: a, by: ana, fork: true, files: { src/a.ts: two } }
      - push: { pr: a, by: bo, author: ana, files: { src/a.ts: three } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: hold }
      - review: { pr: a, by: cy, state: approve }
      - expect: { pr: a, gate: pass }
  - name: An item may accept the review of someone who made a suggestion
    charter: { version: 1, protocols: [{ id: peer, title: Peer, evidence: { review: writer, independent: opener } }] }
    steps:
      - open: { pr: a, by: ana, coauthors: [bo], files: { src/a.ts: two } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
