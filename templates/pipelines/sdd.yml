description: Propose a change spec, apply and verify it, then archive it into the specs under specs/.
extends: default
nodes:
  plan:
    require: [spec]
    adds_writes: ["specs/**"]
    instructions: >-
      Read the canonical specs under specs/ first. Write the change in `spec`, with one heading for each requirement
      that it adds or alters. List in `writes` the changelog and project notes that must record it.
  approve:
    next: propose
  propose:
    uses: propose-spec@1
    with: {change: "${{ brief.change }}", spec: "${{ plan.spec }}"}
    next: test
  review:
    next:
      - {to: build, when: {verdict: revise}, advisory: true, max_traversals: 1}
      - sync
  sync:
    role: documenter
    instructions: >-
      Merge the change spec specs/changes/${{ brief.change }}.md into the canonical specs directly under specs/, keeping
      each of its headings word for word. Leave the change spec where it is. Then update the changelog and project notes.
    next: archive
  archive:
    uses: archive-spec@1
    with: {change: "${{ brief.change }}"}
    next: last-gates
    on_failure: {to: sync, max_traversals: 2}
  last-gates:
    gates: [$standard]
    next: publish
    on_failure: {to: sync, max_traversals: 2}
