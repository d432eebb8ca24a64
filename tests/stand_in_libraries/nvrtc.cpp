// An NVRTC whose cubin is its own major version. No real one knows its capabilities, so none that
// is installed can take its place in a test.

#include <algorithm>
#include <array>
#include <cstddef>

namespace {

constexpr std::array capabilities = {MAJOR == 12 ? 20 : 980, 990};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

int nvrtcVersion(int* major, int* minor) {
  *major = MAJOR;
  *minor = 99;
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = capabilities.size();
  return 0;
}

int nvrtcGetSupportedArchs(int* list) {
  std::ranges::copy(capabilities, list);
  return 0;
}

const char* nvrtcGetErrorString(int /*result*/) {
  return "";
}

int nvrtcCreateProgram(struct OpaqueProgram**, const char*, const char*, int, const char* const*,
                       const char* const*) {
  return 0;
}

int nvrtcDestroyProgram(OpaqueProgram**) {
  return 0;
}

int nvrtcCompileProgram(OpaqueProgram*, int, const char* const*) {
  return 0;
}

int nvrtcGetCUBINSize(OpaqueProgram*, std::size_t* size) {
  *size = 1;
  return 0;
}

int nvrtcGetCUBIN(OpaqueProgram*, char* cubin) {
  *cubin = MAJOR;
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
