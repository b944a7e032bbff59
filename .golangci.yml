version: "2"

run:
  allow-serial-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [agentd]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    usetesting:
      os-mkdir-temp: false # a test's own folder can be too long for a Unix socket's path

    # Imports point down the table in docs/architecture.md. Each rule names what lies above its files.
    depguard:
      rules:
        product:
          files: ["!$test", "!**/daemon/e2e/**"]
          deny:
            - { pkg: agentd/daemon/e2e, desc: the product does not depend on its tests }
        below-the-commands:
          files: ["**/daemon/**", "!$test", "!**/daemon/e2e/**", "!**/daemon/cli/**", "!**/daemon/client/**"]
          deny:
            - { pkg: agentd/daemon/cli, desc: the commands and their client are the top layer }
        doors:
          files: ["**/daemon/{api,mcp}/**", "!$test"]
          deny:
            - { pkg: agentd/daemon$, desc: the daemon builds the front doors }
        features:
          files: ["**/daemon/{queue,review,mirror,usage,notify,search,export,retention,enrich}/**", "!$test"]
          deny:
            - { pkg: agentd/daemon$, desc: &above it lies above this package }
            - { pkg: agentd/daemon/api, desc: *above }
            - { pkg: agentd/daemon/mcp, desc: *above }
        core:
          files: ["**/daemon/{session,board,workspace,terminal,agents,auth}/**", "!$test"]
          deny:
            - { pkg: agentd/daemon$, desc: *above }
            - { pkg: agentd/daemon/api, desc: *above }
            - { pkg: agentd/daemon/mcp, desc: *above }
            - { pkg: agentd/daemon/queue, desc: *above }
            - { pkg: agentd/daemon/review, desc: *above }
            - { pkg: agentd/daemon/mirror, desc: *above }
            - { pkg: agentd/daemon/usage, desc: *above }
            - { pkg: agentd/daemon/notify, desc: *above }
            - { pkg: agentd/daemon/search, desc: *above }
            - { pkg: agentd/daemon/export, desc: *above }
            - { pkg: agentd/daemon/retention, desc: *above }
            - { pkg: agentd/daemon/enrich, desc: *above }
        below-sessions:
          files: ["**/daemon/{workspace,agents}/**", "!$test"]
          deny:
            - { pkg: agentd/daemon/session, desc: sessions are built on workspaces and agents }
        mechanisms:
          files: ["**/daemon/{keeper,proctree,tail,git,config,systemd,pace}/**", "!$test"]
          list-mode: lax
          allow:
            - agentd/daemon/keeper
            - agentd/daemon/proctree
            - agentd/daemon/tail
            - agentd/daemon/git
            - agentd/daemon/config
            - agentd/daemon/systemd
            - agentd/daemon/pace
            - agentd/daemon/problem
            - agentd/daemon/version
            - agentd/providers
          deny:
            - { pkg: agentd/daemon, desc: a mechanism knows nothing of sessions }
        providers:
          files: ["**/providers/**", "!$test"]
          list-mode: lax
          allow: [agentd/providers]
          deny:
            - { pkg: agentd/, desc: providers import only each other }
        store:
          files: ["**/store/**", "!$test"]
          list-mode: lax
          allow: [agentd/store]
          deny:
            - { pkg: agentd/, desc: the store treats an entry as JSON }
        leaves:
          files: ["**/patch/**", "**/web/*.go", "**/daemon/{problem,quote,version}/**", "!$test"]
          deny:
            - { pkg: agentd/, desc: this package stands alone }
