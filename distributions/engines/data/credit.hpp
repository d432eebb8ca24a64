#pragma once

#include <string_view>

#include "variate/distributions/engines/engine.hpp"

namespace variate::engine_data {

/// A line for the head of that engine's kernels, or nothing if it uses no one else's data.
inline std::string_view credit_for(const Engine& engine) {
  switch (engine.kind) {
    case Engine::Kind::quasi:
      return "Standard directions: (c) Joe and Kuo, BSD-3-Clause; see THIRD-PARTY-NOTICES.md.";
    case Engine::Kind::workgroup:
      return "MTGP parameters: (c) Saito, Matsumoto et al., BSD-3-Clause; see "
             "THIRD-PARTY-NOTICES.md.";
    case Engine::Kind::counter:
    case Engine::Kind::sequential: break;
  }
  return "";
}

}  // namespace variate::engine_data
