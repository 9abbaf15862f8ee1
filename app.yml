# The GitHub App's manifest: the settings to give the App when you register it.
name: proofmill
description: Turns a labeled issue into a pull request that proves itself.
url: https://proofmill.example.com
hook_attributes:
  url: https://proofmill.example.com/webhook/github
public: false

default_permissions:
  issues: write        # plans, the status comment and the label
  pull_requests: write
  contents: write      # branches under proofmill/, and releases
  checks: write        # one check for each gate
  metadata: read       # who may approve
  actions: read        # the log of a failed job, to repair it
  statuses: read       # failures of other CI
  merge_queues: read   # the event merge_group
  members: read        # to ask a team for a review

# Events about installations are always sent, and a manifest may not list them.
default_events:
  - issues
  - issue_comment
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - push                 # to notice that a pull request has come to conflict
  - merge_group
  - check_run
  - check_suite
  - repository
