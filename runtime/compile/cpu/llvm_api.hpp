#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace variate::runtime::llvm {

// The part of LLVM's C API that Variate calls, declared here so that the build needs no LLVM.
// Each member is the function of that name in llvm-c/, less the prefix.

struct Context;
struct DataLayout;
struct Dylib;
struct Failure;  ///< LLVMErrorRef. Null is success.
struct Jit;
struct JitBuilder;
struct MemoryBuffer;
struct Module;
struct PassOptions;
struct Target;
struct TargetMachine;

using Failed = int;  ///< LLVMBool, where true means failure.

enum class FileType : int { assembly = 0, object = 1 };
enum class OptLevel : int { standard = 2 };
enum class Relocation : int { position_independent = 2 };
enum class CodeModel : int { small = 3 };
enum class VerifierAction : int { return_status = 2 };

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

struct Api {
  std::string version;  ///< "19.1.7"

  void (*dispose_message)(char*);
  char* (*get_error_message)(Failure*);
  void (*dispose_error_message)(char*);

  char* (*get_default_target_triple)();
  char* (*get_host_cpu_name)();
  char* (*get_host_cpu_features)();
  Failed (*get_target_from_triple)(const char* triple, Target**, char** message);
  TargetMachine* (*create_target_machine)(Target*, const char* triple, const char* cpu,
                                          const char* features, OptLevel, Relocation, CodeModel);
  void (*set_target_machine_asm_verbosity)(TargetMachine*, int is_verbose);
  void (*dispose_target_machine)(TargetMachine*);
  DataLayout* (*create_target_data_layout)(TargetMachine*);
  void (*dispose_target_data)(DataLayout*);
  Failed (*target_machine_emit_to_memory_buffer)(TargetMachine*, Module*, FileType, char** message,
                                                 MemoryBuffer**);

  MemoryBuffer* (*create_memory_buffer_with_memory_range_copy)(const char* bytes, std::size_t size,
                                                               const char* name);
  const char* (*get_buffer_start)(MemoryBuffer*);
  std::size_t (*get_buffer_size)(MemoryBuffer*);
  void (*dispose_memory_buffer)(MemoryBuffer*);

  Context* (*context_create)();
  void (*context_dispose)(Context*);
  /// Takes over the buffer.
  Failed (*parse_ir_in_context)(Context*, MemoryBuffer*, Module**, char** message);
  Failed (*verify_module)(Module*, VerifierAction, char** message);
  void (*set_target)(Module*, const char* triple);
  void (*set_module_data_layout)(Module*, DataLayout*);
  void (*dispose_module)(Module*);

  PassOptions* (*create_pass_builder_options)();
  void (*dispose_pass_builder_options)(PassOptions*);
  Failure* (*run_passes)(Module*, const char* passes, TargetMachine*, PassOptions*);

  Failure* (*orc_create_lljit)(Jit**, JitBuilder*);
  Failure* (*orc_dispose_lljit)(Jit*);
  Dylib* (*orc_lljit_get_main_jit_dylib)(Jit*);
  /// Takes over the buffer.
  Failure* (*orc_lljit_add_object_file)(Jit*, Dylib*, MemoryBuffer*);
  Failure* (*orc_lljit_lookup)(Jit*, std::uint64_t* address, const char* name);

  /// Copies a string that LLVM allocated, and frees it.
  std::string take(char* message) const;

  /// Consumes a failure and returns its text.
  std::string take(Failure* failure) const;
};

/// LLVM, loaded on first use. Throws an Error that says what to install if there is none.
const Api& api();

/// Lasts for one compile or load. At exit LLVM destroys statics that it made on first use, and from
/// then on may hang or crash, so this throws an Error instead.
class Use {
 public:
  Use();
  ~Use();
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;
};

}  // namespace variate::runtime::llvm
