#include "variate/runtime/support/shared_library.hpp"

#include <fstream>

#include <doctest/doctest.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/alone.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/runtime/compile/cpu/compiler.hpp"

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

TEST_CASE("shared library: one that meets an objection is passed over, and named if none is left") {
  const auto no_libm = [](const SharedLibrary& library) {
    return library.path().ends_with("/libm.so.6") ? "is for math" : "";
  };
  CHECK(SharedLibrary("C", {"libm.so.6", "libc.so.6"}, "", no_libm).path().ends_with("/libc.so.6"));
  CHECK_THROWS_WITH_AS(SharedLibrary("C", {"libvariate-absent.so", "libm.so.6"}, "cure", no_libm),
                       doctest::Contains("/libm.so.6 is for math); cure"), Error);
}

TEST_CASE("shared library: too little memory to map LLVM is not taken for its absence") {
  if (!test::is_alone()) {
    return;
  }
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_AS, &usual) == 0);
  const rlimit low{pages * sysconf(_SC_PAGESIZE) + (20 << 20), usual.rlim_max};
  REQUIRE(setrlimit(RLIMIT_AS, &low) == 0);
  CHECK_THROWS_WITH_AS(llvm_version(), doctest::Contains("memory for it; raise `ulimit -v`"),
                       Error);
  CHECK(after_raising_memory("install it").c_str() == doctest::Contains("raise `ulimit -v`"));
  REQUIRE(setrlimit(RLIMIT_AS, &usual) == 0);
  CHECK(llvm_version().starts_with("LLVM "));
}

}  // namespace
}  // namespace variate::runtime
