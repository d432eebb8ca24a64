#!/usr/bin/env bash
# usage: cuda.sh VARIATE export|bundle
# Uses CUDA exports by nvcc, or a bundle with no NVRTC, and compares the bytes with the
# interpreter's. With no GPU it stops after compiling, with the status 77.
set -euo pipefail

variate=$(readlink -f "$1")
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

architecture=sm_90
has_gpu=false
if capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader --id=0 2>/dev/null); then
  architecture=sm_${capability/./}
  has_gpu=true
fi

sample() {
  "$variate" sample "$@" -n 5000 --seed 42 --stream 7 --first 77 -o -
}

number_in_json() {
  grep --only-matching --perl-regexp "\"$1\": \K\d+" fill_normal_f32.json
}

check_export() {
  "$variate" export normal --target cuda -o . >/dev/null
  "$variate" export gamma shape=2.5 --target cuda --functions-only -o . >/dev/null
  nvcc "-arch=$architecture" --fmad=false -c fill_normal_f32.cu
  nvcc "-arch=$architecture" -I. "-DTILE=$(number_in_json tile)" \
    "-DWORKGROUP_SIZE=$(number_in_json workgroup_size)" "$here/draw.cu" fill_normal_f32.o -o draw
  ./draw >got
  {
    sample normal loc=3 scale=0.5 --device reference
    sample gamma shape=2.5 --device reference
    sample gamma shape=0.25 scale=2 --device reference
  } | cmp - got
  echo "the exported kernel and sampler give the interpreter's bytes on $architecture"
}

check_bundle() {
  "$variate" bundle normal gamma shape=1 --arch "$architecture" -o right.bundle 2>/dev/null
  $has_gpu || exit 77
  # The loader logs each library that it looks for.
  VARIATE_BUNDLE=right.bundle VARIATE_CACHE_MAX_MB=0 LD_DEBUG=libs LD_DEBUG_OUTPUT=loader \
    sample gamma shape=0.25 --device cuda >got
  sample gamma shape=0.25 --device reference | cmp - got
  grep --quiet libcuda loader.*
  if grep --ignore-case --extended-regexp 'nvrtc|libLLVM' loader.*; then
    exit 1
  fi
  "$variate" bundle normal --arch "$([[ $architecture == sm_75 ]] && echo sm_90 || echo sm_75)" \
    -o wrong.bundle 2>/dev/null
  { VARIATE_BUNDLE=wrong.bundle sample normal --device cuda 2>&1 || true; } | grep 'the bundle is for'
  echo "the bundle gives the interpreter's bytes on $architecture, and no compiler was looked for"
}

"check_$2"
