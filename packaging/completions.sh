#!/bin/sh
# Writes the shell completions that a release ships.
set -eu
mkdir -p completions
for shell in bash zsh fish; do
  CGO_ENABLED=0 go run ./cmd/saydo completion "$shell" >"completions/saydo.$shell"
done
