description: Put the next version and its changelog in a pull request. After the merge, tag and release as the policy allows.
start: plan
after_merge: release
nodes:
  plan:
    role: planner
    require: [version]
    default_proof: manual
    instructions: >-
      Prepare a release. Read the history since the last version, choose the next by semantic versioning and give its
      tag in `version`. Write the release notes in `spec`. `writes` holds only the changelog and the files that state the version.
    next: approve
  approve:
    action: approval
    next: build
  build:
    role: builder
    instructions: Set the version to ${{ plan.version }} and write its changelog entry. Change nothing else, and make no tag.
    next: gates
  gates:
    gates: [$required, repository]
    next: publish
    on_failure: {to: build, max_traversals: 3}
  publish:
    action: publish
    terminal: true
  release:
    action: release
    terminal: true
