# shellcheck shell=bash
# What the scripts share. Progress goes to stderr, so that stdout is left to agentd.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { printf '==> %s\n' "$*" >&2; }
die() { printf '%s: %s\n' "${0##*/}" "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }
need() { have "$1" || die "$1 is not on PATH; install $2"; }

# install_web_dependencies does nothing while they match the lock file.
install_web_dependencies() {
  local installed=$root/web/node_modules/.installed-lock.json
  cmp -s "$root/web/package-lock.json" "$installed" && return
  need npm "Node.js 20 or newer"
  say "Installing the dashboard's dependencies"
  npm --prefix "$root/web" ci --no-audit --no-fund >&2
  cp "$root/web/package-lock.json" "$installed"
}

# build_dashboard writes web/dist, unless that is newer than all of its sources.
build_dashboard() {
  local built=$root/web/dist/index.html.gz
  if [[ -f $built && -z $(find "$root/web" -mindepth 1 \
    \( -name node_modules -o -name dist -o -name test-results -o -name playwright-report \) -prune \
    -o -newer "$built" -print -quit) ]]; then
    return
  fi
  install_web_dependencies
  say "Building the dashboard"
  npm --prefix "$root/web" run --silent build >&2
}

commit() { git -C "$root" rev-parse --short=12 HEAD 2>/dev/null || echo unknown; }

# version is $VERSION, else the release tag that the commit is on or after, else "dev".
version() {
  local version=${VERSION:-$(git -C "$root" describe --tags --match 'v[0-9]*' 2>/dev/null || echo dev)}
  echo "${version#v}"
}

# build_binary FILE builds agentd with the dashboard that web/dist holds. GOOS and GOARCH apply.
build_binary() {
  CGO_ENABLED=0 go -C "$root" build -buildvcs=false -trimpath -o "$1" \
    -ldflags "-s -w -X agentd/daemon/version.Version=$(version) -X agentd/daemon/version.Commit=$(commit)"
}

# build brings bin/agentd up to date.
build() {
  need go "Go 1.26 or newer"
  build_dashboard
  [[ -x $root/bin/agentd ]] || say "Building agentd"
  build_binary "$root/bin/agentd"
}
