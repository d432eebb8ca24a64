#include "variate/runtime/compile/cuda/nvrtc.hpp"

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "variate/runtime/compile/cuda/nvrtc_copies.hpp"
#include "variate/runtime/compile/toolchain/toolchain.hpp"

namespace variate::runtime::nvrtc {
namespace {

std::vector<std::string> options_for(const Copy& copy, const RtcJob& job) {
  std::vector<std::string> options = {
      "--gpu-architecture=" + job.architecture,
      "--std=c++17",
      "--ftz=false",
      fmt::format("--fmad={}", job.fast_math),
      fmt::format("--prec-div={}", !job.fast_math),
      fmt::format("--prec-sqrt={}", !job.fast_math),
  };
  if (job.source.find("\n#line ") != std::string_view::npos) {
    options.emplace_back("--generate-line-info");
  }
  const std::pair version(copy.major, copy.minor);
  if (version >= std::pair(12, 4)) {
    options.emplace_back("--minimal");  // Skips declarations that no kernel here uses.
  }
  if (version >= std::pair(12, 9)) {
    options.emplace_back("--no-cache");  // Its own cache would only double ours.
  }
  return options;
}

std::string compile(const Copy& copy, const RtcJob& job, const std::vector<std::string>& options,
                    const char* output, std::string* log = nullptr) {
  return copy.compiler.compile(job.name, job.source, "kernel.cu", options, output, log);
}

}  // namespace

Binary compile_to_cubin(const RtcJob& job) {
  const Copy& copy = copy_for(job.architecture);
  const CompileRequest request{.name = job.name,
                               .source = job.source,
                               .compiler = copy.identity(),
                               .options = options_for(copy, job),
                               .architecture = job.architecture,
                               .extension = "cu"};
  return compile_cached(request, [&] { return compile(copy, job, request.options, "CUBIN"); });
}

KernelStats stats(const RtcJob& job) {
  const Copy& copy = copy_for(job.architecture);
  std::vector<std::string> options = options_for(copy, job);
  options.emplace_back("--ptxas-options=--verbose");
  std::string log;
  const std::string cubin = compile(copy, job, options, "CUBIN", &log);
  return {.compiler = copy.identity(),
          .architecture = job.architecture,
          .registers = sum_before(log, " registers"),
          .spill_bytes = sum_before(log, " bytes spill stores"),
          .code_bytes = code_bytes(cubin)};
}

std::string compile_to_ptx(const RtcJob& job) {
  const Copy& copy = copy_for(job.architecture);
  return without_terminator(compile(copy, job, options_for(copy, job), "PTX"));
}

}  // namespace variate::runtime::nvrtc
