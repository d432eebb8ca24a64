// A toolkit's NVRTC 13 knows sm_980 and sm_990, and a wheel's NVRTC 12 knows sm_20 and sm_990.

#include <string>

#include <doctest/doctest.h>

#include "tests/support/alone.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/runtime/compile/cuda/cuda_toolchain.hpp"
#include "variate/runtime/compile/cuda/nvrtc.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime {
namespace {

using doctest::Contains;

bool is_alone_with_toolkit(const std::string& environment) {
  return test::is_alone({{"CUDA_HOME", VARIATE_STAND_INS "/cuda"},
                         {"VIRTUAL_ENV", environment},
                         {"VARIATE_CACHE_MAX_MB", "0"}});
}

int version_that_compiles(const std::string& architecture) {
  return nvrtc::compile_to_cubin({.name = "k", .architecture = architecture})->front();
}

TEST_CASE("nvrtc copies: each GPU takes the first that knows it, also from a wheel") {
  if (is_alone_with_toolkit(VARIATE_STAND_INS "/venv")) {
    CHECK(version_that_compiles(cuda::architecture_for(993, 13)) == 13);
    CHECK(version_that_compiles(cuda::architecture_for(21, 13)) == 12);
    CHECK(version_that_compiles(cuda::architecture_for(980, 13)) == 13);
  }
}

TEST_CASE("nvrtc copies: with no GPU, the architecture picks one") {
  if (is_alone_with_toolkit(VARIATE_STAND_INS "/venv")) {
    CHECK(version_that_compiles("sm_20") == 12);
    CHECK_THROWS_WITH_AS(version_that_compiles("sm_21"), Contains("sm_980, sm_990"), InputError);
  }
}

TEST_CASE("nvrtc copies: one that is newer than the driver is passed over, even after its use") {
  if (is_alone_with_toolkit(VARIATE_STAND_INS "/venv")) {
    CHECK(version_that_compiles("sm_990") == 13);
    CHECK(version_that_compiles(cuda::architecture_for(990, 12)) == 12);
    CHECK_THROWS_WITH_AS(cuda::architecture_for(980, 12),
                         Contains("is NVRTC 13.99, and the driver is for CUDA 12"), Error);
    CHECK_THROWS_WITH_AS(cuda::architecture_for(980, 12),
                         Contains("is NVRTC 12.99, which cannot compile for this GPU"), Error);
  }
}

TEST_CASE("nvrtc copies: the one that the process has loaded comes before the toolkit's") {
  if (is_alone_with_toolkit("")) {
    const SharedLibrary hosts(
        "NVRTC",
        {VARIATE_STAND_INS
         "/venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"},
        "");
    CHECK(version_that_compiles(cuda::architecture_for(990, 13)) == 12);
  }
}

}  // namespace
}  // namespace variate::runtime
