#!/bin/sh
# Unpack Debian 12's searx for the opt-in test of the web stage.
set -eu
target="${REGOLD_TEST_PROGRAMS:-$HOME/.cache/regold-tests}/searx"
downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT
mkdir -p "$downloads/archives/partial" "$target"
apt-get -qq -o Dir::Cache="$downloads" -o Debug::NoLocking=1 install --download-only --no-install-recommends searx
for package in "$downloads"/archives/*.deb; do dpkg -x "$package" "$target"; done
