# shellcheck shell=bash
# Functions for installing from Debian's archive, as root or through sudo.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing.
install_packages() {
  local states
  if states=$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null) && ! grep -qvx installed <<<"$states"; then
    return
  fi
  echo "installing: $*" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "$@" >/dev/null
}

# download_source PACKAGE DIR: fetches a source package from the archives that apt already uses.
# It works on a private copy of the source lists, so the system's stay as they are.
download_source() {
  local package=$1 dir=$2 list
  mkdir -p "$dir/sources" "$dir/lists/partial"
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    if grep -qsE 'debian|security' "$list"; then
      sed -E -e '/^\s*deb-src\s/d' -e 's/^\s*deb\s/deb-src /' -e 's/^Types:.*/Types: deb-src/' \
        "$list" >"$dir/sources/${list##*/}"
    fi
  done
  local options=(-qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$dir/sources"
    -o "Dir::State::Lists=$dir/lists" -o "Dir::Cache=$dir" -o "APT::Sandbox::User=$(id -un)")
  # A third party's archive may have no sources; the download below fails if Debian's are missing.
  apt-get "${options[@]}" update || true
  (cd "$dir" && apt-get "${options[@]}" source --download-only "$package" >/dev/null)
}
