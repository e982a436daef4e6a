# More ways to write files, branches, labels and the charter's name.
admins: [dee, eli]
files: { CHANGELOG.md: "# Changes\n", img/a.png: "\0one\none\none\none\none\none\n", src/a.ts: one }
scenarios:
  - name: A file with no patch meets `changed` only if its contents differ
    charter:
      version: 1
      protocols: [{ id: noted, title: Noted, evidence: [{ changed: [CHANGELOG.md, "img/**"] }] }]
    steps:
      - open: { pr: mode, by: ana, files: { CHANGELOG.md: { text: "# Changes\n", mode: "100755" } } }
      - expect: { pr: mode, gate: hold, says: [does not add or edit] }
      - open: { pr: moved, by: ana, files: { img/b.png: { from: img/a.png } } }
      - expect: { pr: moved, gate: hold, says: [does not add or edit] }
      - push: { pr: moved, by: ana, files: { img/b.png: "\0one\none\none\none\none\ntwo\n" } }
      - expect: { pr: moved, gate: pass }
      - open: { pr: away, by: ana, files: { OLD.md: { from: CHANGELOG.md, text: "# Changes\nx\n" } } }
      - expect: { pr: away, gate: hold }
  - name: A folder's name is watched, and kept unchanged
    charter:
      version: 1
      protocols:
        - { id: fresh, title: Fresh, evidence: [{ check: test, fresh: base, watch: [lib] }] }
        - { id: kept, title: Kept, evidence: [{ unchanged: [keys/, img] }] }
    steps:
      - open: { pr: a, by: ana, files: { src/a.ts: two } }
      - check: { pr: a, name: test }
      - expect: { pr: a, gate: pass }
      - land: { files: { lib/b.ts: one } }
      - expect: { pr: a, unmet: [fresh] }
      - open: { pr: b, by: ana, files: { keys: { text: ../elsewhere, mode: "120000" } } }
      - expect: { pr: b, unmet: [fresh, kept] }
  - name: The default branch may stand in a list, after `!` and under `unless`
    branches: [maint, release/1]
    charter:
      version: 1
      checks: per_protocol
      protocols:
        - { id: both, title: Both, trigger: { base: ["~DEFAULT_BRANCH", "refs/heads/release/*"] }, evidence: [{ review: writer }] }
        - { id: others, title: Others, trigger: { base: ["ma*", "!~DEFAULT_BRANCH"] }, evidence: [{ check: a }] }
        - { id: lifted, title: Lifted, trigger: { base: [main, "release/*"] }, unless: { base: "~DEFAULT_BRANCH" }, evidence: [{ check: b }] }
    steps:
      - open: { pr: a, by: ana, files: { a: one } }
      - open: { pr: b, by: ana, base: release/1, files: { b: one } }
      - open: { pr: c, by: ana, base: maint, files: { c: one } }
      - expect: { pr: a, unmet: [both] }
      - expect: { pr: b, unmet: [both, lifted] }
      - expect: { pr: c, unmet: [others] }
      - merge: { pr: a, by: ana, refused: true }
      - review: { pr: a, by: bo, state: approve }
      - merge: { pr: a, by: ana }
  - name: A charter may end in .yaml, and is guarded under that name
    charter: null
    steps:
      - land: { repo: .github, files: { .github/relic.yaml: &peer "version: 1\ngovernance: { approvers: 1 }\nprotocols: [{ id: peer, title: Peer, evidence: { review: writer } }]\n" } }
      - expect: { protocols: [peer] }
      - open: { pr: c, by: ana, repo: .github, files: { .github/relic.yaml: &empty "version: 1\n" } }
      - review: { pr: c, by: bo, state: approve }
      - expect: { pr: c, gate: hold, unmet: [charter] }
      - review: { pr: c, by: dee, state: approve }
      - merge: { pr: c, by: ana }
      - expect: { protocols: [] }
  - name: A charter may be renamed to .yaml, and a change to the old name must then catch up
    charter: *peer
    steps:
      - open: { pr: late, by: ana, repo: .github, files: { .github/relic.yml: *empty } }
      - review: { pr: late, by: dee, state: approve }
      - open: { pr: c, by: ana, repo: .github, files: { .github/relic.yaml: { from: .github/relic.yml } } }
      - expect: { pr: c, gate: hold, unmet: [charter], says: [changes no protocol] }
      - review: { pr: c, by: dee, state: approve }
      - merge: { pr: c, by: ana }
      - expect: { protocols: [peer] }
      - expect: { pr: late, gate: hold, says: [Update the branch] }
      - land: { repo: .github, files: { .github/relic.yaml: *empty } }
      - expect: { protocols: [] }
  - name: A second charter cannot merge, and while one is there no change takes effect
    charter: *peer
    steps:
      - open: { pr: c, by: ana, repo: .github, files: { .github/relic.yaml: *empty } }
      - review: { pr: c, by: dee, state: approve }
      - expect: { pr: c, gate: hold, unmet: [charter], says: [two charters] }
      - land: { repo: .github, files: { .github/relic.yaml: *empty } }
      - land: { repo: .github, files: { .github/relic.yml: *empty } }
      - expect: { protocols: [peer] }
      - land: { repo: .github, files: { .github/relic.yml: null } }
      - expect: { protocols: [] }
  - name: Deleting one charter does not put in force a second that nobody approved
    charter: *peer
    steps:
      - land: { repo: .github, by: ana, files: { .github/relic.yaml: *empty } }
      - open: { pr: c, by: ana, repo: .github, files: { .github/relic.yml: null } }
      - review: { pr: c, by: dee, state: approve }
      - expect: { pr: c, gate: hold, says: [was not pushed by an admin] }
      - land: { repo: .github, files: { .github/relic.yml: null } }
      - expect: { protocols: [peer] }
