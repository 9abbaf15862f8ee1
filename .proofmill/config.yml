test:
  # Its own tests start sandboxes, servers and other toolchains, and take minutes.
  timeout: 20m
gates:
  vet: {run: "go vet -tags integration,bench ./..."}
protected: [".ci/**", .golangci.yml]
health:
  mode: block
  # Go passes a context as a parameter, so four leave the usual three.
  parameters: 4
