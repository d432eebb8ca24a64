#pragma once

#include <cstdlib>
#include <string>

#include "variate/ir/type.hpp"

namespace variate::test {

/// The whole number in an environment variable.
inline u64 setting(const char* name, u64 if_unset) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : if_unset;
}

}  // namespace variate::test
