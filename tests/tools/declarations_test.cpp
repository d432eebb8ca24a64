// The functions and numbers that we declare for ourselves, against their owners' headers. WebGPU's
// structures have a test of their own.

#include <algorithm>
#include <cstdlib>
#include <regex>
#include <sstream>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/devices.hpp"
#include "tests/tools/outside.hpp"

namespace variate::test {
namespace {

namespace fs = std::filesystem;

/// Two functions are called alike if they have as many parameters, of the same sizes, and what is
/// written through a pointer to a number has the same size too. We pass HIP's device pointers
/// as integers of their size.
constexpr const char* called_alike = R"(
#include <type_traits>
template <class A, class B> constexpr bool alike() {
  using PointeeA = std::remove_pointer_t<A>;
  using PointeeB = std::remove_pointer_t<B>;
  if constexpr (std::is_void_v<A> || std::is_void_v<B>) return std::is_same_v<A, B>;
  else if constexpr (std::is_same_v<A, unsigned long> && std::is_same_v<B, void*>) return true;
  else if constexpr (std::is_pointer_v<A> != std::is_pointer_v<B>) return false;
  else if constexpr (std::is_arithmetic_v<PointeeA> && std::is_arithmetic_v<PointeeB>)
    return sizeof(PointeeA) == sizeof(PointeeB) &&
           std::is_floating_point_v<PointeeA> == std::is_floating_point_v<PointeeB>;
  else return sizeof(A) == sizeof(B);
}
template <class R, class... P, class S, class... Q>
constexpr bool called_alike(R (*)(P...), S (*)(Q...)) { return alike<R, S>() && (alike<P, Q>() && ...); }
#define ALIKE(Ours, theirs) static_assert(called_alike(std::add_pointer_t<std::remove_pointer_t<Ours>>{}, decltype(&theirs){}));
#define SAME(ours, theirs) static_assert(static_cast<int>(ours) == static_cast<int>(theirs));
)";

/// A claim for each member of `table` in one of our headers that is initialised from a library.
/// Where a member has a symbol for CUDA and one for HIP, `column` picks one.
std::string claims_of(const std::string& header, const std::string& table, int column = 0) {
  const std::regex member(
      R"re((?:\(\*(\w+)\)[^=]*|(\w+) )=\s*(?:library\[|find\()\s*"(\w+)"(?:,\s*"(\w+)")?)re");
  const std::string text = read_file(source_path(header));
  std::istringstream statements(text);
  std::string claims;
  std::smatch found;
  for (std::string statement; std::getline(statements, statement, ';');) {
    if (std::regex_search(statement, found, member)) {
      claims += fmt::format("ALIKE(decltype({}::{}{}), {})\n", table, found.str(1), found.str(2),
                            found.str(3 + column));
    }
  }
  const std::regex pointer(R"(  (\w[\w:* ]* \(\*(?!callback)\w+\)\(|Release \w+ =))");
  const auto declared = std::distance(std::sregex_iterator(text.begin(), text.end(), pointer), {});
  REQUIRE(declared > 0);
  REQUIRE(std::ranges::count(claims, '\n') >= declared);
  return claims;
}

/// A claim for each `get<Type>("symbol")` in one of our sources whose symbol starts with `prefix`.
std::string claims_of_calls(const std::string& file, const std::string& prefix) {
  const std::regex call(R"(get<([^;]*?)>\(\s*"()" + prefix + R"re(\w+)")re");
  const std::string text = read_file(source_path(file));
  std::string claims;
  for (std::sregex_iterator found(text.begin(), text.end(), call), end; found != end; ++found) {
    claims +=
        fmt::format("using Type_{0} = {1};\nALIKE(Type_{0}, {0})\n", found->str(2), found->str(1));
  }
  REQUIRE(!claims.empty());
  return claims;
}

/// The functions that NVRTC and hiprtc share. `outputs` are as `Rtc::compile` takes them.
std::string claims_of_rtc(const std::string& prefix, const Words& outputs) {
  std::string claims = fmt::format(R"(
#include "variate/runtime/compile/toolchain/rtc.hpp"
using variate::runtime::Rtc;
ALIKE(decltype(Rtc::error_string_), {0}GetErrorString)
ALIKE(decltype(Rtc::create_), {0}CreateProgram)
ALIKE(decltype(Rtc::destroy_), {0}DestroyProgram)
ALIKE(decltype(Rtc::compile_), {0}CompileProgram)
)",
                                   prefix);
  for (const std::string& output : outputs) {
    claims += fmt::format("ALIKE(Rtc::GetSize, {0}Get{1}Size)\nALIKE(Rtc::GetBytes, {0}Get{1})\n",
                          prefix, output);
  }
  return claims;
}

/// The folder of an installed ROCm's headers, or else Debian's.
fs::path amd_headers(const std::string& header) {
  const char* root = std::getenv("ROCM_PATH");
  const fs::path folder = fs::path(root == nullptr ? "/opt/rocm" : root) / "include";
  return fs::exists(folder / header) ? folder : "/usr/include";
}

enum class InCi : bool { optional, needed };

void check_claims(const std::vector<fs::path>& folders, const std::string& header, InCi in_ci,
                  const std::string& source) {
  if (!fs::exists(folders.front() / header)) {
    CHECK_MESSAGE(!(is_ci() && in_ci == InCi::needed), "CI must not skip ", header);
    fmt::print("skipping the declarations of {}: it is not in {}\n", header,
               folders.front().string());
    return;
  }
  Sandbox box;
  fs::create_symlink(source_path(""), box.path("variate"));
  box.write("claims.cpp", fmt::format("{}#include <{}>\n{}", called_alike, header, source));
  Words command = {"c++",
                   "-std=c++20",
                   "-w",
                   "-fsyntax-only",
                   "-fno-access-control",
                   "-D__HIP_PLATFORM_AMD__",
                   "-D__HIP_DISABLE_CPP_FUNCTIONS__",
                   "-I.",
                   "claims.cpp"};
  for (const fs::path& folder : folders) {
    command.push_back("-I" + folder.string());
  }
  const Result result = run_outside(box, command);
  CHECK_MESSAGE(result.status == 0, result.err);
}

TEST_CASE("declarations: the CUDA driver's agree with cuda.h") {
  check_claims({"/usr/local/cuda/include"}, "cuda.h", InCi::optional,
               R"(
#include "variate/runtime/backends/cuda/driver.hpp"
using namespace variate::runtime::cuda;
using namespace variate::runtime::stream_gpu;
SAME(Result::invalid_value, CUDA_ERROR_INVALID_VALUE)
SAME(Result::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY)
SAME(Result::not_initialized, CUDA_ERROR_NOT_INITIALIZED)
SAME(Result::invalid_image, CUDA_ERROR_INVALID_IMAGE)
SAME(Result::invalid_context, CUDA_ERROR_INVALID_CONTEXT)
SAME(Result::no_binary_for_gpu, CUDA_ERROR_NO_BINARY_FOR_GPU)
SAME(Result::ecc_uncorrectable, CUDA_ERROR_ECC_UNCORRECTABLE)
SAME(Result::illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS)
SAME(Result::launch_timeout, CUDA_ERROR_LAUNCH_TIMEOUT)
SAME(Result::first_hardware_fault, CUDA_ERROR_HARDWARE_STACK_ERROR)
SAME(Result::launch_failed, CUDA_ERROR_LAUNCH_FAILED)
SAME(device_ordinal_attribute, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
SAME(range_start_attribute, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
SAME(range_size_attribute, CU_POINTER_ATTRIBUTE_RANGE_SIZE)
SAME(portable_and_mapped, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
SAME(non_blocking_stream, CU_STREAM_NON_BLOCKING)
SAME(untimed_event, CU_EVENT_DISABLE_TIMING)
SAME(relaxed_capture_mode, CU_STREAM_CAPTURE_MODE_RELAXED)
SAME(multiprocessor_count_attribute, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
SAME(capability_major_attribute, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
SAME(capability_minor_attribute, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
)" + claims_of("runtime/backends/stream_gpu/api.hpp", "Api") +
                   claims_of("runtime/backends/cuda/driver.hpp", "Driver"));
}

TEST_CASE("declarations: NVRTC's agree with nvrtc.h") {
  check_claims({"/usr/local/cuda/include"}, "nvrtc.h", InCi::optional,
               "using Result = int;" + claims_of_rtc("nvrtc", {"ProgramLog", "PTX", "CUBIN"}) +
                   claims_of_calls("runtime/compile/cuda/nvrtc_copies.cpp", "nvrtc"));
}

TEST_CASE("declarations: HIP's agree with hip_runtime_api.h") {
  const std::string header = "hip/hip_runtime_api.h";
  check_claims({amd_headers(header)}, header, InCi::needed,
               R"(
#include "variate/runtime/backends/hip/driver.hpp"
using namespace variate::runtime::hip;
using namespace variate::runtime::stream_gpu;
SAME(Result::success, hipSuccess)
SAME(Result::invalid_value, hipErrorInvalidValue)
SAME(Result::out_of_memory, hipErrorOutOfMemory)
SAME(Result::not_initialized, hipErrorNotInitialized)
SAME(Result::invalid_image, hipErrorInvalidImage)
SAME(Result::invalid_context, hipErrorInvalidContext)
SAME(Result::no_binary_for_gpu, hipErrorNoBinaryForGpu)
SAME(Result::ecc_uncorrectable, hipErrorECCNotCorrectable)
SAME(Result::illegal_address, hipErrorIllegalAddress)
SAME(Result::launch_timeout, hipErrorLaunchTimeOut)
SAME(Result::failed_assertion, hipErrorAssert)
SAME(Result::launch_failed, hipErrorLaunchFailure)
SAME(device_ordinal_attribute, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
SAME(portable_and_mapped, hipHostMallocPortable | hipHostMallocMapped)
SAME(non_blocking_stream, hipStreamNonBlocking)
SAME(untimed_event, hipEventDisableTiming)
SAME(relaxed_capture_mode, hipStreamCaptureModeRelaxed)
SAME(multiprocessor_count_attribute, hipDeviceAttributeMultiprocessorCount)
SAME(0, hipStreamCaptureStatusNone)
#if HIP_VERSION_MAJOR >= 6
SAME(sizeof(DeviceProperties), sizeof(hipDeviceProp_tR0600))
SAME(alignof(DeviceProperties), alignof(hipDeviceProp_tR0600))
SAME(offsetof(DeviceProperties, architecture), offsetof(hipDeviceProp_tR0600, gcnArchName))
SAME(sizeof(DeviceProperties::architecture), sizeof(hipDeviceProp_tR0600::gcnArchName))
#else
// Debian's headers are for ROCm 5, which has this function but another structure.
#define hipGetDevicePropertiesR0600 hipGetDeviceProperties
#endif
)" + claims_of("runtime/backends/stream_gpu/api.hpp", "Api", 1) +
                   claims_of("runtime/backends/hip/driver.hpp", "Driver"));
}

TEST_CASE("declarations: hiprtc's agree with hiprtc.h") {
  const std::string header = "hip/hiprtc.h";
  check_claims({amd_headers(header)}, header, InCi::needed,
               "SAME(0, HIPRTC_SUCCESS)" + claims_of_rtc("hiprtc", {"ProgramLog", "Code"}) +
                   claims_of_calls("runtime/compile/hip/hiprtc.cpp", "hiprtc"));
}

TEST_CASE("declarations: the code object manager's agree with amd_comgr.h") {
  const std::string header = "amd_comgr/amd_comgr.h";
  check_claims({amd_headers(header)}, header, InCi::needed,
               "#include <cstddef>\nusing u64 = uint64_t; SAME(0, AMD_COMGR_STATUS_SUCCESS)" +
                   claims_of_calls("runtime/compile/hip/comgr.cpp", "amd_comgr") +
                   claims_of_calls("runtime/compile/hip/disassemble.cpp", "amd_comgr"));
}

TEST_CASE("declarations: LLVM's agree with llvm-c") {
  check_claims({"/usr/include/llvm-c-19", "/usr/include/llvm-19"}, "llvm-c/Core.h", InCi::optional,
               R"(
#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include "variate/runtime/compile/cpu/llvm_api.hpp"
using namespace variate::runtime::llvm;
SAME(FileType::assembly, LLVMAssemblyFile)
SAME(FileType::object, LLVMObjectFile)
SAME(OptLevel::standard, LLVMCodeGenLevelDefault)
SAME(Relocation::position_independent, LLVMRelocPIC)
SAME(CodeModel::small, LLVMCodeModelSmall)
SAME(VerifierAction::return_status, LLVMReturnStatusAction)
)" + claims_of("runtime/compile/cpu/llvm_api.hpp", "Api"));
}

TEST_CASE("declarations: WebGPU's functions agree with webgpu.h") {
  const char* library = std::getenv("VARIATE_WGPU");
  const fs::path root = library == nullptr ? "/usr" : fs::path(library).parent_path().parent_path();
  check_claims({root / "include"}, "wgpu.h", InCi::needed, R"(
#include "variate/runtime/backends/webgpu/api.hpp"
using namespace variate::runtime::webgpu;
)" + claims_of("runtime/backends/webgpu/api.hpp", "Api"));
}

}  // namespace
}  // namespace variate::test
