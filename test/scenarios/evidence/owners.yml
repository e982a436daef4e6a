teams: { web: [bo, cy], core: [bo, cy, dee] }
outsiders: [eve]
charter:
  version: 1
  protocols:
    - { id: owners, title: Owners approve, request_review: true, evidence: [{ review: codeowner }] }
scenarios:
  - name: CODEOWNERS comes from the base, and a broken line is skipped and named
    files:
      CODEOWNERS: "* @ana\n"
      .github/CODEOWNERS: "\uFEFF/web/ @acme/web\r\n![x] @ana\r\n*.sql @dee @eve\r\n"
    steps:
      - open: { pr: a, by: ana, files: { db/x.sql: one, .github/CODEOWNERS: "* @cy\n" } }
      - expect: { pr: a, gate: hold, says: [line 2, db/x.sql], requested: [dee] }
      - review: { pr: a, by: cy, state: approve }
      - review: { pr: a, by: eve, state: approve }
      - expect: { pr: a, gate: hold }
      - review: { pr: a, by: dee, state: approve }
      - expect: { pr: a, gate: pass }
      - land: { files: { .github/CODEOWNERS: "*.sql @bo\n" } }
      - expect: { pr: a, gate: hold }

  - name: A file that is moved out of an owner's folder still needs that owner, and a team's leaver no longer is one
    files: { docs/CODEOWNERS: "/web/ @acme/web\n", web/page.ts: "page\n" }
    steps:
      - open: { pr: a, by: cy, files: { free/page.ts: { from: web/page.ts } } }
      - expect: { pr: a, gate: hold, says: [bo], requested: [bo] }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass }
      - team: { name: web, add: [dee], remove: [bo] }
      - expect: { pr: a, gate: hold }

  - name: Just enough reviewers are asked, the least loaded first, once, and not on a draft
    charter:
      version: 1
      roles: { reviewer: "@acme/core" }
      protocols:
        - { id: review, title: Review, request_review: true, evidence: [{ review: reviewer }] }
    steps:
      - open: { pr: a, by: ana, draft: true, coauthors: [dee], files: { a.ts: one } }
      - expect: { pr: a, requested: [] }
      - request: { pr: a, by: ana, reviewers: [bo] }
      - ready: { pr: a, by: ana }
      - expect: { pr: a, requested: [bo] }
      - open: { pr: b, by: dee, files: { b.ts: one } }
      - expect: { pr: b, requested: [cy] }
      - open: { pr: c, by: ana, files: { c.ts: one } }
      - expect: { pr: c, requested: [dee] }
      - request: { pr: c, by: ana, reviewers: [dee], remove: true }
      - push: { pr: c, by: ana, files: { c.ts: two } }
      - expect: { pr: c, requested: [] }

  - name: With all, every independent holder is asked
    charter:
      version: 1
      roles: { reviewer: ["@acme/core", "critic[bot]"] }
      protocols:
        - { id: review, title: Review, request_review: all, evidence: [{ review: reviewer }] }
    steps:
      - open: { pr: a, by: bo, files: { a.ts: one } }
      - expect: { pr: a, requested: [cy, dee] }

  - name: A line with no owner that GitHub knows is skipped, and the one before it stands
    files: { CODEOWNERS: "* @dee\n/a/ @acme/gone @eve\n/b/ @acme/gone @bo\n" }
    steps:
      - open: { pr: a, by: ana, files: { a/x.ts: one, b/x.ts: one } }
      - review: { pr: a, by: dee, state: approve }
      - expect: { pr: a, gate: hold, says: [b/x.ts, line 2] }
      - review: { pr: a, by: bo, state: approve }
      - expect: { pr: a, gate: pass, says: [line 2] }
      - team: { name: gone, add: [cy] }
      - expect: { pr: a, gate: hold, says: [a/x.ts] }
