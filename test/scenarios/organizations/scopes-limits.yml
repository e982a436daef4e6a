teams: { payments: [pia, pat], maintainers: [dee, eli], web: [wes] }
charter:
  version: 1
  roles: &roles { payments: "@acme/payments", maintainer: "@acme/maintainers", web: "@acme/web" }
  governance: &governance { approver_role: maintainer, review_steps: 0, min_score: 0 }
  scopes: &scopes
    payments:
      repos: [app]
      paths: ["payments/**"]
      governance: { approver_role: payments, approvers: 1, supporters: 1 }
    web: { governance: { approver_role: web, approvers: 1, supporters: 1, independent: false, max_open: 1 } }
  protocols:
    - &docs { id: docs, title: Docs, trigger: { paths: ["docs/**"] }, evidence: [{ review: writer }] }
scenarios:
  - name: A scope bounds a protocol whatever its trigger says, and follows renames
    files: { payments/old.ts: moved out, web/new.ts: moved in }
    charter:
      version: 1
      roles: *roles
      governance: *governance
      checks: per_protocol
      scopes: *scopes
      protocols: [{ id: pay, title: A rule, scope: payments, repos: ["*"], trigger: { paths: ["**"] }, evidence: [{ review: payments }] }]
    steps:
      - open: { pr: a, by: ana, files: { web/a.ts: one } }
      - expect: { pr: a, gate: pass }
      - open: { pr: b, by: ana, files: { payments/b.ts: one } }
      - expect: { pr: b, gate: hold, unmet: [pay], says: [payments/b.ts] }
      - open: { pr: c, by: ana, files: { payments/old.ts: null, web/old.ts: moved out } }
      - expect: { pr: c, gate: hold, unmet: [pay] }
      - open: { pr: d, by: ana, files: { web/new.ts: null, payments/new.ts: moved in } }
      - expect: { pr: d, gate: hold, unmet: [pay] }
      - open: { pr: e, by: ana, repo: .github, files: { payments/e.ts: one } }
      - expect: { pr: e, gate: pass }
      - merge: { pr: a, by: ana }
      - merge: { pr: b, by: ana, refused: true }
  - name: A merge queue passes what is outside a scope
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: *scopes
      protocols: [*docs, { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }]
    steps:
      - merge_queue: {}
      - open: { pr: a, by: ana, files: { web/a.ts: one } }
      - enqueue: { pr: a, by: ana }
      - expect: { pr: a, group: pass, queue: merged }
  - name: A scope amends and retires its own protocol, and the charter's approvers count too
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: *scopes
      protocols: [*docs, { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }]
    steps:
      - issue:
          issue: p
          by: pia
          repo: .github
          proposal:
            propose: amend
            protocol: { id: pay, title: A rule, scope: payments, evidence: [{ review: writer }] }
      - comment: { issue: p, by: wes, body: "/relic approve" }
      - expect: { issue: p, state: review, says: ["the scope payments", "payments or maintainer"] }
      - comment: { issue: p, by: dee, body: "/relic approve" }
      - expect: { issue: p, state: adopted }
      - open: { pr: a, by: ana, files: { payments/a.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
      - issue:
          issue: q
          by: pia
          repo: .github
          proposal:
            propose: retire
            protocol: pay
      - comment: { issue: q, by: pat, body: "/relic approve" }
      - expect: { issue: q, state: adopted }
      - expect: { protocols: [docs] }
  - name: Dropping or changing a scope takes the charter's vote
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: *scopes
      protocols: [*docs, { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }]
    steps:
      - issue:
          issue: p
          by: pia
          repo: .github
          proposal:
            propose: amend
            protocol: { id: pay, title: A rule, evidence: [{ review: payments }] }
      - comment: { issue: p, by: pat, body: "/relic support\n/relic approve" }
      - expect: { issue: p, state: review, says: ["changes which scope"] }
      - issue:
          issue: q
          by: wes
          repo: .github
          proposal:
            propose: amend
            protocol: { id: pay, title: A rule, scope: web, evidence: [{ review: payments }] }
      - comment: { issue: q, by: wes, body: "/relic approve" }
      - comment: { issue: q, by: pat, body: "/relic support\n/relic approve" }
      - expect: { issue: q, state: review }
      - issue:
          issue: r
          by: pia
          repo: .github
          proposal:
            propose: retire
            protocol: docs
      - comment: { issue: r, by: pat, body: "/relic support\n/relic approve" }
      - expect: { issue: r, state: review }
      - comment: { issue: p, by: dee, body: "/relic approve" }
      - comment: { issue: p, by: eli, body: "/relic approve" }
      - expect: { issue: p, state: adopted }
      - open: { pr: a, by: ana, files: { web/a.ts: one } }
      - expect: { pr: a, gate: hold, unmet: [pay] }
  - name: A scope's retirement that races a move out of the scope does not go through
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: *scopes
      protocols: [*docs, { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }]
    steps:
      - issue:
          issue: p
          by: pia
          repo: .github
          proposal:
            propose: retire
            protocol: pay
      - issue:
          issue: q
          by: bo
          repo: .github
          proposal:
            propose: amend
            protocol: { id: pay, title: A rule, evidence: [{ review: payments }] }
      - wait: 1m
      - comment: { issue: q, by: dee, body: "/relic support\n/relic approve" }
      - comment: { issue: q, by: eli, body: "/relic approve" }
      - expect: { issue: q, state: adopted }
      - comment: { issue: p, by: pat, body: "/relic approve" }
      - expect: { issue: p, state: invalid }
      - expect: { protocols: [docs, pay] }
  - name: A scope cannot take the id of another's protocol, even a retired one
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: p
          by: pia
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: docs, title: A rule, scope: payments, evidence: [{ review: payments }] }
      - comment: { issue: p, by: pat, body: "/relic approve" }
      - expect: { issue: p, state: invalid, says: [already in force] }
      - issue:
          issue: q
          by: bo
          repo: .github
          proposal:
            propose: retire
            protocol: docs
      - comment: { issue: q, by: dee, body: "/relic support\n/relic approve" }
      - comment: { issue: q, by: eli, body: "/relic approve" }
      - expect: { issue: q, state: adopted }
      - wait: 1m
      - issue:
          issue: r
          by: pia
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: docs, title: A rule, scope: payments, evidence: [{ review: payments }] }
      - comment: { issue: r, by: pat, body: "/relic support\n/relic approve" }
      - expect: { issue: r, state: review, says: ["changes which scope"] }
  - name: A revision out of a scope voids its votes and its approvers
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: { payments: { governance: { approver_role: payments, approvers: 1, supporters: 1, review_steps: 1 } } }
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: p
          by: pia
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }
      - comment: { issue: p, by: pat, body: "/relic approve" }
      - wait: 1m
      - webhooks: hold
      - edit:
          issue: p
          by: pia
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, evidence: [{ review: payments }] }
      - comment: { issue: p, by: pat, body: "/relic reject" }
      - wait: 1m
      - webhooks: release
      - wait: 1h
      - expect: { issue: p, state: review }
      - expect: { protocols: [] }
  - name: A scope's approver can reject its proposal
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: p
          by: pia
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }
      - comment: { issue: p, by: pat, body: "/relic reject" }
      - expect: { issue: p, state: rejected }
  - name: A scope cannot reject another's proposal by editing it into the scope
    steps:
      - issue: { issue: p, by: ana, repo: .github, proposal: { propose: retire, protocol: docs } }
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - edit:
          issue: p
          by: pia
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }
      - webhooks: hold
      - comment: { issue: p, by: pat, body: "/relic reject" }
      - wait: 5s
      - webhooks: release
      - expect: { issue: p, state: review, says: [a block that the opener did not write] }
      - edit: { issue: p, by: ana, proposal: { propose: retire, protocol: docs } }
      - expect: { issue: p, state: review }
      - comment: { issue: p, by: dee, body: "/relic reject" }
      - expect: { issue: p, state: rejected }
  - name: A scope's vote does not go through under a charter that a push has already replaced
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: *scopes
      protocols: [{ id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }]
    steps:
      - issue: { issue: p, by: pia, repo: .github, proposal: { propose: retire, protocol: pay } }
      - webhooks: lose
      - land:
          repo: .github
          files:
            .github/relic.yml: |
              version: 1
              roles: { payments: "@acme/payments", maintainer: "@acme/maintainers" }
              governance: { approver_role: maintainer, review_steps: 0, min_score: 0 }
              protocols: [{ id: pay, title: A rule, evidence: [{ review: payments }] }]
      - webhooks: normal
      - wait: 2s
      - comment: { issue: p, by: pat, body: "/relic approve" }
      - wait: 20m
      - expect: { protocols: [pay] }
  - name: A scoped proposal cannot name a branch, a deployment, an unknown scope or another repository
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: a
          by: pia
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, trigger: { base: ["release/*"] }, evidence: [{ review: payments }] }
      - expect: { issue: a, state: invalid, says: [a branch other than the default] }
      - issue:
          issue: b
          by: pia
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, trigger: { deployment: production }, evidence: [{ attest: go, by: payments }] }
      - expect: { issue: b, state: invalid, says: [cannot name a deployment] }
      - issue:
          issue: c
          by: pia
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: paymnts, evidence: [{ review: payments }] }
      - expect: { issue: c, state: invalid, says: ["Did you mean payments?"] }
      - issue:
          issue: d
          by: pia
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, repos: [.github], evidence: [{ review: payments }] }
      - expect: { issue: d, state: invalid, says: [no governed repository of the scope] }
      - issue:
          issue: e
          by: pia
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, trigger: { base: [main] }, evidence: [{ review: payments }] }
      - expect: { issue: e, state: review }
  - name: A scope with no paths may name a branch, and has its own places in review
    branches: [release/1]
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: a
          by: wes
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: one, title: A rule, scope: web, trigger: { base: ["release/*"] }, evidence: [{ review: payments }] }
      - expect: { issue: a, state: review }
      - issue:
          issue: b
          by: wes
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: two, title: A rule, scope: web, evidence: [{ review: payments }] }
      - expect: { issue: b, state: invalid, says: ["in review for the scope web"] }
      - issue:
          issue: c
          by: wes
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: three, title: A rule, evidence: [{ review: payments }] }
      - expect: { issue: c, state: review }
      - comment: { issue: a, by: wes, body: "/relic approve" }
      - expect: { issue: a, state: adopted }
      - expect: { issue: b, state: review }
      - open: { pr: r, by: ana, base: release/1, files: { a.ts: one } }
      - expect: { pr: r, gate: hold, unmet: [one] }
  - name: A scope's protocol never keeps the account from adopting a rule
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: *scopes
      protocols: [{ id: notes, title: A rule, scope: web, evidence: [{ changed: notes.md }] }]
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: a
          by: bo
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: all, title: A rule, evidence: [{ changed: notes.md }] }
      - expect: { issue: a, state: review }
      - issue:
          issue: b
          by: bo
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: none, title: A rule, evidence: [{ unchanged: notes.md }] }
      - expect: { issue: b, state: review }
      - issue:
          issue: c
          by: wes
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: again, title: A rule, scope: web, evidence: [{ changed: notes.md }] }
      - expect: { issue: c, state: invalid, says: [would add nothing] }
  - name: A scoped proposal is not new if the account asks the same in the scope's paths
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: *scopes
      protocols: [{ id: both, title: A rule, trigger: { paths: ["payments/**", "web/**"] }, evidence: [{ review: payments }] }]
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: a
          by: pia
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }
      - expect: { issue: a, state: invalid, says: [would add nothing] }
  - name: Grounds outside the scope are no grounds
    steps:
      - open: { pr: x, by: ana, files: { web/x.ts: one } }
      - open: { pr: y, by: ana, files: { web/y.ts: one } }
      - issue:
          issue: p
          by: pia
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }
      - expect: { issue: p, state: invalid, says: [applies to none] }
  - name: A scope's numbers and top-up are its own
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: { payments: { governance: { approver_role: payments, supporters: 1, stall_steps: 1 } } }
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: p
          by: bo
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, amendment: { supporters: 1, approvers: 3 }, evidence: [{ review: payments }] }
      - comment: { issue: p, by: pat, body: "/relic approve" }
      - wait: 30m
      - expect: { issue: p, state: review }
      - wait: 1h
      - expect: { issue: p, state: adopted, says: [topped up] }
      - issue:
          issue: q
          by: bo
          repo: .github
          proposal:
            propose: retire
            protocol: pay
      - comment: { issue: q, by: pat, body: "/relic approve" }
      - comment: { issue: q, by: pia, body: "/relic approve" }
      - wait: 2h
      - expect: { issue: q, state: review, says: [asks more than its scope] }
      - comment: { issue: q, by: dee, body: "/relic approve" }
      - expect: { issue: q, state: adopted }
  - name: Evidence for a scope's protocol neither meets nor uses up another's
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: *scopes
      protocols:
        - { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }, { attest: go, by: payments }] }
        - { id: all, title: A rule, evidence: [{ review: writer }, { attest: go, by: maintainer }] }
    steps:
      - open: { pr: a, by: ana, files: { payments/a.ts: one } }
      - comment: { pr: a, by: pat, body: "/relic attest go {head}" }
      - expect: { pr: a, gate: hold, unmet: [pay, all] }
      - review: { pr: a, by: pia, state: approve }
      - expect: { pr: a, gate: hold, unmet: [all] }
      - comment: { pr: a, by: dee, body: "/relic attest go {head}" }
      - expect: { pr: a, gate: pass }
  - name: A scope cannot put the charter out of reach
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: { payments: { paths: [payments], governance: { approver_role: payments, approvers: 1, supporters: 1 } } }
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: p
          by: pia
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, amendment: { approvers: 100 }, evidence: [{ review: payments }] }
      - comment: { issue: p, by: pat, body: "/relic approve" }
      - expect: { issue: p, state: adopted }
      - open:
          pr: c
          by: ana
          repo: .github
          files:
            .github/relic.yml: |
              version: 1
              roles: { payments: "@acme/payments", maintainer: "@acme/maintainers", web: "@acme/web" }
              governance: { approver_role: maintainer, review_steps: 0, min_score: 0 }
              scopes: { payments: { paths: [ledger] } }
              bypass: []
              protocols: []
      - expect: { pr: c, gate: hold, unmet: [charter], says: ["changes the paths and governance of the scope payments", "pay"] }
      - review: { pr: c, by: dee, state: approve }
      - review: { pr: c, by: eli, state: approve }
      - expect: { pr: c, gate: pass }
      - open: { pr: a, by: ana, files: { payments/a.ts: one } }
      - open: { pr: b, by: ana, files: { ledger/b.ts: one } }
      - expect: { pr: a, gate: hold, unmet: [pay] }
      - expect: { pr: b, gate: pass }
      - merge: { pr: c, by: ana }
      - expect: { pr: a, gate: pass }
      - expect: { pr: b, gate: hold, unmet: [pay] }
  - name: A charter that drops a scope in use, or forbids what its protocol names, is held
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: { payments: { governance: { approver_role: payments, approvers: 1, supporters: 1 } } }
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: p
          by: pia
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, trigger: { base: [main, "release/*"] }, evidence: [{ review: payments }] }
      - comment: { issue: p, by: pat, body: "/relic approve" }
      - expect: { issue: p, state: adopted }
      - open:
          pr: c
          by: ana
          repo: .github
          files:
            .github/relic.yml: |
              version: 1
              roles: { payments: "@acme/payments", maintainer: "@acme/maintainers", web: "@acme/web" }
              governance: { approver_role: maintainer, review_steps: 0, min_score: 0 }
              scopes: {}
              protocols: []
      - review: { pr: c, by: dee, state: approve }
      - review: { pr: c, by: eli, state: approve }
      - expect: { pr: c, gate: hold, unmet: [charter], says: ["pay names the scope payments"] }
      - open:
          pr: d
          by: ana
          repo: .github
          files:
            .github/relic.yml: |
              version: 1
              roles: { payments: "@acme/payments", maintainer: "@acme/maintainers", web: "@acme/web" }
              governance: { approver_role: maintainer, review_steps: 0, min_score: 0 }
              scopes: { payments: { paths: [payments], governance: { approver_role: payments, approvers: 1, supporters: 1 } } }
              protocols: []
      - review: { pr: d, by: dee, state: approve }
      - review: { pr: d, by: eli, state: approve }
      - expect: { pr: d, gate: hold, unmet: [charter], says: [another branch or a deployment] }
      - issue:
          issue: q
          by: pia
          repo: .github
          proposal:
            propose: retire
            protocol: pay
      - comment: { issue: q, by: pat, body: "/relic approve" }
      - expect: { pr: c, gate: pass, says: ["drops the scope payments"] }
  - name: If an admin drops a scope in use, its protocol keeps its bounds and the charter decides
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: { payments: { paths: [payments], governance: { approver_role: payments, approvers: 1, supporters: 1 } } }
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: p
          by: pia
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }
      - comment: { issue: p, by: pat, body: "/relic approve" }
      - expect: { issue: p, state: adopted }
      - issue:
          issue: q
          by: pia
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: more, title: A rule, scope: payments, evidence: [{ review: maintainer }] }
      - land:
          repo: .github
          files:
            .github/relic.yml: |
              version: 1
              roles: { payments: "@acme/payments", maintainer: "@acme/maintainers", web: "@acme/web" }
              governance: { approver_role: maintainer, review_steps: 0, min_score: 0 }
              scopes: {}
              protocols: []
      - expect: { issue: q, state: invalid, says: [is not defined] }
      - restart: true
      - open: { pr: a, by: ana, files: { payments/a.ts: one } }
      - open: { pr: b, by: ana, files: { web/b.ts: one } }
      - expect: { pr: a, gate: hold, unmet: [pay] }
      - expect: { pr: b, gate: pass }
      - issue:
          issue: r
          by: pia
          repo: .github
          proposal:
            propose: retire
            protocol: pay
      - comment: { issue: r, by: pat, body: "/relic support\n/relic approve" }
      - expect: { issue: r, state: review, says: [has dropped the scope] }
  - name: A change to a scope's governance recounts its open proposals
    charter:
      version: 1
      roles: *roles
      governance: *governance
      scopes: { payments: { paths: [payments], governance: { approver_role: payments, approvers: 1, supporters: 1 } } }
    steps:
      - issue: { issue: x, by: ana }
      - issue: { issue: y, by: ana }
      - issue:
          issue: p
          by: pia
          repo: .github
          proposal:
            propose: adopt
            grounds: ["app#1", "app#2"]
            protocol: { id: pay, title: A rule, scope: payments, evidence: [{ review: payments }] }
      - land:
          repo: .github
          files:
            .github/relic.yml: |
              version: 1
              roles: { payments: "@acme/payments", maintainer: "@acme/maintainers", web: "@acme/web" }
              governance: { approver_role: maintainer, review_steps: 0, min_score: 0 }
              scopes: { payments: { governance: { approver_role: web, approvers: 1, supporters: 1 } } }
              protocols: []
      - comment: { issue: p, by: pat, body: "/relic approve" }
      - expect: { issue: p, state: review }
      - comment: { issue: p, by: wes, body: "/relic approve" }
      - expect: { issue: p, state: adopted }
  - name: A scope's protocol can hold against an emergency, but only in the scope
    charter:
      version: 1
      roles: *roles
      emergency: { by: maintainer, review: maintainer, within: 24h }
      scopes: *scopes
      protocols: [*docs, { id: pay, title: A rule, scope: payments, emergency: false, evidence: [{ review: payments }] }]
    steps:
      - open: { pr: a, by: ana, files: { docs/a.md: one, payments/a.ts: one } }
      - open: { pr: b, by: ana, files: { docs/b.md: one } }
      - comment: { pr: a, by: dee, body: "/relic emergency {head} The site is down" }
      - comment: { pr: b, by: dee, body: "/relic emergency {head} The site is down" }
      - expect: { pr: a, gate: hold, unmet: [pay] }
      - expect: { pr: b, gate: pass }
