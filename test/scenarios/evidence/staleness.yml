scenarios:
  - name: After a retarget, a label neither meets nor lifts a protocol, and still forbids
    branches: [lax]
    charter:
      version: 1
      protocols:
        - { id: meets, title: Meets, evidence: [{ label: ok, by: writer }] }
        - { id: lifts, title: Lifts, unless: [{ labels: ok }], evidence: [{ review: writer }] }
        - { id: forbids, title: Forbids, evidence: [{ not: { label: stop, by: writer } }] }
    steps:
      - land: { branch: lax, files: { unreviewed.ts: one } }
      - open: { pr: a, by: ana, base: lax, files: { a.ts: one } }
      - edit: { pr: a, by: bo, labels: [ok, stop] }
      - edit: { pr: a, by: ana, base: main }
      - expect: { pr: a, unmet: [meets, lifts, forbids], says: [retarget] }
      - edit: { pr: a, by: bo, labels: [] }
      - edit: { pr: a, by: bo, labels: [ok] }
      - expect: { pr: a, gate: pass }
  - name: A run on an interface that the base has since changed back is stale
    files: { api.ts: "export function get(a: string) {}\n" }
    charter:
      version: 1
      protocols: [{ id: ci, title: CI, evidence: [{ check: test, fresh: base, watch: interfaces }] }]
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - land: { files: { api.ts: "export function get(a: number) {}\n" } }
      - check: { pr: a, name: test }
      - land: { files: { api.ts: "export function get(a: string) {}\n" } }
      - expect: { pr: a, gate: hold, says: [get] }
  - name: A check is not absent while the App that it is pinned to is running others
    charter:
      version: 1
      protocols: [{ id: ci, title: CI, evidence: [{ check: e2e, app: buildkite, if_absent: pass }] }]
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - check: { pr: a, name: wip, app: other, conclusion: pending }
      - check: { pr: a, name: build, app: buildkite, conclusion: pending }
      - wait: 6m
      - expect: { pr: a, gate: hold }
      - check: { pr: a, name: build, app: buildkite }
      - expect: { pr: a, gate: pass }
