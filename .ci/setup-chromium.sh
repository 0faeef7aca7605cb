#!/bin/sh
# The report's tests drive a real browser.
set -eu
command -v "${REGOLD_TEST_CHROMIUM:-chromium}" >/dev/null && exit 0
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo apt-get -qq update
$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends chromium
