#!/bin/sh
# Headless Chromium with a throwaway profile and no network of its own.
set -eu
profile=$(mktemp -d)
trap 'rm -rf "$profile"' EXIT
# It refuses to start as root with its own sandbox on.
[ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$profile" "$@"
