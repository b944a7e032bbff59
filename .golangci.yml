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
        processes: # the demo agent is a program of its own, which runs its tools as a real one does
          files: ["!$test", "!**/daemon/{e2e,cli,system/process,system/git/gittest}/**", "!**/providers/demo/**"]
          deny:
            - { pkg: os/exec, desc: daemon/system/process starts and ends processes }
        commands: # machine and doctor are the daemon itself, or must work without one
          files: ["**/daemon/cli/**", "!$test", "!**/daemon/cli/{machine,doctor}/**"]
          list-mode: lax
          allow: [agentd/daemon/cli, agentd/daemon/wire, agentd/daemon/config, agentd/daemon/version, agentd/daemon/system/process, agentd/daemon/system/mux]
          deny:
            - { pkg: agentd/daemon, desc: a command knows only the client }
            - { pkg: agentd/store, desc: a command knows only the client }
        beside-the-machine:
          files: ["**/daemon/cli/*/**", "!$test", "!**/daemon/cli/machine/**"]
          deny:
            - { pkg: agentd/daemon/cli/machine, desc: what needs the daemon's packages is handed in through app.App }
            - { pkg: agentd/daemon/cli/doctor, desc: it imports the daemon's packages }
        wire:
          files: ["**/daemon/wire/**", "!$test"]
          list-mode: lax
          allow: [agentd/daemon/wire, agentd/daemon/version, agentd/lazy, agentd/patch, agentd/providers$]
          deny:
            - { pkg: agentd/, desc: the wire imports no service }
        below-the-commands:
          files: ["**/daemon/**", "!$test", "!**/daemon/e2e/**", "!**/daemon/cli/**"]
          deny:
            - { pkg: agentd/daemon/cli, desc: the commands and their client are the top layer }
        below-the-daemon:
          files: ["**/daemon/*/**", "!$test", "!**/daemon/e2e/**", "!**/daemon/cli/**"]
          deny:
            - { pkg: agentd/daemon$, desc: the daemon builds the parts }
        team:
          files: ["**/daemon/team/**", "!$test"]
          deny:
            - { pkg: agentd/daemon/api, desc: &above it lies above this package }
        history:
          files: ["**/daemon/history/**", "!$test"]
          deny:
            - { pkg: agentd/daemon/api, desc: *above }
            - { pkg: agentd/daemon/team, desc: *above }
        review:
          files: ["**/daemon/review/**", "!$test"]
          deny:
            - { pkg: agentd/daemon/api, desc: *above }
            - { pkg: agentd/daemon/team, desc: *above }
            - { pkg: agentd/daemon/history, desc: *above }
        sessions:
          files: ["**/daemon/{session,agents,workspace}/**", "!$test"]
          deny:
            - { pkg: agentd/daemon/api, desc: *above }
            - { pkg: agentd/daemon/team, desc: *above }
            - { pkg: agentd/daemon/history, desc: *above }
            - { pkg: agentd/daemon/review, desc: *above }
        below-sessions:
          files: ["**/daemon/{workspace,agents}/**", "!$test"]
          deny:
            - { pkg: agentd/daemon/session, desc: sessions are built on workspaces and agents }
        places:
          files: ["**/daemon/place/**", "!$test"]
          list-mode: lax
          allow: [agentd/daemon/place, agentd/daemon/system, agentd/daemon/wire, agentd/daemon/config, agentd/daemon/worker, agentd/daemon/version]
          deny:
            - { pkg: agentd/daemon, desc: a place knows nothing of sessions }
        mechanisms:
          files: ["**/daemon/{system,wire,config,worker}/**", "!$test"]
          list-mode: lax
          allow:
            - agentd/daemon/system
            - agentd/daemon/wire
            - agentd/daemon/config
            - agentd/daemon/worker
            - agentd/daemon/version
            - agentd/providers
          deny:
            - { pkg: agentd/daemon, desc: a mechanism knows nothing of sessions }
        parts-of-the-workspace: # uninstall alone is built on it
          files: ["**/daemon/workspace/*/**", "!$test", "!**/daemon/workspace/uninstall/**"]
          deny:
            - { pkg: agentd/daemon/workspace$, desc: *above }
        parts-of-git:
          files: ["**/daemon/system/git/*.go", "**/daemon/system/git/{scan,gitconfig,wall}/**", "!$test"]
          list-mode: lax
          allow: [agentd/daemon/system/git/scan, agentd/daemon/system/git/gitconfig, agentd/daemon/system/git/wall]
          deny:
            - { pkg: agentd/daemon/system/git/, desc: it is built on package git }
        providers:
          files: ["**/providers/**", "!$test"]
          list-mode: lax
          allow: [agentd/providers, agentd/beneath, agentd/lazy]
          deny:
            - { pkg: agentd/, desc: providers import only each other }
        store:
          files: ["**/store/**", "!$test"]
          list-mode: lax
          allow: [agentd/store]
          deny:
            - { pkg: agentd/, desc: the store treats an entry as JSON }
        leaves:
          files: ["**/{patch,beneath,lazy,xslices}/**", "**/web/*.go", "**/daemon/{wire/problem,wire/quote,version}/**", "!$test"]
          deny:
            - { pkg: agentd/, desc: this package stands alone }
