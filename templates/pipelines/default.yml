description: Plan, wait for approval, write failing tests, make them pass, gate, review and publish.
start: plan
nodes:
  plan:
    role: planner
    next: approve
  approve:
    action: approval
    next: test
  test:
    role: tester
    next: red
  red:
    action: see-red
    next: build
    on_failure: {to: test, max_traversals: 2}
  build:
    role: builder
    next:
      - {to: test, when: {disputes: true}, max_traversals: 2}
      - gates
  gates:
    gates: [$standard]
    next:
      - {to: build, when: {advisories: true}, advisory: true, max_traversals: 1}
      - try-faults
    on_failure:
      - {to: recheck, when: {held_out_only: true}, max_traversals: 1}
      - {to: mend, when: {testers_only: true}, max_traversals: 2}
      - {to: test, when: {untested: true}, max_traversals: 1}
      - {to: build, when: {hollow: false}, max_traversals: 3}
  try-faults:
    gates: [necessity]
    next:
      - {to: catch-faults, when: {missed: true}, advisory: true, max_traversals: 1}
      - review
  catch-faults:
    role: tester
    prompt: catch
    next: gates
  recheck:
    role: tester
    prompt: recheck
    next: still-red
  mend:
    role: tester
    prompt: mend
    next: still-red
  still-red:
    action: see-red
    next: gates
  review:
    role: reviewer
    next:
      - {to: test, when: {verdict: revise, for_tester: true}, advisory: true, max_traversals: 1}
      - {to: build, when: {verdict: revise}, advisory: true, max_traversals: 1}
      - publish
  publish:
    action: publish
    next: necessity
  # It runs again only if a step after the review changed the work.
  necessity:
    gates: [necessity]
    terminal: true
