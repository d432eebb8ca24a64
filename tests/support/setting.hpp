#pragma once

#include <cstdlib>
#include <string>

#include "variate/ir/core/type.hpp"

namespace variate::test {

/// The whole number in an environment variable.
inline u64 setting(const char* name, u64 if_unset) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : if_unset;
}

/// Whether table-driven tests take this distribution.
inline bool is_chosen_distribution(const std::string& name) {
  const char* names = std::getenv("VARIATE_TEST_DISTRIBUTIONS");
  return names == nullptr ||
         ("," + std::string(names) + ",").find("," + name + ",") != std::string::npos;
}

}  // namespace variate::test
