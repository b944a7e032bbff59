#!/bin/sh
failed=0

expect() {
  want=$1
  shift
  got=$(sh shipit.sh "$@")
  if [ "$got" = "$want" ]; then
    echo "ok    $* = $got"
  else
    echo "FAIL  $* = $got, want $want"
    failed=1
  fi
}

expect 1.4.8 bump patch 1.4.7
expect 1.5.0 bump minor 1.4.0
expect 2.0.0 bump major 1.4.7

expect 1.2.3 latest 1.2.3
expect 1.10.0 latest 1.9.0 1.10.0

exit $failed
