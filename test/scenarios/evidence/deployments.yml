teams: { release: [rae, sam], on-call: [olga] }
branches: [release/1]
charter:
  version: 1
  roles: &roles { releaser: "@acme/release", on-call: "@acme/on-call" }
  protocols:
    - &review { id: peer-review, title: Peer review, evidence: [{ review: writer }] }
    - &history
      id: gated
      title: Only gated commits ship
      trigger: { deployment: production }
      evidence: [{ gated_history: true, except: on-call }]
      waiver: releaser
scenarios:
  - name: A deployment waits for its check and an independent attestation
    charter:
      version: 1
      roles: *roles
      protocols:
        - id: sign-off
          title: A release is tested and signed off
          trigger: { deployment: Production }
          evidence: [{ check: e2e }, { attest: runbook, by: releaser }]
    steps:
      - environment: { name: production }
      - wait: 20m
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - expect: { pr: a, gate: pass, says: no protocol applies }
      - deploy: { deployment: d, by: rae }
      - expect: { deployment: d, decision: held, tracked: open, says: [sam can attest, on the deployed commit] }
      - check: { deployment: d, name: e2e, conclusion: failure }
      - expect: { deployment: d, decision: held, says: e2e failed }
      - comment: { issue: d, by: rae, body: "/relic attest runbook {head}" }
      - comment: { issue: d, by: ana, body: "/relic attest runbook {head}" }
      - comment: { issue: d, by: sam, body: /relic attest runbook 1234567 }
      - check: { deployment: d, name: e2e }
      - expect:
          deployment: d
          decision: held
          replies: [contributed to it, does not hold the role releaser, is not the deployed commit's]
      - comment: { issue: d, by: sam, body: "/relic attest runbook {head} Read it twice" }
      - expect: { deployment: d, decision: approved, tracked: closed, says: Read it twice }
      # An attestation is for one deployment, and whoever re-runs it is not independent either.
      - finish: { deployment: d, conclusion: failure }
      - rerun: { deployment: d, by: sam }
      - comment: { issue: d, by: sam, body: "/relic attest runbook {head}" }
      - expect: { deployment: d, decision: held, tracked: open, replies: contributed to it }
      - finish: { deployment: d, conclusion: cancelled }
      - wait: 10m
      - expect: { deployment: d, tracked: closed, says: no longer waits }

  - name: Merges, squashes and rebases that passed the gate are gated history
    steps:
      - environment: { name: production, gated: true }
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - merge: { pr: a, by: ana }
      - open: { pr: b, by: ana, files: { b.ts: one } }
      - review: { pr: b, by: bo, state: approve }
      - merge: { pr: b, by: ana, method: squash }
      - open: { pr: c, by: ana, files: { c.ts: one } }
      - push: { pr: c, by: ana, files: { d.ts: one } }
      - review: { pr: c, by: bo, state: approve }
      - land: { by: olga, files: { hotfix.ts: one } }
      - webhooks: lose
      - merge: { pr: c, by: ana, method: rebase }
      - webhooks: normal
      - deploy: { deployment: d, by: ana }
      - expect: { deployment: d, decision: approved, tracked: none }

  - name: So is a batch from the merge queue
    steps:
      - environment: { name: production, gated: true }
      - merge_queue: { method: rebase, batch: 2 }
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - push: { pr: a, by: ana, files: { a.ts: two } }
      - open: { pr: b, by: ana, files: { b.ts: one } }
      - review: { pr: a, by: bo, state: approve }
      - review: { pr: b, by: bo, state: approve }
      - enqueue: { pr: a, by: ana }
      - enqueue: { pr: b, by: ana }
      - expect: { pr: b, queue: merged }
      - deploy: { deployment: d, by: ana }
      - expect: { deployment: d, decision: approved }

  - name: A commit that went around the gate holds every deployment until one succeeds
    steps:
      - environment: { name: production, gated: true }
      - deploy: { deployment: first, by: ana }
      - finish: { deployment: first }
      - land: { by: rae, files: { sneak.ts: one } }
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - merge: { pr: a, by: root }
      - deploy: { deployment: d, by: ana }
      - expect:
          deployment: d
          decision: held
          says: [2 changes did not pass, pushed by rae with no pull request, root merged past a closed gate]
      - comment: { issue: d, by: rae, body: "/relic waive gated {head} Mine is harmless" }
      - expect: { deployment: d, decision: held, replies: contributed to it }
      - comment: { issue: d, by: sam, body: "/relic waive gated {head} Read both" }
      - expect: { deployment: d, decision: approved, tracked: closed, says: gated is waived }
      - finish: { deployment: d, conclusion: failure }
      - deploy: { deployment: again, by: ana }
      - expect: { deployment: again, decision: held }
      - force: { deployment: again, by: root }
      - finish: { deployment: again }
      - deploy: { deployment: next, by: ana }
      - expect: { deployment: next, decision: approved }
      - finish: { deployment: next }
      - land: { files: { more.ts: one } }
      - deploy: { deployment: rollback, by: ana, same_commit_as: first }
      - expect: { deployment: rollback, decision: approved }

  - name: With no waiver, a history that cannot be mended is rejected
    charter:
      version: 1
      protocols:
        - { <<: *review, trigger: { base: [main, "release/*"] } }
        - { id: gated, title: Only gated commits ship, trigger: { deployment: production }, evidence: [{ gated_history: true }] }
    steps:
      - environment: { name: production, gated: true }
      - open: { pr: fix, by: ana, base: release/1, files: { fix.ts: one } }
      - review: { pr: fix, by: bo, state: approve }
      - deploy: { deployment: early, by: ana, pr: fix }
      - expect: { deployment: early, decision: rejected, tracked: none, says: was not merged into a governed branch }
      - merge: { pr: fix, by: ana }
      - deploy: { deployment: hotfix, by: ana, branch: release/1 }
      - expect: { deployment: hotfix, decision: approved }
      - land: { branch: release/1, files: { sneak.ts: one } }
      - deploy: { deployment: sneaked, by: ana, branch: release/1 }
      - expect: { deployment: sneaked, decision: rejected, says: pushed by root }

  - name: The job that waits is not evidence, and the jobs before it are
    charter:
      version: 1
      protocols:
        - { id: green, title: All is green, trigger: { deployment: production }, evidence: [{ check: "*" }] }
    steps:
      - environment: { name: production, gated: true }
      - deploy: { deployment: bare, by: ana }
      - expect: { deployment: bare, decision: held }
      - deploy: { deployment: d, by: ana, needs: [build] }
      - expect: { deployment: d, decision: held, says: [under a minute old] }
      - wait: 1m
      - expect: { deployment: d, decision: approved }
      - expect: { deployment: bare, decision: approved, tracked: closed }

  - name: Advice is shown, a shadow is not, and neither holds
    charter:
      version: 1
      protocols:
        - { id: tested, title: Tested, trigger: { deployment: production }, evidence: [{ check: e2e }], consequence: advise }
        - { id: unseen, title: Unseen, trigger: { deployment: staging }, evidence: [{ check: e2e }], consequence: shadow }
        - { id: lint, title: Lint, trigger: { deployment: docs }, evidence: [{ check: lint, if_absent: pass }] }
    steps:
      - environment: { name: production, gated: true }
      - environment: { name: staging, gated: true }
      - environment: { name: preview, gated: true }
      - environment: { name: docs, gated: true }
      - deploy: { deployment: d, by: ana }
      - expect: { deployment: d, decision: approved, tracked: none, says: tested advises }
      - deploy: { deployment: s, by: ana, to: staging }
      - expect: { deployment: s, decision: approved, says: no protocol applies }
      - deploy: { deployment: p, by: ana, to: preview }
      - expect: { deployment: p, decision: approved, says: no protocol applies }
      - finish: { deployment: d }
      - finish: { deployment: s }
      - finish: { deployment: p }
      - deploy: { deployment: filtered, by: ana, to: docs }
      - expect: { deployment: filtered, decision: held }
      - wait: 6m
      - expect: { deployment: filtered, decision: approved }

  - name: Observing holds nothing
    charter: { version: 1, mode: observe, roles: *roles, protocols: [*history] }
    steps:
      - environment: { name: production, gated: true }
      - land: { files: { sneak.ts: one } }
      - deploy: { deployment: d, by: ana }
      - expect: { deployment: d, decision: approved, tracked: none, says: [Observing only, would have held] }

  - name: The sweep finds a deployment and a waiver whose webhooks were lost
    steps:
      - environment: { name: production }
      - wait: 20m
      - webhooks: lose
      - land: { files: { sneak.ts: one } }
      - deploy: { deployment: d, by: ana }
      - expect: { deployment: d, decision: none }
      - wait: 10m
      - expect: { deployment: d, decision: held, tracked: open }
      - comment: { issue: d, by: sam, body: "/relic waive gated {head} Agreed" }
      - wait: 10m
      - expect: { deployment: d, decision: approved, tracked: closed }

  - name: A proposal can gate deployments
    charter: { version: 1, roles: *roles }
    steps:
      - open: { pr: a, by: ana, files: { a.ts: one } }
      - issue: { issue: outage, by: ana }
      - issue:
          issue: p
          by: ana
          proposal:
            propose: adopt
            grounds: ["{a}", "{outage}"]
            protocol:
              id: smoke
              title: Smoke tests come first
              trigger: { deployment: production }
              evidence: [{ any_of: [{ check: smoke }, { attest: smoke, by: releaser }] }]
      - expect:
          issue: p
          state: review
          says: [It applies to a deployment to production, the deployment cannot start, it judges deployments]
