description: For large or risky work. Research, options, a spec and a critique come before the plan; code health blocks; docs follow.
extends: default
start: research
nodes:
  research:
    role: scout
    prompt: research
    next: plan
  plan:
    require: [options, spec]
    instructions: >-
      Weigh at least two options and mark the one that you chose. Write the behaviour down in `spec`.
      List in `writes` the specs, changelog and project notes that must record this change.
    next: critique
  critique:
    role: reviewer
    prompt: critique
    next:
      - {to: plan, when: {verdict: revise}, max_traversals: 1}
      - approve
  gates:
    gates: &gates [$standard, health!]
  review:
    instructions: >-
      Review three times over, and give each objection its topic. Spec: is all of the plan's spec built, and
      nothing else? Behaviour: which inputs, orders and failures go wrong? Quality: what will the next reader trip on?
    next:
      - {to: test, when: {verdict: revise, for_tester: true}, advisory: true, max_traversals: 1}
      - {to: build, when: {verdict: revise}, advisory: true, max_traversals: 1}
      - document
  document:
    role: documenter
    next: last-gates
  last-gates:
    gates: *gates
    next: publish
    on_failure: {to: document, max_traversals: 2}
