teams: { core: [bo, cy], maintainers: [dee, eli, fay] }
outsiders: [olga]
charter:
  version: 1
  roles: &roles { reviewer: "@acme/core", maintainer: "@acme/maintainers" }
  governance: &quick { approver_role: maintainer, supporters: 1, approvers: 1, review_steps: 0 }
  protocols:
    - &peers { id: peers, title: Peers, repos: [app], trigger: &src { paths: ["src/**"] }, evidence: [{ review: reviewer }] }
scenarios:
  - name: An amendment is scored by the verdicts that it changes, and keeps its repositories
    steps:
      - open: { pr: once, by: ana, files: { src/a: one } }
      - review: { pr: once, by: bo, state: approve }
      - merge: { pr: once, by: ana }
      - open: { pr: never, by: ana, files: { src/b: one } }
      - merge: { pr: never, by: root }
      - open: { pr: x, by: ana, files: { src/x: one } }
      - review: { pr: x, by: bo, state: approve }
      - open: { pr: y, by: ana, files: { src/y: one } }
      - open: { pr: home, by: ana, repo: .github, files: { src/h: one } }
      - issue: { issue: p, by: ana, repo: .github, proposal: { propose: amend, grounds: ["{x}", "{y}"], protocol: &two { id: peers, title: Peers, trigger: *src, evidence: [{ review: reviewer, count: 2 }] } } }
      # 0.40 × 0.75 + 0.35 + 0.25 × 0.5
      - expect: { issue: p, state: review, score: 0.78, says: [replaces version 1, differ in evidence, Before, After, newly held 1 of 2] }
      - &dee { comment: { issue: p, by: dee, body: /relic approve } }
      - expect: { issue: p, state: adopted, says: [to version 2] }
      - expect: { pr: x, gate: hold, says: [by vote] }
      - expect: { pr: home, gate: pass }
  - name: An amendment or a retirement has to name something in force, and change it
    steps:
      - issue: { issue: p, by: ana, repo: .github, proposal: { propose: retire, protocol: { id: peer } } }
      - expect: { issue: p, state: invalid, says: [not in force, "Did you mean peers?"] }
      - edit: { issue: p, by: ana, proposal: { propose: amend, protocol: { id: peers, title: Peers, trigger: *src, evidence: [{ review: reviewer, count: 1 }] } } }
      - expect: { issue: p, state: invalid, says: [changes nothing] }
      - edit: { issue: p, by: ana, proposal: { propose: amend, protocol: { id: peers, title: Peers, evidence: [{ review: reviewer, count: 3 }] } } }
      - expect: { issue: p, state: invalid, says: [2 holders] }
      - edit: { issue: p, by: ana, proposal: { propose: amend, protocol: { id: peers, title: Peers, trigger: *src, evidence: [{ review: reviewer }], amendment: { supporters: 2, review_steps: 2 } } } }
      - *dee
      - expect: { issue: p, state: adopted }
      - issue: { issue: q, by: ana, repo: .github, proposal: { propose: amend, protocol: *two } }
      - comment: { issue: q, by: dee, body: /relic approve }
      - expect: { issue: q, state: review, says: [1 more supporter, "amendment.review_steps: 2", Amending or retiring it takes] }
      - comment: { issue: q, by: bo, body: /relic support }
      - wait: 1h
      - expect: { issue: q, state: review }
      - wait: 1h
      - expect: { issue: q, state: adopted }
  - name: A repository's own protocol stays its own, until the home repository names more
    steps:
      - &x { open: { pr: x, by: ana, files: { lib/x: one } } }
      - &y { open: { pr: y, by: ana, files: { lib/y: one } } }
      - open: { pr: home, by: ana, repo: .github, files: { lib/h: one } }
      - &adopt { issue: { issue: p, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: lib, title: Lib, trigger: &lib { paths: ["lib/**"] }, evidence: [{ review: reviewer }] } } } }
      - *dee
      - issue: { issue: q, by: ana, repo: .github, proposal: { propose: amend, protocol: { id: lib, title: Lib, trigger: *lib, evidence: [{ review: maintainer }] } } }
      - comment: { issue: q, by: dee, body: /relic approve }
      - expect: { issue: q, state: adopted, says: [in 1 private repository] }
      - expect: { pr: home, gate: pass }
      - expect: { pr: x, gate: hold, says: [maintainer] }
      - issue: { issue: r, by: ana, proposal: { propose: amend, protocol: &wide { id: lib, title: Lib, repos: ["*"], trigger: *lib, evidence: [{ review: maintainer }] } } }
      - expect: { issue: r, state: invalid, says: [covers only app] }
      - edit: { issue: r, by: ana, proposal: { propose: retire, protocol: { id: lib } } }
      - expect: { issue: r, state: review, score: 1.00 }
      - issue: { issue: s, by: ana, repo: .github, proposal: { propose: amend, protocol: *wide } }
      - comment: { issue: s, by: dee, body: /relic approve }
      - expect: { pr: home, gate: hold }
      - expect: { issue: r, state: invalid, says: [home repository] }
  - name: The first of two proposals voids the other, and the later act wins over the charter
    steps:
      - open: { pr: a, by: ana, files: { src/a: one } }
      - review: { pr: a, by: bo, state: approve }
      - &amend { issue: { issue: p, by: ana, repo: .github, proposal: { propose: amend, protocol: *two } } }
      - issue: { issue: q, by: bo, repo: .github, proposal: { propose: retire, protocol: { id: peers } } }
      - *dee
      - &approveq { comment: { issue: q, by: dee, body: /relic approve } }
      - expect: { issue: q, state: invalid, says: [has changed since] }
      - land: { repo: .github, files: { .github/relic.yml: "{ version: 1, roles: { reviewer: '@acme/core', maintainer: [dee] }, governance: { approver_role: maintainer, supporters: 1, approvers: 1, review_steps: 0 }, protocols: [{ id: peers, title: Peers, repos: [app], trigger: { paths: ['src/**'] }, evidence: [{ review: reviewer }] }] }" } }
      - expect: { pr: a, gate: hold }
      - edit: { issue: q, by: bo, proposal: { propose: retire, grounds: ["{p}"], protocol: { id: peers } } }
      - comment: { issue: q, by: cy, body: /relic oppose }
      - expect: { issue: q, state: review, score: 0.50 }
      - comment: { issue: q, by: ana, body: /relic support }
      - *approveq
      - expect: { issue: q, state: adopted, score: 0.67, says: [was retired], protocols: [] }
      - &rewrite { land: { repo: .github, files: { .github/relic.yml: "{ version: 1, roles: { reviewer: '@acme/core', maintainer: [dee] }, governance: { approver_role: maintainer, supporters: 1, approvers: 1, review_steps: 0 }, protocols: [{ id: peers, title: Peers, evidence: [{ review: maintainer }] }] }" } } }
      - expect: { pr: a, gate: hold, says: [maintainer], protocols: [peers] }
  - name: A charter push voids a proposal even if its webhook is lost
    steps:
      - *amend
      - webhooks: lose
      - *rewrite
      - webhooks: normal
      - *dee
      - wait: 1m
      - expect: { issue: p, state: invalid, says: [has changed since] }
  - name: A charter push that is heard of late voids only the proposals from before it
    steps:
      - *amend
      - webhooks: hold
      - *rewrite
      - issue: { issue: q, by: bo, repo: .github, proposal: { propose: retire, protocol: { id: peers } } }
      - webhooks: release
      - expect: { issue: p, state: invalid, says: [has changed since] }
      - expect: { issue: q, state: review }
  - name: A vote restarts the wait for a top-up, and a remark or an outsider does not
    charter: { version: 1, roles: *roles, governance: { approver_role: maintainer, supporters: 1, review_steps: 1, step: 1m, stall_steps: 10 } }
    steps:
      - *x
      - *y
      - *adopt
      - *dee
      - wait: 8m
      - comment: { issue: p, by: bo, body: /relic support }
      - wait: 8m
      - comment: { issue: p, by: olga, body: /relic oppose }
      - comment: { issue: p, by: cy, body: Any news? }
      - expect: { issue: p, state: review, says: [Relic tops it up with 1 approval] }
      - wait: 2m
      - expect: { issue: p, state: adopted, says: [topped up] }
      - expect: { pr: x, gate: hold, says: [topped up] }
