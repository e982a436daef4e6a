charter:
  version: 1
  roles: { maintainer: [dee] }
  governance: { approver_role: maintainer, supporters: 1, approvers: 1, review_steps: 0 }
  inherit: [{ pack: "relic:core", repos: [app] }]
scenarios:
  - name: Inherited protocols are amended and retired by vote, and a later push that leaves them alone undoes neither
    steps:
      - open: { pr: a, by: ana, files: { src/a: one } }
      - review: { pr: a, by: bo, state: approve }
      - open: { pr: home, by: ana, repo: .github, files: { h: one } }
      - issue: { issue: p, by: ana, repo: .github, proposal: { propose: amend, protocol: { id: core-review, title: Two reviewers, evidence: [{ review: writer, count: 1 }, { review: maintainer }] } } }
      - comment: { issue: p, by: dee, body: /relic approve }
      - issue: { issue: q, by: ana, repo: .github, proposal: { propose: retire, protocol: { id: core-controls } } }
      - comment: { issue: q, by: dee, body: /relic approve }
      - land: { repo: .github, files: { .github/relic.yml: "{ version: 1, roles: { maintainer: [dee, eli] }, inherit: [{ pack: 'relic:core', repos: [app] }] }" } }
      - expect: { pr: a, gate: hold, unmet: [core-review], says: [eli], protocols: [core-review, core-interfaces] }
      - expect: { pr: home, gate: pass }
