pack: core
version: 1
about: A start for any repository. It needs no role to be defined.
hash: d09d747a4416850417e6bbde261428b0fc5a8fba6baa95566e5998f875b4caf6
protocols:
  - id: core-review
    title: Every change has an independent reviewer
    why: Whoever made a change, or runs the agent that did, is badly placed to find its faults.
    evidence:
      - review: writer
  - id: core-controls
    title: A person reviews changes to workflows and code owners
    why: These files decide what is tested and who is asked, so a change to them can weaken every other rule.
    trigger:
      paths: [".github/workflows/**", ".github/actions/**", CODEOWNERS, .github/CODEOWNERS, docs/CODEOWNERS]
    evidence:
      - review: writer
  - id: core-interfaces
    title: A changed interface is tested against the latest base
    why: Code that has merged since the branch began may use the declaration that it changes.
    trigger:
      interface_changed: true
    evidence:
      - { check: "*", accept: [success, neutral, skipped], if_absent: pass, fresh: base }
    consequence: advise
