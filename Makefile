VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
# Every target compiles as a release does, so that they share what any of them has built.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath
BUILD := go build -ldflags "-s -w -X proofmill/cmd/proofmill/internal/app.version=$(VERSION)"
AGENT ?= scripted
SEED ?= 1
FUZZTIME ?= 30s

.PHONY: bench build demo dist faults fuzz lint test

build:
	$(BUILD) -o bin/proofmill ./cmd/proofmill

# AGENT=claude uses the real agent; STAY=1 keeps the dashboard open afterwards.
demo:
	go build -o bin/ ./cmd/proofmill ./cmd/proofmill-demo
	@bin/proofmill-demo --product bin/proofmill --agent $(AGENT) $(if $(STAY),--stay)

# Many tests build and run the binary, whose source the test cache does not watch.
# The slow packages start first, and the linter does the vetting.
test: export GOGC ?= 400
test:
	set -e; dir=$$(mktemp -d); trap 'rm -r "$$dir"' EXIT; chmod 755 "$$dir"; \
	go build -ldflags '-s -w' -o "$$dir" ./cmd/proofmill; \
	PROOFMILL_TEST_BINARY="$$dir/proofmill" go test -count 1 -vet=off ./tests/journey ./tests/... ./...

# Each target runs for FUZZTIME. ONLY=Source chooses the targets whose names start FuzzSource.
fuzz:
	.ci/fuzz $(FUZZTIME) $(ONLY)

lint:
	golangci-lint run

# It needs Linux, bubblewrap and each language's toolchain, and fetches the tools that it is measured beside. ONLY=NAME measures one part.
bench:
	go test -tags bench -run '^$$' -bench 'Table/$(ONLY)' -benchtime 1x -timeout 45m ./tests/bench

# The fault tests at full length. They need Postgres and Redis installed.
faults:
	go test -tags integration -count 1 -v -timeout 60m ./tests/faults -seed $(SEED) -kills 230 -issues 200 -repositories 20

dist:
	rm -rf dist
	set -e; for arch in amd64 arm64; do \
		name=proofmill_$(VERSION)_linux_$$arch; \
		GOOS=linux GOARCH=$$arch $(BUILD) -o dist/$$name/proofmill ./cmd/proofmill; \
		cp -R LICENSE README.md CHANGELOG.md CONTRIBUTING.md app.yml action.yml docs deploy/proofmill.service dist/$$name; \
		tar -C dist --owner=0 --group=0 -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && sha256sum *.tar.gz >SHA256SUMS
