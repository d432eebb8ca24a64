#include "variate/runtime/compile/hip/hiprtc.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/compile/hip/rocm.hpp"
#include "variate/runtime/compile/hip/trial.hpp"
#include "variate/runtime/compile/toolchain/llvm_lock.hpp"

namespace variate::runtime::hiprtc {
namespace {

/// HIP's header would take most of the time to compile. No value depends on it.
constexpr const char* no_header = "--hiprtc-no-builtin-header";

struct Api {
  Rtc compiler;
  std::string path;
  std::string identity;
  hip::Comgr comgr;
};

/// hiprtc compiles through temporary files, and ends the process if it cannot write them.
void check_temporary_room(std::string_view source) {
  const std::string chosen = variable("TMPDIR");
  const std::string folder = chosen.empty() ? "/tmp" : chosen;
  const off_t bytes = (off_t{4} << 20) + 4 * std::ssize(source);
  std::string name = folder + "/variate-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  int failure = errno;
  if (file >= 0) {
    unlink(name.c_str());
    failure = posix_fallocate(file, 0, bytes);
    close(file);
  }
  if (failure != 0) {
    throw Error(fmt::format("hiprtc needs {} MiB in {} ({}); make room there, or set TMPDIR",
                            bytes >> 20, folder, std::strerror(failure)));
  }
}

/// Some builds for ROCm 6.0 and 6.1, as conda-forge's, end the process at any compile.
void check_survival(const Api& api) {
  check_temporary_room("");
  const std::optional<std::string> crash = hip::crash_message_of([&] {
    api.compiler.compile("trial", "__attribute__((global)) void trial() {}", "trial.hip",
                         {"--offload-arch=gfx90a"}, "Code");
  });
  if (crash) {
    throw Error(
        fmt::format("the hiprtc at {} crashes on any kernel ({}); install ROCm 6.3 or later",
                    api.path, *crash));
  }
}

Api load_api() {
  const std::unique_lock lock(llvm_lock());
  const SharedLibrary library = hip::load_from_rocm(
      "hiprtc", "hiprtc", "VARIATE_HIPRTC",
      "install ROCm 6 or 7 (conda-forge: hip-runtime-amd), and set ROCM_PATH to its folder");
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(library.path(), error);
  const std::filesystem::path file = error ? std::filesystem::path(library.path()) : real;

  // It reports version 9.0 for ROCm 6.3. The release is in the name of its file, unless a wheel has
  // shortened that, and then the file's size tells releases apart.
  int major = 0;
  int minor = 0;
  library.get<int(int*, int*)>("hiprtcVersion")(&major, &minor);
  Api api{Rtc(library, "hiprtc", "hiprtc"), file,
          fmt::format("hiprtc {}.{} ({}, {} bytes)", major, minor, file.filename().string(),
                      std::filesystem::file_size(file, error)),
          hip::Comgr(file)};
  if (api.comgr.is_from_before_rocm_6_2()) {
    check_survival(api);
  }
  return api;
}

const Api& api() {
  static const Api* const loaded = new Api(load_api());  // Outlives every static destructor.
  return *loaded;
}

std::vector<std::string> options_for(const RtcJob& job) {
  comgr().check_architecture(job.architecture);
  return {"--offload-arch=" + job.architecture,
          "-std=c++17",
          "-O3",
          "-fno-strict-aliasing",  // Buffers of different dtypes may overlap.
          "-fno-gpu-flush-denormals-to-zero",
          job.fast_math ? "-ffp-contract=fast" : "-ffp-contract=off",
          fmt::format("-f{}hip-fp32-correctly-rounded-divide-sqrt", job.fast_math ? "no-" : "")};
}

std::string run_hiprtc(const RtcJob& job, const std::vector<std::string>& options) {
  check_temporary_room(job.source);
  const auto compile_with = [&](std::vector<std::string> more) {
    more.insert(more.begin(), options.begin(), options.end());
    return api().compiler.compile(job.name, job.source, "kernel.hip", more, "Code");
  };
  const std::unique_lock lock(llvm_lock());
  // Before ROCm 6.3 the header cannot be left out. Only the compiler's log tells that release
  // apart.
  static bool is_before_6_3 = false;
  if (!is_before_6_3) {
    try {
      return compile_with({no_header});
    } catch (const Error& error) {
      is_before_6_3 = std::strstr(error.what(), no_header) != nullptr;
      if (!is_before_6_3) {
        throw;
      }
    }
  }
  // The LLVM of those releases may loop for ever while it folds the operands of packed floats.
  return compile_with({"-Xclang", "-target-feature", "-Xclang", "-packed-fp32-ops"});
}

}  // namespace

const std::string& path() {
  return api().path;
}

const std::string& identity() {
  return api().identity;
}

const hip::Comgr& comgr() {
  return api().comgr;
}

Binary compile(const RtcJob& job) {
  const CompileRequest request{.name = job.name,
                               .source = job.source,
                               .compiler = api().identity,
                               .options = options_for(job),
                               .architecture = job.architecture,
                               .extension = "hip"};
  return compile_cached(request, [&] { return run_hiprtc(job, request.options); });
}

}  // namespace variate::runtime::hiprtc
