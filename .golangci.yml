version: "2"
run:
  build-tags: [integration, bench, fixture]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nolintlint, rowserrcheck, unconvert]
  settings:
    depguard:
      # Imports run one way: cmd, then webhook and runner, then forge and internal.
      rules:
        product:
          files: ["$all", "!$test", "!**/cmd/proofmill-demo/**", "!**/tests/**", "!**/internal/testkit/**"]
          deny:
            - {pkg: proofmill/internal/testkit, desc: no stand-in is linked into the product}
        runner:
          files: ["**/runner/**", "**/webhook/**", "!$test"]
          deny:
            - {pkg: proofmill/forge/, desc: only the wiring knows which kind of forge it talks to}
            - {pkg: proofmill/internal/web/dashboard, desc: the dashboard reads runs; runs know nothing of it}
        forge:
          files: ["**/forge/**", "!$test"]
          deny:
            - {pkg: proofmill/runner, desc: adapters know nothing of runs}
            - {pkg: proofmill/internal/store, desc: adapters know nothing of storage}
        judges:
          files: ["**/internal/judge/**", "**/internal/sandbox/**", "!$test"]
          deny:
            - {pkg: proofmill/runner, desc: a gate knows nothing of runs}
            - {pkg: proofmill/forge, desc: a gate knows nothing of forges}
            - {pkg: proofmill/internal/agent, desc: no claim of an agent is evidence}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
