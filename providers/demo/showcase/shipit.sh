#!/bin/sh
set -eu
# shellcheck source=/dev/null
. "$(dirname "$0")/lib/version.sh"

case "${1:-}" in
bump) bump "$2" "$3" ;;
latest) shift && latest "$@" ;;
*) echo "usage: shipit COMMAND ARGUMENT..." >&2 && exit 2 ;;
esac
