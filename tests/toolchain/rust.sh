# shellcheck shell=bash
# Finds the Rust toolchain. Source this from the repository's root.

# Puts cargo on PATH, or stops with advice if it is missing or older than Cargo.toml asks.
require_rust() {
  local needed found
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  found=$(cargo --version 2>/dev/null | cut -d' ' -f2) || found=
  if ! dpkg --compare-versions "$found" ge "$needed"; then
    echo "error: offlift needs Rust $needed or later, found ${found:-none}; install it with rustup" >&2
    exit 1
  fi
}
