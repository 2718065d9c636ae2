#!/bin/sh
# Writes the folder 0.2.0 with the saydo binary of that release: sh make.sh BINARY. The keys in it are public.
set -eu
saydo=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export SAYDO_HOME="$work/home"
cp "$here/server.js" .

"$saydo" declare --supplier Example -o notes.declaration.json -- node server.js
"$saydo" sign notes.declaration.json
"$saydo" verify --declaration notes.declaration.json -- node server.js
"$saydo" verify --declaration notes.declaration.json -- node server.js
"$saydo" publish notes.receipt.jsonl
"$saydo" verify -- node server.js shelf
"$saydo" publish shelf.receipt.jsonl

mkdir package
{ echo '#!/usr/bin/env node'; cat server.js; } >package/server.js
echo '{"name": "notes", "version": "1.0.0", "bin": {"notes": "server.js"}}' >package/package.json
tar czf notes.tgz package
echo npm:notes@1.0.0 >servers.txt
node "$here/registry.js" notes.tgz "$saydo" sweep servers.txt

rm -rf home/cache home/evidence home/registry/lock home/sweeps/*.lock "$here/0.2.0"
mkdir "$here/0.2.0"
cp -r home servers.txt ./*.json ./*.jsonl "$here/0.2.0"
