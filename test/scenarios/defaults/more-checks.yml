admins: [dee]
files: { .github/workflows/ci.yml: "jobs: { test: {} }", src/a.ts: one }
charter:
  version: 1
  protocols: [{ id: ci, title: The tests pass, evidence: [{ check: test }] }]
scenarios:
  - name: Two jobs of one name both count, until a later attempt replaces them
    steps:
      - &open { open: { pr: a, by: ana, files: { src/a.ts: two } } }
      - &fails { check: { pr: a, name: test, conclusion: failure } }
      - check: { pr: a, name: test, twin: true }
      - &holds { expect: { pr: a, gate: hold } }
      - &tested { check: { pr: a, name: test } }
      - &passes { expect: { pr: a, gate: pass } }
  - name: A later attempt does not pass on one of two jobs of a name
    steps:
      - *open
      - *fails
      - check: { pr: a, name: test, twin: true }
      - check: { pr: a, name: test, conclusion: cancelled }
      - check: { pr: a, name: test, twin: true }
      - *holds
  - name: Of two jobs of one name, the one that is skipped holds nothing
    steps: [*open, *tested, { check: { pr: a, name: test, conclusion: skipped, twin: true } }, *passes]
  - name: A cancelled duplicate does not erase a failure
    steps: [*open, *fails, { check: { pr: a, name: test, conclusion: cancelled } }, { expect: { pr: a, gate: hold, says: [failed] } }]
  - name: For another App the newest result wins
    steps:
      - *open
      - check: { pr: a, name: test, app: circle, conclusion: failure }
      - check: { pr: a, name: test, app: circle }
      - *passes
  - name: A workflow that fails to start is named by its file
    steps:
      - *open
      - &broken { check: { pr: a, name: test, conclusion: startup_failure } }
      - expect: { pr: a, gate: hold, says: [.github/workflows/ci.yml, failed to start] }
      - *tested
      - *passes
  - name: A named check is not held by another workflow that fails to start
    steps: [*open, *tested, { check: { pr: a, name: docs, workflow: .github/workflows/docs.yml, conclusion: startup_failure } }, *passes]
  - name: An updater's bump of the workflow needs a writer, on each head
    steps:
      - open: { pr: a, by: "dependabot[bot]", files: { .github/workflows/ci.yml: "jobs: { test: 2 }" } }
      - *tested
      - *holds
      - &approved { review: { pr: a, by: bo, state: approve } }
      - *passes
      - review: { pr: a, by: bo, state: dismiss }
      - *holds
      - *approved
      - push: { pr: a, by: "dependabot[bot]", files: { .github/workflows/ci.yml: "jobs: { test: 3 }" } }
      - *tested
      - *holds
  - name: An admin whose change to a workflow has another contributor needs a writer
    steps:
      - open: { pr: a, by: dee, coauthors: [bo], files: { .github/workflows/ci.yml: "jobs: {}" } }
      - *tested
      - *approved
      - *holds
      - review: { pr: a, by: cy, state: approve }
      - *passes
  - name: The failure of a contributor's own App counts
    steps:
      - &byAgent { open: { pr: a, by: "coder[bot]", files: { src/a.ts: two } } }
      - *tested
      - check: { pr: a, name: test, app: coder, conclusion: failure }
      - *holds
  - name: A contributor's own App counts where the protocol names it
    charter: { version: 1, protocols: [{ id: ci, title: Tested, evidence: [{ check: test, app: coder }] }] }
    steps: [*byAgent, &byCoder { check: { pr: a, name: test, app: coder } }, *passes]
  - name: An App that a contributor operates is their own
    charter: { version: 1, protocols: [{ id: ci, title: Tested, evidence: [{ check: test }] }], agents: { "coder[bot]": { operator: ana } } }
    steps: [*open, *byCoder, { expect: { pr: a, gate: hold, says: ["app: coder"] } }]

  - name: A check that may be absent is not, when its workflow failed to start
    charter: &optional
      version: 1
      protocols: [{ id: ci, title: Tested, evidence: [{ check: test, accept: [success, skipped], if_absent: pass }] }]
    steps: [*open, *broken, &later { wait: 6m }, *holds]
  - name: A check that may be absent is not, when a status of its name is red
    charter: *optional
    steps: [*open, { check: { pr: a, name: test, app: status, conclusion: failure } }, *later, *holds]
  - name: A check that may be absent needs a writer when its workflow is deleted
    charter: *optional
    steps:
      - { open: { pr: a, by: ana, files: { .github/workflows/ci.yml: null } } }
      - *later
      - *holds
      - *approved
      - *passes
  - name: A check that may be absent is held by a rewritten workflow's run
    charter: *optional
    steps: [{ open: { pr: a, by: ana, files: { .github/workflows/ci.yml: "jobs: {}" } } }, *tested, *later, *holds]
  - name: A skip of a draft holds a named check until the job is run for the ready pull request
    charter: *optional
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two }, draft: true }
      - &skipped { check: { pr: a, name: test, conclusion: skipped } }
      - check: { pr: a, name: lint }
      - ready: { pr: a, by: ana }
      - *later
      - expect: { pr: a, gate: hold, says: [draft] }
      - *skipped
      - *passes
  - name: A skip of a draft does not count for a second pull request at its head
    charter: *optional
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two }, draft: true }
      - *skipped
      - close: { pr: a, by: ana }
      - open: { pr: b, by: ana, same_head_as: a }
      - *later
      - expect: { pr: b, gate: hold }
      - check: { pr: b, name: test, conclusion: skipped }
      - expect: { pr: b, gate: pass }
  - name: A broken charter that was not heard of delays no verdict
    steps: [*open, { webhooks: lose }, { land: { repo: .github, files: { .github/relic.yml: "version: [" } } }, { webhooks: normal }, *tested, *passes]

  - name: Every check includes a workflow that failed to start
    charter: &every
      version: 1
      protocols: [{ id: ci, title: Tested, evidence: [{ check: "*", accept: [success, neutral, skipped], if_absent: pass }] }]
    steps:
      - *open
      - &quick { check: { pr: a, name: licence, app: licence-bot } }
      - *later
      - *passes
      - *broken
      - expect: { pr: a, gate: hold, says: [.github/workflows/ci.yml] }
  - name: A quick check does not stand for a workflow that the pull request deletes
    charter: *every
    steps: [{ open: { pr: a, by: ana, files: { .github/workflows/ci.yml: null } } }, *quick, *later, *holds, *approved, *passes]
  - name: A workflow that comes to await permission takes a pass back
    charter: *every
    steps: [*open, *quick, *later, *passes, { check: { pr: a, name: test, conclusion: awaiting_permission } }, *holds]
  - name: A skip does not erase a cancelled job
    charter: *every
    steps: [*open, { check: { pr: a, name: test, conclusion: cancelled } }, { check: { pr: a, name: lint } }, *skipped, *later, *holds]
  - name: A cancelled workflow that is run again is not held by the job that it skips
    charter: *every
    steps:
      - *open
      - check: { pr: a, name: test, conclusion: cancelled }
      - check: { pr: a, name: publish, conclusion: cancelled }
      - *tested
      - check: { pr: a, name: publish, conclusion: skipped }
      - *later
      - *passes
  - name: A message that skips CI holds nothing where CI ran anyway
    charter: *every
    steps: [{ open: { pr: a, by: ana, files: { src/a.ts: two }, message: "Tidy [skip ci]" } }, *tested, *later, *passes]
  - name: The summary offers to ignore another gate's status
    charter: *every
    steps:
      - *open
      - *tested
      - &otherGate { check: { pr: a, name: "Policy-Bot: main", app: status, conclusion: pending } }
      - *later
      - expect: { pr: a, gate: hold, says: ['ignore: "Policy-Bot: main"'] }
  - name: Another gate's status and its running job can be ignored
    charter: { version: 1, protocols: [{ id: ci, title: Tested, evidence: [{ check: "*", ignore: ["policy-bot*", gatekeeper] }] }] }
    steps:
      - *open
      - *tested
      - *otherGate
      - check: { pr: a, name: gatekeeper, conclusion: pending }
      - *later
      - *passes
      - check: { pr: a, name: lint, conclusion: pending }
      - *holds
  - name: A green status alone is no evidence
    charter: { version: 1, protocols: [{ id: ci, title: Tested, evidence: [{ check: "*" }] }] }
    steps: [*open, { check: { pr: a, name: ci/build, app: status } }, *later, *holds]
  - name: A merge group does not pass on a quick check in its first minute
    charter: *every
    steps:
      - merge_queue: { branch: main }
      - *open
      - *tested
      - wait: 90s
      - enqueue: { pr: a, by: ana }
      - check: { pr: a, name: licence, app: licence-bot, group: true }
      - check: { pr: a, name: test, conclusion: failure, group: true }
      - expect: { pr: a, queue: out }
  - name: A deployment is held by a red commit status
    charter:
      version: 1
      protocols: [{ id: ship, title: Tested, trigger: { deployment: production }, evidence: [{ check: "*" }] }]
    steps:
      - environment: { name: production, gated: true }
      - deploy: { deployment: d, by: ana, branch: main, needs: [e2e] }
      - check: { deployment: d, name: ci/build, app: status, conclusion: failure }
      - *later
      - expect: { deployment: d, decision: held }
      - check: { deployment: d, name: ci/build, app: status }
      - expect: { deployment: d, decision: approved }
  - name: An inherited pack gets these verdicts too
    charter: { version: 1, inherit: [relic:guards] }
    steps: [*open, *quick, { check: { pr: a, name: ci/build, app: status, conclusion: failure } }, *later, { expect: { pr: a, gate: hold, says: [ci/build] } }]
