pack: guards
version: 1
about: Strict rules for a repository in which several agents work at once. It needs no role to be defined.
hash: 3b83d1e55b0fc883ce02f28133a73f0836043745eec0e5701233d1d263ed80a4
protocols:
  - id: guard-owned-issue
    title: A change closes an issue that somebody owns
    why: Work that nobody has claimed gets done twice.
    evidence:
      - linked_issue: owned
    waiver: admin
  - id: guard-own-branch
    title: A pull request holds only its opener's work
    why: One member answers for each branch.
    evidence:
      - sole_author: true
    waiver: admin
  - id: guard-fresh-checks
    title: Every check passes on this commit and today's base
    why: Two changes can each pass alone and fail together.
    evidence:
      - { check: "*", accept: [success, neutral, skipped], if_absent: pass, fresh: base }
    waiver: admin
  - id: guard-review
    title: Someone independent approves this commit
    why: An approval says nothing of what was pushed after it.
    evidence:
      - review: writer
