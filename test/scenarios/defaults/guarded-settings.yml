admins: [dee, eli]
charter:
  version: 1
  roles: { security: [sam], docs: [bo] }
  governance: { approvers: 1 }
  protocols: [{ id: secure, title: Security reviews it, amendment: { approvers: 2 }, evidence: [{ review: security }] }]
scenarios:
  - name: Adding to a protocol's role takes the approvals that amending it does
    steps:
      - open:
          pr: a
          by: ana
          repo: .github
          files:
            .github/relic.yml: |
              version: 1
              roles: { security: [sam, ana], docs: [bo] }
              governance: { approvers: 1 }
              protocols: [{ id: secure, title: Security reviews it, amendment: { approvers: 2 }, evidence: [{ review: security }] }]
      - &first { review: { pr: a, by: dee, state: approve } }
      - &holds { expect: { pr: a, gate: hold, unmet: [charter] } }
      - review: { pr: a, by: eli, state: approve }
      - &passes { expect: { pr: a, gate: pass } }
  - name: Switching every protocol off takes the most approvals that any of them asks
    steps:
      - open:
          pr: a
          by: ana
          repo: .github
          files:
            .github/relic.yml: |
              version: 1
              mode: observe
              roles: { security: [sam], docs: [bo] }
              governance: { approvers: 1 }
              protocols: [{ id: secure, title: Security reviews it, amendment: { approvers: 2 }, evidence: [{ review: security }] }]
      - *first
      - *holds
  - name: A role that the protocol does not name takes the usual approvals
    steps:
      - open:
          pr: a
          by: ana
          repo: .github
          files:
            .github/relic.yml: |
              version: 1
              roles: { security: [sam], docs: [bo, cy] }
              governance: { approvers: 1 }
              protocols: [{ id: secure, title: Security reviews it, amendment: { approvers: 2 }, evidence: [{ review: security }] }]
      - *first
      - *passes
  - name: The pass of a commit that a pull request has left cannot be spent unheard
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - review: { pr: a, by: sam, state: approve }
      - *passes
      - push: { pr: a, by: ana, files: { src/a.ts: two } }
      - webhooks: lose
      - reset: { pr: a, by: ana, commit: 1 }
      - merge: { pr: a, by: ana, refused: true }
