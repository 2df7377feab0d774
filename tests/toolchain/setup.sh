#!/bin/bash
# Installs an OpenMP offload toolchain on Debian 12: flang 22, the GPU device
# runtime (Debian ships only its source) and the ROCm math libraries.
#   setup.sh         for gfx90a/gfx942 links and the emulator; needs only apt
#   setup.sh --cuda  also for an NVIDIA H100; takes ptxas and nvlink from micromamba
set -euo pipefail
here=$(dirname "$(realpath "$0")")
cache=${OFFLOAD_HOME:-$HOME/.cache/offload-toolchain}
# shellcheck source=tests/toolchain/apt.sh
. "$here/apt.sh"

mapfile -t packages < <(grep -vE '^(#|$)' "$here/packages.txt")
install_packages "${packages[@]}"
llvm=$(llvm-config-22 --prefix)
export PATH=$llvm/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

unpack_runtime_source() {
  [[ -d $work/openmp ]] && return
  download_source llvm-toolchain-22 "$work"
  tar -C "$work" -xf "$work"/llvm-toolchain-22_*.orig.tar.xz --strip-components=1 --wildcards \
    '*/openmp/device/*' '*/offload/include/*' '*/libc/shared/*' '*/libc/src/__support/*' '*/libc/hdr/*' '*/libc/include/*'
}

# install_runtime TRIPLE NAME FLAG...: the flags are those of openmp/device/CMakeLists.txt.
install_runtime() {
  local triple=$1 bitcode=libomptarget-$2.bc
  shift 2
  [[ -f $llvm/lib/$triple/libompdevice.a ]] && return
  echo "building the OpenMP device runtime for $triple" >&2
  unpack_runtime_source
  mkdir "$work/$triple"
  (
    cd "$work/$triple"
    clang++ --target="$triple" -std=c++17 -O3 -DNDEBUG -flto -fvisibility=hidden -nogpulib -nostdlibinc \
      -fno-rtti -fno-exceptions -fconvergent-functions -Wno-unknown-cuda-version -mllvm -vectorize-slp=false \
      -DSHARED_SCRATCHPAD_SIZE=512 -I../openmp/device/include -I../libc -I../offload/include \
      "$@" -c ../openmp/device/src/*.cpp
    clang++ --target="$triple" -O3 -flto -r -nostdlib -Wl,--lto-emit-llvm ./*.o -o "$bitcode"
    llvm-ar rcs libompdevice.a "$bitcode"
    as_root install -D -m 644 -t "$llvm/lib/$triple" "$bitcode" libompdevice.a
  )
}

# control_library FILE SYMBOL VALUE: a ROCm control library holds one constant.
control_library() {
  opt -o "$work/rocm/$1" <<END
target triple = "amdgcn-amd-amdhsa"
@$2 = linkonce_odr hidden local_unnamed_addr addrspace(4) constant i32 $3, align 4
END
}

# Debian's ROCm 5.2 libraries predate gfx942 and code object 6, so their control libraries are made here.
# Their math library also needs __oclc_daz_opt, which flang 22 no longer links, so it gets that constant itself.
# All go where flang looks by default, so that it needs no --rocm-path.
install_math_libraries() {
  local target=$llvm/lib/clang/22/lib/amdgcn/bitcode
  [[ -f $target/ocml.bc && $(llvm-nm --undefined-only "$target/ocml.bc") != *__oclc_daz_opt* ]] && return
  mkdir "$work/rocm"
  dpkg -L rocm-device-libs | grep '\.bc$' | xargs cp -t "$work/rocm"
  control_library oclc_isa_version_942.bc __oclc_ISA_version 9402
  control_library oclc_abi_version_600.bc __oclc_ABI_version 600
  llvm-link --suppress-warnings /dev/null --override="$work/rocm/"{ocml,oclc_daz_opt_off}.bc -o "$work/ocml.bc"
  mv "$work/ocml.bc" "$work/rocm"
  as_root install -D -m 644 -t "$target" "$work"/rocm/*.bc
}

install_cuda_tools() {
  [[ -f $cache/cuda/include/cuda.h ]] && return
  micromamba create -y -q -p "$cache/cuda" -c conda-forge 'cuda-nvcc-tools=12.*' 'cuda-nvvm-tools=12.*' >/dev/null
  mkdir -p "$cache/cuda/include"
  echo '#define CUDA_VERSION 12080' >"$cache/cuda/include/cuda.h" # how the driver learns the PTX level
}

install_runtime amdgcn-amd-amdhsa amdgpu -Xclang -mcode-object-version=none
install_math_libraries
if [[ ${1:-} == --cuda ]]; then
  install_runtime nvptx64-nvidia-cuda nvptx --cuda-feature=+ptx63
  install_cuda_tools
fi
echo "ready: $(flang --version | sed -n 1p)"
