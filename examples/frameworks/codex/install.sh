# Copies Codex and the libraries that it needs from conda-forge into this folder.
set -eu
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
micromamba create --yes --quiet --prefix "$scratch/env" --channel conda-forge codex
mkdir -p installed/bin installed/lib
cp "$scratch/env/bin/codex" installed/bin
for name in libcap.so.2 libssl.so.3 libcrypto.so.3 libgcc_s.so.1; do
    cp "$scratch/env/lib/$name" installed/lib
done
