# GitHub offers this form in each repository that has it in .github/ISSUE_TEMPLATE/.
name: Propose a protocol
description: Turn something that keeps going wrong into a rule for pull requests, or change or retire a rule.
title: "Protocol: "
body:
  - type: markdown
    attributes:
      value: |
        Relic validates the proposal, tries it on merged pull requests, and keeps one comment up to date with
        what it still needs. Members vote by commenting `/relic support` and `/relic approve`.

        To change a protocol, write `propose: amend` and the whole of its new text. To end one, write
        `propose: retire` and only its `id`. Use the home repository, unless it was adopted in this one.
  - type: textarea
    id: reason
    attributes:
      label: What keeps going wrong?
      description: You can edit this later without voiding any vote.
    validations:
      required: true
  - type: textarea
    id: proposal
    attributes:
      label: Proposal
      description: To adopt, cite at least two pull requests, issues or commits, and keep the quotes. Any later change here voids the votes.
      render: yaml
      value: |
        propose: adopt
        grounds: ["#1", "#2"] # replace these with your own
        protocol:
          id: peer-review
          title: Every change to the source has an independent reviewer
          trigger:
            paths: ["src/**"]
          evidence:
            - review: writer
    validations:
      required: true
