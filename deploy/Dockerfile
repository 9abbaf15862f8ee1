# From the repository's root: docker build -f deploy/Dockerfile -t proofmill .
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN make build VERSION="$VERSION"

FROM node:22-trixie-slim
# The sandbox can use only the toolchains that the image has: here Go, Node, Python with uv, and C and C++ with CMake.
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap build-essential ca-certificates cmake curl git python3-dev python3-pytest python3-venv \
    && rm -rf /var/lib/apt/lists/*
RUN python3 -m venv /tmp/uv && /tmp/uv/bin/pip install --no-cache-dir uv==0.12.21 \
    && install /tmp/uv/bin/uv /usr/local/bin/uv && rm -rf /tmp/uv
RUN npm install -g @anthropic-ai/claude-code@2.1.358 && npm cache clean --force
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/proofmill proofmill
COPY --from=build /usr/local/go /usr/local/go
COPY --from=build /src/bin/proofmill /usr/local/bin/proofmill

ENV PATH=/usr/local/go/bin:$PATH \
    PROOFMILL_DATA=/var/lib/proofmill/data \
    PROOFMILL_LISTEN=:8080
USER 10001:10001
WORKDIR /var/lib/proofmill
VOLUME /var/lib/proofmill
EXPOSE 8080
HEALTHCHECK CMD ["curl", "-fsS", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["proofmill"]
CMD ["serve"]
