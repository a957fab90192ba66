#!/bin/sh
# Runs the platform's tests on Chromium 150, which is unpacked into the user's cache and not installed.
# Needs Debian 12. Arguments go to pytest in place of tests/platform.
set -eu
version=150.0.7871.100-1~deb12u1
folder=${XDG_CACHE_HOME:-$HOME/.cache}/webmcp-inspector/chromium-150

if [ ! -d "$folder" ]; then
    mkdir -p "$folder.partial"
    (
        cd "$folder.partial"
        apt-get download "chromium=$version" "chromium-common=$version"
        for package in *.deb; do dpkg -x "$package" . && rm "$package"; done
    )
    mv "$folder.partial" "$folder"
fi

cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- tests/platform
WEBMCP_INSPECTOR_BROWSER=$folder/usr/lib/chromium/chromium exec .venv/bin/python -m pytest "$@"
