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
      - {to: test, when: {dispute: true}, max_traversals: 1}
      - gates
  gates:
    gates: [$standard]
    next:
      - {to: build, when: {advisories: true}, advisory: true, max_traversals: 1}
      - review
    on_failure:
      - {to: recheck, when: {held_out_only: true}, max_traversals: 1}
      - {to: test, when: {untested: true}, max_traversals: 1}
      - {to: build, max_traversals: 3}
  recheck:
    role: tester
    prompt: recheck
    next: still-red
  still-red:
    action: see-red
    next: gates
  review:
    role: reviewer
    next:
      - {to: build, when: {verdict: revise}, advisory: true, max_traversals: 1}
      - publish
  publish:
    action: publish
    next: necessity
  necessity:
    gates: [necessity]
    terminal: true
