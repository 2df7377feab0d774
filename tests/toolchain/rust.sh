# shellcheck shell=bash
# Finds or installs the Rust toolchain. Source this from the repository's root.

# shellcheck source=tests/toolchain/apt.sh
. tests/toolchain/apt.sh

# Puts cargo on PATH. A machine with none gets Debian's current one, which it names `cargo-web`.
require_rust() {
  local needed found
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  command -v cargo >/dev/null || install_packages ca-certificates cargo-web rustc-web
  needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  found=$(cargo --version | cut -d' ' -f2)
  if ! dpkg --compare-versions "$found" ge "$needed"; then
    echo "error: offlift needs Rust $needed or later, and this is $found; update it with rustup or install cargo-web" >&2
    exit 1
  fi
}

require_rustfmt_and_clippy() {
  cargo fmt --version &>/dev/null && cargo clippy --version &>/dev/null && return
  if command -v rustup >/dev/null; then
    rustup component add rustfmt clippy
  else
    install_packages rustfmt-web rust-web-clippy
  fi
}
