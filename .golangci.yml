version: "2"
run:
  build-tags: [integration, bench, fixture]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, misspell, nolintlint, rowserrcheck, unconvert]
  settings:
    forbidigo:
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: deciding takes the time from its Setting}
        - {pattern: '^run\.New$', msg: a new run reads the clock and draws an id}
    depguard:
      # Imports run down this list: each layer may use itself and those after it, and none the stand-ins.
      rules:
        web:
          files: ["**/internal/web/**", "!$test"]
          list-mode: lax
          deny: &above [{pkg: proofmill, desc: "imports run down the layers in docs/architecture.md"}]
          allow: [proofmill/internal/web, proofmill/internal/cli, proofmill/webhook, proofmill/runner, proofmill/forge,
            proofmill/internal/workflow, proofmill/internal/store, proofmill/internal/operator, proofmill/internal/evidence, proofmill/internal/record,
            proofmill/internal/agent, proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox,
            proofmill/internal/git, proofmill/internal/text, proofmill/templates, proofmill$]
        cli:
          files: ["**/internal/cli/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/cli, proofmill/webhook, proofmill/runner, proofmill/forge, proofmill/internal/workflow,
            proofmill/internal/store, proofmill/internal/operator, proofmill/internal/evidence, proofmill/internal/record, proofmill/internal/agent,
            proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git,
            proofmill/internal/text, proofmill/templates, proofmill$]
        webhook:
          files: ["**/webhook/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/webhook, proofmill/runner, proofmill/internal/workflow, proofmill/internal/store, proofmill/internal/operator,
            proofmill/internal/evidence, proofmill/internal/record, proofmill/internal/agent, proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang,
            proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text, proofmill/forge$,
            proofmill/templates]
        runner:
          files: ["**/runner/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/runner, proofmill/internal/workflow, proofmill/internal/store, proofmill/internal/operator, proofmill/internal/evidence,
            proofmill/internal/record, proofmill/internal/agent, proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang, proofmill/internal/config,
            proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text, proofmill/forge$, proofmill/templates]
        decide-is-pure:
          files: ["**/runner/decide/**", "!$test"]
          list-mode: strict
          allow: [cmp, errors, fmt, maps, regexp, slices, strings, time, proofmill/forge$, proofmill/internal/record, proofmill/internal/judge$,
            proofmill/internal/agent/envelope, proofmill/internal/text, proofmill/internal/workflow/command, proofmill/internal/workflow/render]
        adapters:
          files: ["**/forge/*/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/forge, proofmill/internal/workflow, proofmill/internal/operator, proofmill/internal/evidence, proofmill/internal/record,
            proofmill/internal/agent, proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox,
            proofmill/internal/git, proofmill/internal/text, proofmill/templates]
        workflow:
          files: ["**/internal/workflow/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/workflow, proofmill/internal/store, proofmill/internal/operator, proofmill/internal/evidence, proofmill/internal/record,
            proofmill/internal/agent, proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox,
            proofmill/internal/git, proofmill/internal/text, proofmill/forge$, proofmill/templates]
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/store, proofmill/internal/operator, proofmill/internal/evidence, proofmill/internal/record, proofmill/internal/agent,
            proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git,
            proofmill/internal/text, proofmill/forge$]
        operator:
          files: ["**/internal/operator/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill$, proofmill/internal/operator, proofmill/internal/evidence, proofmill/internal/record, proofmill/internal/agent, proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment,
            proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text,
            proofmill/forge$]
        evidence:
          files: ["**/internal/evidence/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/evidence, proofmill/internal/record, proofmill/internal/agent, proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang,
            proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text, proofmill/forge$]
        record:
          files: ["**/internal/record/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/record, proofmill/internal/agent, proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang, proofmill/internal/config,
            proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text, proofmill/forge$]
        agent:
          files: ["**/internal/agent/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/agent, proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox,
            proofmill/internal/git, proofmill/internal/text, proofmill/forge$]
        judge:
          files: ["**/internal/judge/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/judge, proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment, proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git,
            proofmill/internal/text]
        workspace:
          files: ["**/internal/workspace/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/workspace, proofmill/internal/trees, proofmill/internal/environment,
            proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text]
        trees:
          files: ["**/internal/trees/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/trees, proofmill/internal/environment,
            proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text]
        environment:
          files: ["**/internal/environment/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/environment,
            proofmill/internal/lang, proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text]
        languages-only-read:
          # replay is never linked: it is added to a project, and runs in the sandbox.
          files: ["**/internal/lang/**", "!$test", "!**/harness/replay/**"]
          deny:
            - {pkg: os/exec, desc: &host a language says what it wants and never looks at the host}
            - {pkg: os$, desc: *host}
            - {pkg: net/http, desc: *host}
        lang:
          files: ["**/internal/lang/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/lang, proofmill/internal/config, proofmill/internal/text]
        config:
          files: ["**/internal/config/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/config, proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text]
        sandbox:
          files: ["**/internal/sandbox/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/sandbox, proofmill/internal/git, proofmill/internal/text]
        git:
          files: ["**/internal/git/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/git, proofmill/internal/text, proofmill/forge$]
        text:
          files: ["**/internal/text/**", "!$test"]
          list-mode: lax
          deny: *above
          allow: [proofmill/internal/text]
        ground:
          files: ["**/forge/*.go", "**/templates/*.go", "!$test"]
          list-mode: lax
          deny: *above
        commands:
          files: ["**/cmd/proofmill/**", "!$test"]
          deny: [{pkg: proofmill/internal/testkit, desc: no stand-in is linked into the product}]
        languages:
          files: ["$all", "!$test", "!**/internal/lang/**", "!**/internal/environment/toolchains/**"]
          deny:
            - {pkg: proofmill/internal/lang/golang, desc: &any ask a language through lang/all}
            - {pkg: proofmill/internal/lang/javascript, desc: *any}
            - {pkg: proofmill/internal/lang/python, desc: *any}
            - {pkg: proofmill/internal/lang/rust, desc: *any}
            - {pkg: proofmill/internal/lang/java, desc: *any}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path-except: ^runner/decide/}
      - {linters: [forbidigo], path: _test\.go$}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
