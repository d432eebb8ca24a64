// hiprtc and the code object manager, of the release that STAND_IN_ROCM names: 60, 62, 64 or 70.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <dlfcn.h>

namespace {

constexpr std::array isas = {"amdgcn-amd-amdhsa--gfx90a", "amdgcn-amd-amdhsa--gfx950",
                             "amdgcn-amd-amdhsa--gfx1153"};
constexpr std::string_view complaint = "error: unknown argument: '--hiprtc-no-builtin-header'";

int release() {
  const char* text = std::getenv("STAND_IN_ROCM");
  return text != nullptr ? std::atoi(text) : 70;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are AMD's.
extern "C" {

void amd_comgr_get_version(std::size_t* major, std::size_t* minor) {
  *major = release() < 64 ? 2 : 3;
  *minor = release() == 60 ? 6 : 8;
}

int amd_comgr_get_isa_count(std::size_t* count) {
  *count = 1 + (release() >= 64 ? 1 : 0) + (release() >= 70 ? 1 : 0);
  return 0;
}

int amd_comgr_get_isa_name(std::size_t index, const char** name) {
  *name = isas.at(index);
  return 0;
}

int amd_comgr_get_isa_metadata(const char*, std::uint64_t*) {
  return 0;
}

int amd_comgr_destroy_metadata(std::uint64_t) {
  return 0;
}

int hiprtcVersion(int* major, int* minor) {
  *major = 0;
  *minor = release();
  return 0;
}

const char* hiprtcGetErrorString(int /*result*/) {
  return "";
}

int hiprtcCreateProgram(struct OpaqueProgram**, const char*, const char*, int, const char* const*,
                        const char* const*) {
  if (dlopen("libamd_comgr.so.99", RTLD_NOW) == nullptr || release() == 60) {
    std::fputs("no internal header\n", stderr);
    std::abort();
  }
  return 0;
}

int hiprtcDestroyProgram(OpaqueProgram**) {
  return 0;
}

int hiprtcCompileProgram(OpaqueProgram*, int count, const char* const* options) {
  const auto has = [&](std::string_view option) {
    return std::count(options, options + count, option) != 0;
  };
  // With packed floats the real one hangs.
  return release() < 63 && (has("--hiprtc-no-builtin-header") || !has("-packed-fp32-ops")) ? 6 : 0;
}

int hiprtcGetProgramLogSize(OpaqueProgram*, std::size_t* size) {
  *size = complaint.size();
  return 0;
}

int hiprtcGetProgramLog(OpaqueProgram*, char* log) {
  complaint.copy(log, complaint.size());
  return 0;
}

int hiprtcGetCodeSize(OpaqueProgram*, std::size_t* size) {
  *size = 1;
  return 0;
}

int hiprtcGetCode(OpaqueProgram*, char* code) {
  *code = 'k';
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
