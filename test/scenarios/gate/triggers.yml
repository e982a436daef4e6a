teams: { core: [bo, cy], interns: [ian] }
scenarios:
  - name: A contributor cannot lift a protocol by removing its label
    charter:
      version: 1
      protocols: [{ id: risky, title: Risky, trigger: { labels: Risky }, evidence: { review: writer } }]
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - expect: { pr: a, gate: pass }
      - edit: { pr: a, by: bo, labels: [risky] }
      - expect: { pr: a, gate: hold }
      - edit: { pr: a, by: ana, labels: [] }
      - expect: { pr: a, gate: hold, says: [ana, removed] }
      - edit: { pr: a, by: bo, labels: [risky] }
      - edit: { pr: a, by: bo, labels: [] }
      - expect: { pr: a, gate: pass }
  - name: A contributor cannot lift a protocol by adding an exempting label
    charter:
      version: 1
      protocols: [{ id: peer, title: Peer, unless: { labels: trivial }, evidence: { review: writer } }]
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - edit: { pr: a, by: ana, labels: [trivial] }
      - expect: { pr: a, gate: hold }
      - edit: { pr: a, by: bo, labels: [] }
      - edit: { pr: a, by: bo, labels: [trivial] }
      - expect: { pr: a, gate: pass }
      - push: { pr: a, by: bo, files: { a.ts: two } }
      - expect: { pr: a, gate: hold }
  - name: A title, a size and an opener
    charter:
      version: 1
      roles: { intern: "@acme/interns" }
      protocols:
        - { id: breaking, title: Breaking, trigger: { title: "^\\w+!:" }, evidence: { review: writer } }
        - { id: large, title: Large, trigger: { lines_over: 2 }, evidence: { review: writer } }
        - { id: mentored, title: Mentored, trigger: { opener: intern }, evidence: { review: writer } }
    steps:
      - open: { pr: a, by: ana, title: "feat: x", files: { a.ts: "1\n2\n" } }
      - expect: { pr: a, gate: pass }
      - edit: { pr: a, by: ana, title: "feat!: x" }
      - expect: { pr: a, gate: hold, unmet: [breaking] }
      - push: { pr: a, by: ana, files: { b.ts: "3\n" } }
      - expect: { pr: a, gate: hold, unmet: [breaking, large] }
      - team: { name: interns, add: [ana] }
      - expect: { pr: a, gate: hold, unmet: [breaking, large, mentored] }
  - name: A rename out of the exempt files ends the exemption
    files: { src/a.ts: one }
    charter:
      version: 1
      protocols: [{ id: peer, title: Peer, unless: { only_paths: "docs/**" }, evidence: { review: writer } }]
    steps:
      - open: { pr: a, by: ana, files: { docs/.hidden: one } }
      - expect: { pr: a, gate: pass }
      - push: { pr: a, by: ana, files: { docs/a.ts: { from: src/a.ts } } }
      - expect: { pr: a, gate: hold }
  - name: A pass on a lax branch is worth nothing on a strict one
    branches: [release/1, release/old, other]
    charter:
      version: 1
      protocols:
        - { id: peer, title: Peer, evidence: { review: writer, count: 2 } }
        - {
            id: release,
            title: Release,
            trigger: { base: ["release/**", "!release/old"] },
            evidence: { review: writer },
          }
    steps:
      - open: { pr: a, by: ana, base: release/1, files: { a.ts: one } }
      - merge: { pr: a, by: ana, refused: true }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
      - edit: { pr: a, by: ana, base: main }
      - expect: { pr: a, gate: hold, unmet: [peer] }
      - merge: { pr: a, by: ana, refused: true }
      - open: { pr: b, by: ana, base: release/old, files: { b.ts: one } }
      - expect: { pr: b, gate: none }
      - merge: { pr: b, by: ana }
  - name: A branch under two patterns gets both checks
    branches: [release/1.0]
    charter:
      version: 1
      protocols:
        - { id: all, title: Releases, trigger: { base: "release/*" }, evidence: { review: writer } }
        - { id: first, title: Version one, trigger: { base: "release/{0,1}.*" }, evidence: { check: test } }
    steps:
      - open: { pr: a, by: ana, base: release/1.0, files: { a.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - merge: { pr: a, by: ana, refused: true }
      - check: { pr: a, name: test }
      - merge: { pr: a, by: ana }
  - name: A shadow protocol is neither shown nor enforced
    charter:
      version: 1
      protocols: [{ id: quiet, title: Quiet, consequence: shadow, evidence: { review: writer } }]
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - expect: { pr: a, gate: pass, unmet: [], advised: [], says: [No protocol applies] }
  - name: A team that does not exist closes the gate
    charter:
      version: 1
      roles: { contractor: "@acme/contractors" }
      protocols: [{ id: outside, title: Outside, trigger: { opener: contractor }, evidence: { review: writer } }]
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - expect: { pr: a, gate: hold, says: [cannot tell] }
      - team: { name: contractors, add: [cy] }
      - expect: { pr: a, gate: pass }
