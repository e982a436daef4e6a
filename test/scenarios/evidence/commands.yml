teams: { qa: [bo, cy], leads: [dee] }
charter:
  version: 1
  roles: { qa: "@acme/qa", lead: "@acme/leads" }
  protocols:
    - { id: tried, title: Tried by hand, waiver: lead, evidence: [{ attest: manual-test, by: qa }] }
scenarios:
  - name: A command that does not count is told why, once
    steps:
      - webhooks: twice
      - open: { pr: a, by: cy, files: { a.ts: one } }
      - comment: { pr: a, by: bo, body: "/relic attest manual-test 0123456" }
      - comment: { pr: a, by: bo, body: "/relic attest manual-tset {head}" }
      - comment: { pr: a, by: ana, body: "/relic attest manual-test {head}" }
      - comment: { pr: a, by: cy, body: "/relic attest manual-test {head}" }
      - comment: { pr: a, by: dee, body: "/relic waive tried {head}" }
      - comment: { pr: a, by: bo, body: "> /relic attest manual-test {head}" }
      - restart: true
      - comment: { pr: a, by: bo, body: "/relic recheck" }
      - expect:
          pr: a
          gate: hold
          replies: [is not the head's, Did you mean manual-test, does not hold the role qa, contributed to it, needs a reason]

  - name: A command under a quote or in the middle of a line counts for nothing, and is told so
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - comment: { pr: a, by: bo, body: "> Did anyone try it?\n/relic attest manual-test {head}" }
      - comment: { pr: a, by: dee, body: "If it is urgent I could say /relic waive tried {head} no time" }
      - expect: { pr: a, gate: hold, replies: [part of the quote, has to start a line] }
      - comment: { pr: a, by: bo, body: "> Did anyone try it?\n\n/relic attest manual-test {head}" }
      - expect: { pr: a, gate: pass }

  - name: An edit neither makes nor unmakes an attestation, and a member who leaves takes theirs along
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - comment: { pr: a, by: bo, body: Looking, as: remark }
      - edit_comment: { comment: remark, by: ana, body: "/relic attest manual-test {head}" }
      - comment: { pr: a, by: ana, body: "/relic recheck" }
      - expect: { pr: a, gate: hold }
      - comment: { pr: a, by: cy, body: "/Relic ATTEST manual-test {head} on staging", as: word }
      - delete_comment: { comment: word, by: ana }
      - comment: { pr: a, by: ana, body: "/relic recheck" }
      - expect: { pr: a, gate: pass, says: [on staging] }
      - team: { name: qa, remove: [cy] }
      - expect: { pr: a, gate: hold }

  - name: A waiver covers one pull request, not its twin, and is found when its webhook is lost
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - webhooks: lose
      - comment: { pr: a, by: dee, body: "/relic waive tried {head} staging is down" }
      - webhooks: normal
      - wait: 10m
      - expect: { pr: a, gate: pass, says: [staging is down] }
      - open: { pr: b, by: ana, same_head_as: a }
      - expect: { pr: b, gate: hold, unmet: [tried] }
