#include "variate/runtime/compile/cpu/llvm_api.hpp"

#include <atomic>
#include <bit>
#include <cstdlib>
#include <vector>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/support/library_search.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime::llvm {
namespace {

constexpr const char* cure =
    "install the library of LLVM 19 or later (Debian and conda-forge: libllvm19), or set "
    "VARIATE_LLVM to the path of a libLLVM";

// Before 18 there are no `splat` constants, and 18 leaks two pages for each object that it loads.
constexpr unsigned oldest_version = 19;

// Later than any release, so that the next ones are found. The oldest that is present is taken.
constexpr unsigned last_version_sought = 30;

std::vector<std::string> candidates() {
  if (const std::string chosen = variable("VARIATE_LLVM"); !chosen.empty()) {
    return {chosen};
  }
  std::vector<std::string> names;
  for (unsigned major = oldest_version; major <= last_version_sought; ++major) {
    names.push_back(fmt::format("libLLVM.so.{}.1", major));
    names.push_back(fmt::format("libLLVM-{}.so", major));
  }
  Folders folders = environment_folders();
  folders.emplace(folders.begin());
  return files_in(folders, names);
}

std::string checked_version(const SharedLibrary& library) {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  if (auto* get_version = library.find<void(unsigned*, unsigned*, unsigned*)>("LLVMGetVersion")) {
    get_version(&major, &minor, &patch);
  }
  if (major < oldest_version) {
    throw Error(
        fmt::format("{} is not LLVM {} or newer: {}", library.path(), oldest_version, cure));
  }
  return fmt::format("{}.{}.{}", major, minor, patch);
}

// Those that this LLVM was built without are reported when a compile asks for them.
void initialize_targets(const SharedLibrary& library) {
  for (const char* target : {"X86", "AArch64"}) {
    for (const char* part : {"TargetInfo", "Target", "TargetMC", "AsmPrinter"}) {
      const std::string name = fmt::format("LLVMInitialize{}{}", target, part);
      if (auto* initialize = library.find<void()>(name.c_str())) {
        initialize();
      }
    }
  }
}

Api load() {
  const SharedLibrary library("LLVM", candidates(), cure);
  Api llvm{};
  llvm.version = checked_version(library);
  initialize_targets(library);

  library.bind(llvm.dispose_message, "LLVMDisposeMessage");
  library.bind(llvm.get_error_message, "LLVMGetErrorMessage");
  library.bind(llvm.dispose_error_message, "LLVMDisposeErrorMessage");
  library.bind(llvm.get_default_target_triple, "LLVMGetDefaultTargetTriple");
  library.bind(llvm.get_host_cpu_name, "LLVMGetHostCPUName");
  library.bind(llvm.get_host_cpu_features, "LLVMGetHostCPUFeatures");
  library.bind(llvm.get_target_from_triple, "LLVMGetTargetFromTriple");
  library.bind(llvm.create_target_machine, "LLVMCreateTargetMachine");
  library.bind(llvm.dispose_target_machine, "LLVMDisposeTargetMachine");
  library.bind(llvm.set_target_machine_asm_verbosity, "LLVMSetTargetMachineAsmVerbosity");
  library.bind(llvm.create_target_data_layout, "LLVMCreateTargetDataLayout");
  library.bind(llvm.dispose_target_data, "LLVMDisposeTargetData");
  library.bind(llvm.target_machine_emit_to_memory_buffer, "LLVMTargetMachineEmitToMemoryBuffer");
  library.bind(llvm.create_memory_buffer_with_memory_range_copy,
               "LLVMCreateMemoryBufferWithMemoryRangeCopy");
  library.bind(llvm.get_buffer_start, "LLVMGetBufferStart");
  library.bind(llvm.get_buffer_size, "LLVMGetBufferSize");
  library.bind(llvm.dispose_memory_buffer, "LLVMDisposeMemoryBuffer");
  library.bind(llvm.context_create, "LLVMContextCreate");
  library.bind(llvm.context_dispose, "LLVMContextDispose");
  library.bind(llvm.parse_ir_in_context, "LLVMParseIRInContext");
  library.bind(llvm.verify_module, "LLVMVerifyModule");
  library.bind(llvm.set_target, "LLVMSetTarget");
  library.bind(llvm.set_module_data_layout, "LLVMSetModuleDataLayout");
  library.bind(llvm.dispose_module, "LLVMDisposeModule");
  library.bind(llvm.create_pass_builder_options, "LLVMCreatePassBuilderOptions");
  library.bind(llvm.dispose_pass_builder_options, "LLVMDisposePassBuilderOptions");
  library.bind(llvm.run_passes, "LLVMRunPasses");
  library.bind(llvm.orc_create_lljit, "LLVMOrcCreateLLJIT");
  library.bind(llvm.orc_dispose_lljit, "LLVMOrcDisposeLLJIT");
  library.bind(llvm.orc_lljit_get_main_jit_dylib, "LLVMOrcLLJITGetMainJITDylib");
  library.bind(llvm.orc_lljit_add_object_file, "LLVMOrcLLJITAddObjectFile");
  library.bind(llvm.orc_lljit_lookup, "LLVMOrcLLJITLookup");
  return llvm;
}

std::atomic<bool> has_shut_down = false;

}  // namespace

Use::Use() {
  if (has_shut_down) {
    throw Error(
        "the process is ending, and LLVM has shut down; prepare this kernel before the exit");
  }
}

// Exit handlers run backward. Any use may make statics, and the early ones make nearly all.
Use::~Use() {
  static std::atomic<std::size_t> uses = 0;
  if (std::has_single_bit(++uses)) {
    std::atexit([] { has_shut_down = true; });
  }
}

std::string Api::take(char* message) const {
  const Owned<char> owner(message, dispose_message);
  return message != nullptr ? message : "";
}

std::string Api::take(Failure* failure) const {
  const Owned<char> message(get_error_message(failure), dispose_error_message);
  return message.get();
}

const Api& api() {
  // Never destroyed: an executable in a static variable may outlive every other static.
  static const Api* const loaded = new Api(load());
  return *loaded;
}

}  // namespace variate::runtime::llvm
