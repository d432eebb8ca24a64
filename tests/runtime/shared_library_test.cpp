#include "variate/runtime/shared_library.hpp"

#include <doctest/doctest.h>

#include "variate/ir/error.hpp"

namespace variate::runtime {
namespace {

TEST_CASE("shared library: the first candidate that loads is used") {
  const SharedLibrary library("libm", {"libvariate-absent.so", "libm.so.6"}, "install libc");
  CHECK(library.path().ends_with("/libm.so.6"));
  CHECK(library.get<double(double)>("sqrt")(9) == 3);
  CHECK((library.find<void()>("absent") == nullptr));
  CHECK_THROWS_WITH_AS(library.get<void()>("absent"),
                       doctest::Contains("lacks the function absent; install libc"), Error);
}

TEST_CASE("shared library: a missing one says what to install") {
  CHECK_THROWS_WITH_AS(SharedLibrary("Absent", {"libvariate-absent.so"}, "install absent"),
                       doctest::Contains("; install absent"), Error);
}

}  // namespace
}  // namespace variate::runtime
