teams: { payments: [ana, pia, pat, pam] }
charter:
  version: 1
  roles: { payments: "@acme/payments" }
  protocols: [{ id: pay, title: Review, evidence: [{ review: payments }], request_review: true, reassign: 2h }]
scenarios:
  - name: Each period of silence adds one holder, and never a contributor
    steps:
      - open: { pr: a, by: ana, coauthors: [pam], files: { a.ts: one }, draft: true }
      - request: { pr: a, by: ana, reviewers: [pia] }
      - ready: { pr: a, by: ana }
      - wait: 110m
      - expect: { pr: a, requested: [pia] }
      - wait: 20m
      - expect: { pr: a, requested: [pia, pat] }
      - wait: 5h
      - expect: { pr: a, requested: [pia, pat] }
  - name: Reassigning goes on after a restart, with no webhooks
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one }, draft: true }
      - request: { pr: a, by: ana, reviewers: [pia] }
      - ready: { pr: a, by: ana }
      - webhooks: lose
      - restart: true
      - wait: 250m
      - expect: { pr: a, requested: [pia, pat, pam] }
  - name: Nobody else is asked once the review is given
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one }, draft: true }
      - request: { pr: a, by: ana, reviewers: [pia] }
      - ready: { pr: a, by: ana }
      - review: { pr: a, by: pam, state: approve }
      - wait: 3h
      - expect: { pr: a, requested: [pia] }
  - name: A reviewer who has answered is not silent
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one }, draft: true }
      - request: { pr: a, by: ana, reviewers: [pia] }
      - ready: { pr: a, by: ana }
      - review: { pr: a, by: pia, state: request_changes, body: Not yet }
      - wait: 3h
      - expect: { pr: a, requested: [] }
  - name: A request that a person removed is not replaced
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one }, draft: true }
      - request: { pr: a, by: ana, reviewers: [pia] }
      - ready: { pr: a, by: ana }
      - request: { pr: a, by: ana, reviewers: [pia], remove: true }
      - wait: 3h
      - expect: { pr: a, requested: [] }
  - name: A new request restarts the period
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one }, draft: true }
      - request: { pr: a, by: ana, reviewers: [pia] }
      - ready: { pr: a, by: ana }
      - wait: 90m
      - request: { pr: a, by: ana, reviewers: [pia], remove: true }
      - request: { pr: a, by: ana, reviewers: [pia] }
      - wait: 90m
      - expect: { pr: a, requested: [pia] }
  - name: A silent holder of a role that a permission gives is joined by another
    teams: {}
    admins: [pia]
    charter:
      version: 1
      protocols: [{ id: pay, title: Review, evidence: [{ review: admin }], request_review: true, reassign: 2h }]
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one }, draft: true }
      - request: { pr: a, by: ana, reviewers: [pia] }
      - ready: { pr: a, by: ana }
      - expect: { pr: a, requested: [pia] }
      - wait: 3h
      - expect: { pr: a, requested: [pia, root] }
