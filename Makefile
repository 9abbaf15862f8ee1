VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
AGENT ?= scripted

.PHONY: bench build demo lint test

build:
	$(BUILD) -o bin/proofmill ./cmd/proofmill

# AGENT=claude uses the real agent; STAY=1 keeps the dashboard open afterwards.
demo:
	go build -o bin/ ./cmd/proofmill ./cmd/proofmill-demo
	@bin/proofmill-demo --product bin/proofmill --agent $(AGENT) $(if $(STAY),--stay)

test:
	go test ./...

lint:
	golangci-lint run

# It needs Linux, bubblewrap and Node, and fetches Probot from npm. ONLY=NAME measures one part.
bench:
	go test -tags bench -run '^$$' -bench 'Table/$(ONLY)' -benchtime 1x -timeout 30m ./tests/bench
