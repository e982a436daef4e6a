teams: { on-call: [ana], maintainers: [dee, eli] }
charter:
  version: 1
  roles: { on-call: "@acme/on-call", maintainer: "@acme/maintainers" }
  emergency: { by: on-call, review: maintainer, within: 24h }
  protocols:
    - { id: review, title: Review, evidence: [{ review: writer }] }
    - { id: keys, title: Keys stay put, evidence: [{ unchanged: "keys/**" }], emergency: false }
scenarios:
  - name: An emergency merges now and is reviewed after
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - comment: { pr: a, by: bo, body: "/relic emergency {head} checkout is down" }
      - expect: { pr: a, gate: hold }
      - comment: { pr: a, by: ana, body: "/relic emergency {head} checkout is down" }
      - merge: { pr: a, by: ana }
      - expect: { issue: a, tracked: open }
      - comment: { issue: a, by: bo, body: /relic reviewed }
      - expect: { issue: a, tracked: open }
      - comment: { issue: a, by: dee, body: /relic reviewed }
      - expect: { issue: a, tracked: closed }
  - name: It covers one commit, and not every protocol
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - comment: { pr: a, by: ana, body: "/relic emergency {head} down" }
      - push: { pr: a, by: ana, files: { keys/prod.pem: one } }
      - expect: { pr: a, gate: hold, unmet: [review, keys] }
      - comment: { pr: a, by: ana, body: "/relic emergency {head} still down" }
      - expect: { pr: a, gate: hold, unmet: [keys] }
  - name: An overdue review stops the next emergency
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: one } }
      - comment: { pr: a, by: ana, body: "/relic emergency {head} down" }
      - merge: { pr: a, by: ana }
      - wait: 26h
      - open: { pr: b, by: ana, files: { src/b.ts: one } }
      - comment: { pr: b, by: ana, body: "/relic emergency {head} down again" }
      - expect: { pr: b, gate: hold }
