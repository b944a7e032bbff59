#!/bin/sh

# bump PART VERSION prints the version after VERSION.
bump() {
  major=${2%%.*}
  patch=${2##*.}
  minor=${2#*.}
  minor=${minor%.*}
  case "$1" in
  major) echo "$((major + 1)).0.0" ;;
  minor) echo "$major.$((minor + 1)).$patch" ;;
  patch) echo "$major.$minor.$((patch + 1))" ;;
  esac
}

# latest VERSION... prints the highest of the versions.
latest() {
  printf '%s\n' "$@" | sort -t . -k 1,1n -k 2,2n -k 3,3n | tail -n 1
}
