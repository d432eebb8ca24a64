#pragma once

#include <memory>

#include <doctest/doctest.h>
#include <variate/variate.h>

#include "tests/embedding/helpers.hpp"

namespace variate::test {

inline void require_ok(variate_status status) {
  REQUIRE_MESSAGE(status == VARIATE_OK, std::string(variate_last_error()));
}

/// Why a call refused its input.
inline doctest::String refusal(variate_status status) {
  return status == VARIATE_BAD_INPUT ? variate_last_error() : "(the input was not refused)";
}

template <class Create, class Handle, class... Arguments>
auto make(Create create, void (*destroy)(Handle*), Arguments... arguments) {
  Handle* handle = nullptr;
  require_ok(create(arguments..., &handle));
  return std::unique_ptr<Handle, void (*)(Handle*)>(handle, destroy);
}

inline auto make_distribution(const char* name) {
  return make(variate_distribution_create, variate_distribution_destroy, name);
}

}  // namespace variate::test
