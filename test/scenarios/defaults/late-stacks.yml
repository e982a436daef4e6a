charter:
  version: 1
  protocols: [{ id: review, title: Independent review, evidence: [{ review: writer, fresh: diff }] }]
scenarios:
  - name: The author of a squashed pull request may approve the one that was on top of it
    steps:
      - &lower { open: { pr: a, by: cy, files: { src/a.ts: one } } }
      - &upper { open: { pr: b, by: ana, onto: a, files: { src/b.ts: one } } }
      - &lowerApproved { review: { pr: a, by: bo, state: approve } }
      - review: { pr: b, by: cy, state: approve }
      - &squash { merge: { pr: a, by: cy, method: squash } }
      - &retarget { edit: { pr: b, by: ana, base: main } }
      - &rebase { update: { pr: b, by: ana, how: rebase } }
      - &passes { expect: { pr: b, gate: pass } }
  - name: An approval that is heard only after the retarget and the rebase counts at once
    steps:
      - *lower
      - *upper
      - *lowerApproved
      - webhooks: hold
      - review: { pr: b, by: bo, state: approve }
      - *squash
      - *retarget
      - *rebase
      - webhooks: reverse
      - *passes
