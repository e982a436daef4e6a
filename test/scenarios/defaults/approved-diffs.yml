files: { src/list.ts: " 1\n 2\n 3\n 4\n 5\n 6\n 7\n 1\n 2\n 3\n 4\n 5\n 6\n 7\n" }
charter:
  version: 1
  protocols:
    - { id: review, title: Independent review, evidence: [{ review: writer, fresh: diff }] }
scenarios:
  - name: An approved diff is kept when its reviewer rebases it after the squash
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - open: { pr: b, by: ana, onto: a, files: { src/b.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - review: { pr: b, by: bo, state: approve }
      - merge: { pr: a, by: ana, method: squash }
      - edit: { pr: b, by: ana, base: main }
      - expect: { pr: b, gate: hold }
      - update: { pr: b, by: bo, how: rebase }
      - expect: { pr: b, gate: pass }
      - push: { pr: b, by: ana, files: { src/b.ts: two } }
      - expect: { pr: b, gate: hold, says: [another diff] }
  - name: An approved diff does not grow by a retarget and a rebase
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - open: { pr: b, by: ana, onto: a, files: { src/b.ts: one } }
      - review: { pr: b, by: bo, state: approve }
      - land: { files: { src/c.ts: one } }
      - edit: { pr: b, by: ana, base: main }
      - update: { pr: b, by: ana, how: rebase }
      - expect: { pr: b, gate: hold }
  - name: An approved diff does not grow when the branch below is rewound
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - push: { pr: a, by: ana, files: { src/unread.ts: one } }
      - open: { pr: b, by: ana, onto: a, files: { src/b.ts: one } }
      - review: { pr: b, by: bo, state: approve }
      - reset: { pr: a, by: ana, commit: 1 }
      - review: { pr: a, by: bo, state: approve }
      - merge: { pr: a, by: ana }
      - edit: { pr: b, by: ana, base: main }
      - update: { pr: b, by: ana, how: rebase }
      - expect: { pr: b, gate: hold }
  - name: An approved diff is lost with the webhook that gave its base
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - open: { pr: b, by: ana, onto: a, files: { src/b.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - webhooks: lose
      - review: { pr: b, by: bo, state: approve }
      - webhooks: normal
      - merge: { pr: a, by: ana, method: squash }
      - edit: { pr: b, by: ana, base: main }
      - update: { pr: b, by: ana, how: rebase }
      - expect: { pr: b, gate: hold }
  - name: An approved diff is lost when the edit moves between lines that look the same
    steps:
      - open: { pr: a, by: ana, files: { src/list.ts: " 1\n 2\n 3\n X\n 5\n 6\n 7\n 1\n 2\n 3\n 4\n 5\n 6\n 7\n" } }
      - review: { pr: a, by: bo, state: approve }
      - push: { pr: a, by: ana, files: { src/list.ts: " 1\n 2\n 3\n 4\n 5\n 6\n 7\n 1\n 2\n 3\n X\n 5\n 6\n 7\n" } }
      - expect: { pr: a, gate: hold, says: [another diff] }
  - name: An approved diff is kept after a squash when the base has added lines above the edit
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - open:
          { pr: b, by: ana, onto: a, files: { src/list.ts: " 1\n 2\n 3\n 4\n 5\n 6\n 7\n 1\n 2\n 3\n X\n 5\n 6\n 7\n" } }
      - review: { pr: a, by: bo, state: approve }
      - review: { pr: b, by: bo, state: approve }
      - merge: { pr: a, by: ana, method: squash }
      - land: { files: { src/list.ts: "top\n 1\n 2\n 3\n 4\n 5\n 6\n 7\n 1\n 2\n 3\n 4\n 5\n 6\n 7\n" } }
      - edit: { pr: b, by: ana, base: main }
      - update: { pr: b, by: ana, how: rebase }
      - expect: { pr: b, gate: pass }
      - push: { pr: b, by: ana, files: { src/list.ts: "top\n 1\n 2\n 3\n X\n 5\n 6\n 7\n 1\n 2\n 3\n 4\n 5\n 6\n 7\n" } }
      - expect: { pr: b, gate: hold, says: [another diff] }
