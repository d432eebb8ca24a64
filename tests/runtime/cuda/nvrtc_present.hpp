#pragma once

#include <doctest/doctest.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/compile/cuda/nvrtc.hpp"
#include "variate/runtime/compile/cuda/nvrtc_copies.hpp"

namespace variate::runtime {

/// Says so, with the running test's name, if NVRTC is missing.
inline bool nvrtc_present() {
  try {
    nvrtc::copy_for("sm_90");
    return true;
  } catch (const Error& error) {
    MESSAGE("skipped: ", std::string(error.what()));
    return false;
  }
}

}  // namespace variate::runtime
