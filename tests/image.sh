#!/usr/bin/env bash
# Builds deploy/Dockerfile, and uses both of its images. It needs root, buildah, debootstrap and curl,
# but no container engine and no image registry: the base image is made here unless buildah has it.
set -euo pipefail
cd "$(dirname "$0")/.."
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
address=127.0.0.1:${PORT:-18719}

if ! buildah inspect --type image debian:12-slim >/dev/null 2>&1; then
    base=$(buildah from scratch)
    debootstrap --variant=minbase bookworm "$(buildah mount "$base")"
    buildah commit --quiet --rm "$base" debian:12-slim
fi
buildah bud --pull-never --layers -f deploy/Dockerfile -t shaped .
buildah bud --pull-never --layers -f deploy/Dockerfile -t shaped-shell --target shell .

small=$(buildah from --pull-never shaped)
shell=$(buildah from --pull-never shaped-shell)
trap 'buildah rm "$small" "$shell" >/dev/null' EXIT
inside() { buildah run --volume "$PWD/examples:/work:ro" --env SHAPED_LISTEN="$address" "$@"; }

inside "$small" shaped check --assume 'seq <= 512' attention.json
[[ $(inside "$small" shaped check --assume 'seq <= 4096' attention.json) == *'fails at seq = 513'* ]]
inside "$shell" sh -c 'id -u | grep -v ^0 && shaped check /work/*.mlir'

buildah run --env SHAPED_LISTEN="$address" --env SHAPED_TOKEN=token "$small" shaped serve &
daemon=$!
trap 'kill "$daemon"; wait; buildah rm "$small" "$shell" >/dev/null' EXIT
curl -fsS --noproxy '*' --retry 30 --retry-delay 1 --retry-connrefused --oauth2-bearer token \
    --json @examples/attention.json "http://$address/v1/analyze?select=keys" | grep 'past + seq'
inside "$small" shaped health
buildah images shaped
