test:
  # Its own tests start sandboxes, servers and other toolchains, and take minutes.
  timeout: 20m
gates:
  vet: {run: "go vet -tags integration,bench ./..."}
protected: [".ci/**", .golangci.yml]
health:
  mode: block
  # Go spends lines and branches on errors, so the usual limits would force a squeeze.
  cognitive: 20
  function_lines: 70
  parameters: 5
  file_lines: 400
