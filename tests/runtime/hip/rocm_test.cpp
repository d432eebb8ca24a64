#include "variate/runtime/compile/hip/rocm.hpp"

#include <cstdlib>

#include <doctest/doctest.h>

#include "tests/runtime/webgpu/tools.hpp"
#include "tests/support/alone.hpp"

namespace variate::runtime {
namespace {

// The C library plays the part of the host's copy, since its name ends in 6 too.
TEST_CASE("rocm: a copy that the process already has is taken before ROCM_PATH's") {
  const test::ScratchFolder root;
  if (!test::is_alone({{"ROCM_PATH", root.path()}})) {
    return;
  }
  const std::filesystem::path folder = std::filesystem::path(std::getenv("ROCM_PATH")) / "lib";
  std::filesystem::create_directory(folder);
  std::filesystem::create_symlink(SharedLibrary("m", {"libm.so.6"}, "").path(),
                                  folder / "libc.so.6");
  CHECK(hip::load_from_rocm("c", "c", "VARIATE_UNSET", "").path().ends_with("/libc.so.6"));
}

}  // namespace
}  // namespace variate::runtime
