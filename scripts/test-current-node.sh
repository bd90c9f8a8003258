#!/bin/sh
# The default suite on current Node. better-sqlite3 is built for one Node at a time, so this works in a copy.
set -eu
cd "$(dirname "$0")/.."
export TFWIRE_TOOLS="${TFWIRE_TOOLS:-$PWD/.tools}"
node=$(npx tsx scripts/install-tools.ts --current-node)

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z --cached --others --exclude-standard | xargs -0 tar cf - | tar xf - -C "$copy"
cd "$copy"
PATH="$node/bin:$PATH" npm_config_nodedir="$node" npm test -- "$@"
