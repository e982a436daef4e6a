teams: { core: [bo, cy], maintainers: [dee, eli, fay] }
outsiders: [olga]
charter:
  version: 1
  roles: &roles { reviewer: "@acme/core", maintainer: "@acme/maintainers" }
  agents:
    "coder[bot]": { operator: ana }
    "deputy[bot]": { operator: dee }
    "copilot[bot]": { on_behalf_of: assignee }
  governance: { approver_role: maintainer }
scenarios:
  - name: A ground is a number, a reference or a URL, and one thing counts once
    steps:
      - &x { open: { pr: x, by: ana, files: { src/x.ts: one } } }
      - &y { open: { pr: y, by: ana, files: { src/y.ts: one } } }
      - issue: { issue: p, by: ana, proposal: { propose: adopt, grounds: [1, "https://github.com/ACME/app/pull/2/files"], protocol: &protocol { id: peer-review, title: Peer review, trigger: { paths: ["src/**"] }, evidence: [{ review: reviewer }] } } }
      - expect: { issue: p, state: review, score: 1.00 }
      - issue: { issue: q, by: ana, proposal: { propose: adopt, grounds: ["#1", "acme/app#1", "https://github.com/acme/app/pull/1"], protocol: *protocol } }
      - expect: { issue: q, state: invalid, says: [1 distinct ground] }
      - issue: { issue: r, by: ana, proposal: { propose: adopt, grounds: ["#1", "#5", "other/app#2"], protocol: *protocol } }
      - expect: { issue: r, state: invalid, says: [not a ground for itself, "other/app#2"] }
  - name: Errors give their line and what to write
    steps:
      - issue: { issue: p, by: ana, body: Prose., proposal: "propose: adopt\ngrounds:\n  - #12\nprotocol: { id: a, title: A, evidence: [{ reveiw: reviewer }] }" }
      - expect: { issue: p, state: invalid, says: [Line 6, Quote it, Line 7, "Did you mean review?"] }
  - name: An id or a binding in force is not new
    charter: { version: 1, roles: *roles, protocols: [*protocol] }
    steps:
      - *x
      - *y
      - issue: { issue: p, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: peer-review, title: Other, evidence: [{ review: maintainer }] } } }
      - expect: { issue: p, state: invalid, says: [already in force] }
      - issue: { issue: q, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: twin, title: Twin, repos: app, trigger: { paths: "src/**" }, evidence: [{ review: reviewer, count: 1 }] } } }
      - expect: { issue: q, state: invalid, says: [same binding, peer-review] }
  - name: A protocol in force can make another impossible
    charter: { version: 1, protocols: [{ id: ci, title: CI, evidence: [{ check: test }] }] }
    steps:
      - *x
      - *y
      - check: { pr: x, name: test }
      - issue: { issue: p, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: skip, title: Skip, trigger: { paths: "src/**" }, evidence: [{ check: test, accept: skipped }] } } }
      - expect: { issue: p, state: invalid, says: [impossible] }
  - name: Roles must exist and have a holder for every seat
    steps:
      - *x
      - *y
      - issue: { issue: p, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: a, title: A, evidence: [{ review: reviewers }] } } }
      - expect: { issue: p, state: invalid, says: ["Did you mean reviewer?"] }
      - issue: { issue: q, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: b, title: B, evidence: [{ review: reviewer, count: 2 }, { review: reviewer }] } } }
      - expect: { issue: q, state: invalid, says: [fills only one item] }
      - issue: { issue: r, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: c, title: C, evidence: [{ review: admin, count: 2 }] } } }
      - expect: { issue: r, state: invalid, says: [too few holders] }
  - name: Time spent invalid is not time in review
    steps:
      - *x
      - *y
      - issue: { issue: p, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: crowd, title: Crowd, evidence: [{ review: reviewer, count: 3 }] } } }
      - &support { comment: { issue: p, by: bo, body: /relic support } }
      - &dee { comment: { issue: p, by: dee, body: /relic approve } }
      - &eli { comment: { issue: p, by: eli, body: /relic approve } }
      - wait: 4h
      - expect: { issue: p, state: invalid }
      - team: { name: core, add: [gus] }
      - wait: 179m
      - &in-review { expect: { issue: p, state: review } }
      - wait: 1m
      - &adopted { expect: { issue: p, state: adopted } }
  - name: A check must have reported from its source, in each covered repository that has had a pull request
    steps:
      - *x
      - *y
      - check: { pr: x, name: test }
      - issue: { issue: p, by: ana, repo: .github, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: ci, title: CI, evidence: [{ check: test }] } } }
      - *in-review
      - issue: { issue: q, by: ana, repo: .github, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: ci, title: CI, evidence: [{ check: test, workflow: other.yml }] } } }
      - expect: { issue: q, state: invalid, says: [1 private repository] }
      - open: { pr: h, by: ana, repo: .github, files: { notes.md: one } }
      - edit: { issue: p, by: ana, body: Again. }
      - expect: { issue: p, state: invalid, says: [.github] }
      - check: { pr: h, name: test }
      - wait: 11m
      - *in-review
  - name: Each repository pattern must match, and only the home repository can name others
    steps:
      - *x
      - *y
      - issue: { issue: p, by: ana, repo: .github, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: a, title: A, repos: [app, "web-*"], evidence: [{ review: reviewer }] } } }
      - expect: { issue: p, state: invalid, says: ["web-*"] }
      - issue: { issue: q, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: a, title: A, repos: ["*"], evidence: [{ review: reviewer }] } } }
      - expect: { issue: q, state: invalid, says: [covers only app] }
  - name: A proposal outside the home repository binds only its own
    steps:
      - *x
      - *y
      - &proposed { issue: { issue: p, by: ana, proposal: &proposal { propose: adopt, grounds: ["{x}", "{y}"], protocol: *protocol } } }
      - *support
      - *dee
      - *eli
      - wait: 3h
      - open: { pr: h, by: ana, repo: .github, files: { src/h.ts: one } }
      - expect: { pr: h, gate: pass }
      - expect: { pr: x, gate: hold }
  - name: An agent's proposal in the home repository binds them all
    steps:
      - *x
      - *y
      - issue: { issue: p, by: "coder[bot]", repo: .github, proposal: *proposal }
      - expect: { issue: p, state: review, says: [2 grounds in other private repositories] }
      - *support
      - *dee
      - *eli
      - wait: 3h
      - open: { pr: h, by: ana, repo: .github, files: { src/h.ts: one } }
      - expect: { pr: h, gate: hold }
      - expect: { pr: x, gate: hold }
  - name: Of two proposals for one id, the first to finish wins
    steps:
      - *x
      - *y
      - *proposed
      - issue: { issue: q, by: ana, proposal: &revised { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: peer-review, title: Peer review, evidence: [{ review: reviewer, count: 2 }] } } }
      - *support
      - *dee
      - *eli
      - comment: { issue: q, by: dee, body: "/relic support\n/relic approve" }
      - comment: { issue: q, by: eli, body: /relic approve }
      - wait: 10790s
      - wait: 3s
      - *adopted
      - wait: 1h
      - expect: { issue: q, state: invalid }
  - name: A protocol that the charter has changed leaves its proposals invalid until they are revised
    steps:
      - *x
      - *y
      - *proposed
      - land: { repo: .github, files: { .github/relic.yml: "version: 1\nroles: { reviewer: [bo, cy] }\nprotocols: [{ id: peer-review, title: Other, evidence: [{ review: writer }] }]" } }
      - expect: { issue: p, state: invalid }
      - land: { repo: .github, files: { .github/relic.yml: "version: 1\nroles: { reviewer: [bo, cy] }" } }
      - edit: { issue: p, by: ana, body: Only prose. }
      - expect: { issue: p, state: invalid, says: [has changed since] }
      - edit: { issue: p, by: ana, proposal: *revised }
      - *in-review
  - name: The backtest counts what it would have held at each merge
    steps:
      - *x
      - *y
      - open: { pr: held, by: ana, files: { src/held.ts: one } }
      - merge: { pr: held, by: ana }
      - review: { pr: held, by: bo, state: approve }
      - open: { pr: reviewed, by: ana, files: { src/reviewed.ts: one } }
      - review: { pr: reviewed, by: bo, state: approve }
      - merge: { pr: reviewed, by: ana }
      - open: { pr: docs, by: ana, files: { docs/a.md: one } }
      - merge: { pr: docs, by: ana }
      - *proposed
      - expect: { issue: p, score: 0.92, says: ["held 1: app#3"] }
      - issue: { issue: q, by: ana, proposal: { propose: adopt, grounds: ["{held}", "{reviewed}", "{docs}"], protocol: *protocol } }
      - expect: { issue: q, score: 0.80 }
      - issue: { issue: r, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: advice, title: Advice, consequence: advise, evidence: [{ review: reviewer }] } } }
      - expect: { issue: r, score: 1.00 }
  - name: It names those who push directly and are not in bypass
    charter: { version: 1, roles: *roles, bypass: [dee] }
    steps:
      - *x
      - *y
      - land: { files: { notes.md: one } }
      - *proposed
      - expect: { issue: p, says: ["bypass: root"] }
  - name: A check has reported though its head was rebased away
    steps:
      - *x
      - *y
      - check: { pr: x, name: test }
      - land: { files: { notes.md: one } }
      - update: { pr: x, by: ana, how: rebase }
      - merge: { pr: x, by: ana, method: rebase }
      - issue: { issue: p, by: ana, proposal: { propose: adopt, grounds: ["{x}", "{y}"], protocol: { id: ci, title: CI, evidence: [{ check: test }] } } }
      - *in-review
