#include "tests/runtime/cuda/nvrtc_present.hpp"

namespace variate::runtime {
namespace {

using doctest::Contains;

const RtcJob arithmetic{.name = "arithmetic",
                        .source = R"(extern "C" __global__ void arithmetic(float* x) {
                                           x[0] = sqrtf(x[1] * x[2] + x[3]) / x[4];
                                         })",
                        .architecture = "sm_90"};

TEST_CASE("nvrtc: a cubin is an ELF file, and the second request is a hit") {
  if (!nvrtc_present()) {
    return;
  }
  const Binary cubin = nvrtc::compile_to_cubin(arithmetic);
  CHECK(cubin->starts_with("\177ELF"));
  const CacheCounters before = cache_counters();
  CHECK(*nvrtc::compile_to_cubin(arithmetic) == *cubin);
  CHECK(cache_counters().compiles == before.compiles);
}

TEST_CASE("nvrtc: exact math rounds each operation, and fast math may approximate") {
  if (!nvrtc_present()) {
    return;
  }
  const std::string exact = nvrtc::compile_to_ptx(arithmetic);
  for (const char* instruction : {"mul.rn.f32", "add.rn.f32", "sqrt.rn.f32", "div.rn.f32"}) {
    CHECK(exact.c_str() == Contains(instruction));
  }

  RtcJob job = arithmetic;
  job.fast_math = true;
  const std::string fast = nvrtc::compile_to_ptx(job);
  for (const char* instruction : {"fma.rn.f32", "sqrt.approx.f32", "div.full.f32"}) {
    CHECK(fast.c_str() == Contains(instruction));
  }
}

TEST_CASE("nvrtc: errors list the known architectures and show the compiler's log") {
  if (!nvrtc_present()) {
    return;
  }
  RtcJob job = arithmetic;
  job.architecture = "sm_9000";
  CHECK_THROWS_WITH_AS(nvrtc::compile_to_cubin(job), Contains("sm_80, sm_86"), InputError);

  job = arithmetic;
  job.source = "__global__ void broken() { undeclared(); }";
  CHECK_THROWS_WITH_AS(nvrtc::compile_to_cubin(job), Contains("\"undeclared\" is undefined"),
                       Error);
}

}  // namespace
}  // namespace variate::runtime
