teams: { on-call: [ana, ivy, robo], maintainers: [ana, dee, eli, helper] }
outsiders: [olga]
branches: [next]
charter: &charter
  version: 1
  roles: &roles { on-call: ["@acme/on-call", "pager[bot]"], maintainer: "@acme/maintainers" }
  agents: { robo: { operator: ivy }, helper: { operator: ana } }
  emergency: &terms { by: on-call, review: maintainer, within: 1h }
  protocols:
    - &review { id: review, title: Review, evidence: [{ review: writer }] }
scenarios:
  - name: "Emergency: only a person who holds the role, with the head and a reason, and each refusal says why"
    steps:
      - &open { open: { pr: a, by: ana, files: { a.ts: one } } }
      - expect: { pr: a, gate: hold, says: [In an emergency, No agent may] }
      - comment: { pr: a, by: bo, body: "/relic emergency {head} down" }
      - comment: { pr: a, by: olga, body: "/relic emergency {head} down" }
      - comment: { pr: a, by: robo, body: "/relic emergency {head} down" }
      - comment: { pr: a, by: "pager[bot]", body: "/relic emergency {head} down" }
      - comment: { pr: a, by: ana, body: "/relic emergency {head}" }
      - comment: { pr: a, by: ana, body: /relic emergency checkout is down }
      - comment: { pr: a, by: ana, body: "Should we /relic emergency {head} it?" }
      - comment: { pr: a, by: ana, body: "> /relic emergency {head} quoted" }
      - comment: { pr: a, by: ana, body: Hello, as: hello }
      - edit_comment: { comment: hello, by: bo, body: "/relic emergency {head} forged" }
      - comment: { pr: a, by: dee, body: /relic reviewed }
      - expect:
          pr: a
          gate: hold
          replies: [does not hold the role, not a member, is an agent, is an agent, needs a reason, is not a SHA, start a line, belongs on the issue]
      - comment: { pr: a, by: ivy, body: "/relic emergency {head} **all** down @dee" }
      - expect: { pr: a, gate: pass, says: ["an emergency, called by ivy", "**all** down", without review] }
      - team: { name: on-call, remove: [ivy] }
      - expect: { pr: a, gate: hold }

  - name: "Emergency: it covers one pull request at a head, and the diff that it had"
    steps:
      - land: { files: { later.ts: one } }
      - *open
      - open: { pr: twin, by: bo, same_head_as: a }
      - &call { comment: { pr: a, by: ana, body: "/relic emergency {head} down" } }
      - expect: { pr: twin, gate: hold, unmet: [review] }
      - close: { pr: twin, by: bo }
      - &passes { expect: { pr: a, gate: pass } }
      - edit: { pr: a, by: ana, base: next }
      - edit: { pr: a, by: ana, base: main }
      - expect: { pr: a, gate: hold, says: before a retarget }

  - name: "Emergency: it passes red and absent checks, and each protocol's own check"
    charter:
      <<: *charter
      checks: per_protocol
      protocols:
        - { id: ci, title: CI, evidence: [{ check: test }, { check: lint }] }
        - { id: clean, title: Clean, evidence: [{ not: { adds: TODO } }] }
    steps:
      - open: { pr: a, by: ana, files: { a.ts: "TODO\n" } }
      - check: { pr: a, name: test, conclusion: failure }
      - *call
      - expect: { pr: a, gate: pass, annotated: [] }
      - &merge { merge: { pr: a, by: ana } }
      - expect: { issue: a, tracked: open, says: [ci and clean, ana, down, maintainer, "@dee or @eli: please review", "@ana can call no other"] }

  - name: "Emergency: the charter's own protocol holds, and with no key there is none"
    steps:
      - open: { pr: c, by: ana, repo: .github, files: { .github/relic.yml: "version: 1", other: one } }
      - comment: { pr: c, by: ana, body: "/relic emergency {head} down" }
      - expect: { pr: c, gate: hold, unmet: [charter], says: [An emergency does not pass this, drops emergency] }
      - &drop { land: { repo: .github, files: { .github/relic.yml: "version: 1\nprotocols: [{ id: review, title: Review, evidence: [{ review: writer }] }]" } } }
      - *open
      - *call
      - expect: { pr: a, gate: hold, replies: [the charter has no emergency] }

  - name: "Emergency: nothing is opened if it was not needed at the merge"
    steps:
      - *open
      - *call
      - review: { pr: a, by: bo, state: approve }
      - *merge
      - expect: { issue: a, tracked: none }

  - name: "Emergency: only an independent review closes the follow-up"
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one }, coauthors: [eli] }
      - *call
      - *merge
      - close: { issue: a, by: ana }
      - &tracked { expect: { issue: a, tracked: open } }
      - open: { pr: b, by: bo, files: { b.ts: one }, body: "Closes #2" }
      - review: { pr: b, by: cy, state: approve }
      - merge: { pr: b, by: bo }
      - comment: { issue: a, by: ana, body: /relic reviewed }
      - comment: { issue: a, by: helper, body: /relic reviewed }
      - comment: { issue: a, by: eli, body: /relic reviewed }
      - comment: { issue: a, by: cy, body: /relic reviewed }
      - comment: { issue: a, by: dee, body: "I will say /relic reviewed later" }
      - comment: { issue: a, by: dee, body: Reading, as: reading }
      - edit_comment: { comment: reading, by: ana, body: /relic reviewed }
      - comment: { pr: a, by: dee, body: /relic reviewed }
      - expect: { pr: a, replies: ["post it on #2"] }
      - team: { name: maintainers, add: [cy] }
      - wait: 10m
      - expect:
          issue: a
          tracked: open
          replies: [called this emergency, counts as one with, contributed, does not hold the role, start a line]
      - comment: { issue: a, by: dee, body: /relic reviewed looks *fine* }
      - expect: { issue: a, tracked: closed, says: "dee reviewed it: looks *fine*" }

  - name: "Emergency: a call from before a review falls due stands, and one from after stays refused"
    steps:
      - *open
      - *call
      - *merge
      - open: { pr: b, by: ana, repo: .github, files: { b.ts: one } }
      - comment: { pr: b, by: ana, body: "/relic emergency {head} down" }
      - open: { pr: c, by: ana, files: { c.ts: one } }
      - wait: 60m
      - expect: { pr: b, gate: pass }
      - push: { pr: b, by: ana, files: { b.ts: two } }
      - comment: { pr: b, by: ana, body: "/relic emergency {head} down" }
      - expect: { pr: b, gate: hold, says: [overdue] }
      - comment: { pr: c, by: ivy, body: "/relic emergency {head} down" }
      - expect: { pr: c, gate: pass }
      - open: { pr: d, by: ana, files: { d.ts: one } }
      - comment: { pr: d, by: ana, body: "/relic emergency {head} down" }
      - expect: { pr: d, gate: hold, replies: ["(#2)"] }
      - &reviewed { comment: { issue: a, by: dee, body: /relic reviewed } }
      - expect: { pr: b, gate: hold, says: [call this one again] }
      - comment: { pr: d, by: ana, body: "/relic emergency {head} still down" }
      - expect: { pr: d, gate: pass }

  - name: "Emergency: the sweep does all of it when every webhook is lost"
    steps:
      - *open
      - webhooks: lose
      - *call
      - &sweep { wait: 10m }
      - *merge
      - *sweep
      - close: { issue: a, by: ana }
      - *sweep
      - *tracked
      - *reviewed
      - *sweep
      - &closed { expect: { issue: a, tracked: closed } }

  - name: "Emergency: a charter that drops it, and its roles, strands no follow-up"
    steps:
      - *open
      - *call
      - webhooks: hold
      - *merge
      - *drop
      - webhooks: reverse
      - expect: { issue: a, tracked: open, says: the role admin }
      - webhooks: normal
      - comment: { issue: a, by: root, body: /relic reviewed }
      - *closed

  - name: "Emergency: in a merge queue it passes that pull request's part only"
    charter: { <<: *charter, protocols: [{ id: ci, title: CI, evidence: [{ check: test }] }] }
    steps:
      - merge_queue: { requires: build }
      - *open
      - open: { pr: b, by: bo, files: { b.ts: one } }
      - check: { pr: a, name: build }
      - check: { pr: b, name: build }
      - check: { pr: b, name: test }
      - *call
      - enqueue: { pr: a, by: ana }
      - enqueue: { pr: b, by: bo }
      - expect: { pr: a, group: pass, says: emergency }
      - expect: { pr: b, group: wait, unmet: [ci] }
      - check: { pr: a, name: build, group: true }
      - expect: { pr: a, queue: merged }
      - *tracked
      - check: { pr: b, name: test, group: true, conclusion: failure }
      - expect: { pr: b, queue: out }

  - name: "Emergency: its merge went through the gate, and a deployment takes none"
    charter:
      <<: *charter
      protocols:
        - *review
        - { id: ship, title: Ship, trigger: { deployment: production }, evidence: [{ gated_history: true }, { attest: go, by: maintainer }] }
    steps:
      - environment: { name: production, gated: true }
      - *open
      - *call
      - *merge
      - deploy: { deployment: d, by: ana }
      - comment: { issue: d, by: ivy, body: "/relic emergency {head} down" }
      - expect: { deployment: d, decision: held, replies: [never a deployment] }
      - comment: { issue: d, by: dee, body: "/relic attest go {head}" }
      - expect: { deployment: d, decision: approved }
  - name: "Emergency: each pull request of a stack is followed up, even if its call is deleted after an unheard merge"
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - open: { pr: b, by: ana, onto: a, files: { b.ts: one } }
      - stack: { prs: [a, b], by: ana }
      - comment: { pr: a, by: ana, body: "/relic emergency {head} down", as: call }
      - comment: { pr: b, by: ana, body: "/relic emergency {head} down" }
      - webhooks: lose
      - merge: { pr: b, by: ana }
      - delete_comment: { comment: call, by: ana }
      - wait: 20m
      - expect: { issue: a, tracked: open }
      - expect: { issue: b, tracked: open }
