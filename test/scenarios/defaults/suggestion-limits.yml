charter:
  version: 1
  agents: { "coder[bot]": { operator: ana } }
  protocols:
    - { id: review, title: Independent review, evidence: [{ review: writer }] }
scenarios:
  - name: A suggestion that an agent commits is shared work
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - push: { pr: a, by: "coder[bot]", suggested_by: bo, files: { src/a.ts: two } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: hold }
  - name: A suggestion's co-author who has no thread is a contributor
    steps:
      - open: { pr: a, by: ana, fork: true, files: { src/a.ts: one } }
      - push: { pr: a, by: ana, suggested_by: bo, coauthors: [cy], files: { src/a.ts: two } }
      - review: { pr: a, by: cy, state: approve }
      - expect: { pr: a, gate: hold }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
  - name: A suggestion does not clear its reviewer of a commit that GitHub did not make
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - push: { pr: a, by: ana, suggested_by: bo, files: { src/a.ts: two } }
      - push: { pr: a, by: ana, coauthors: [bo], signed: true, files: { src/a.ts: three } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: hold }
  - name: A pull request that was squashed into the branch is no suggestion
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - thread: { pr: a, by: bo, as: note }
      - open: { pr: b, by: ana, onto: a, author: bo, files: { src/b.ts: one } }
      - merge: { pr: b, by: ana, method: squash }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: hold }
