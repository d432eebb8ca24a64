#include "variate/runtime/backends/cpu/cpu_backend.hpp"

#include <fmt/core.h>

#include "variate/codegen/llvm/emit.hpp"
#include "variate/runtime/backends/cpu/cpu_executable.hpp"
#include "variate/runtime/backends/cpu/queue.hpp"
#include "variate/runtime/backends/cpu/thread_pool.hpp"
#include "variate/runtime/compile/bundle/in_use.hpp"
#include "variate/runtime/compile/cpu/compiler.hpp"
#include "variate/runtime/core/host_memory.hpp"

namespace variate::runtime {
namespace {

/// Host memory that is read, written and let go in its turn with the launches.
class CpuMemory final : public Memory {
 public:
  explicit CpuMemory(u64 bytes) : memory_(bytes) {}
  explicit CpuMemory(void* borrowed) : memory_(borrowed) {}
  CpuMemory(const CpuMemory&) = delete;
  CpuMemory& operator=(const CpuMemory&) = delete;
  ~CpuMemory() override { cpu_queue::drain(); }

  void write(u64 offset, std::span<const std::byte> from) override {
    const cpu_queue::Turn turn;
    memory_.write(offset, from);
  }

  void read(u64 offset, std::span<std::byte> to) const override {
    const cpu_queue::Turn turn;
    memory_.read(offset, to);
  }

  std::byte* host_data() const override { return memory_.host_data(); }

 private:
  HostMemory memory_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const CpuArchitecture& architecture, int threads)
      : architecture_(architecture),
        threads_(threads),
        info_{.name = "cpu",
              .kind = DeviceKind::cpu,
              .description = fmt::format("{} thread{} of {} lanes, {}", threads,
                                         threads == 1 ? "" : "s", architecture.target.lanes,
                                         is_bundle_in_use() ? "from a bundle" : llvm_version()),
              .architecture = architecture.name} {
    // This makes the queue, which the first launch would otherwise allocate.
    cpu_queue::drain();
  }

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Memory> allocate(u64 bytes) override {
    return std::make_unique<CpuMemory>(bytes);
  }

  std::unique_ptr<Memory> borrow(void* handle, u64 /*bytes*/) override {
    return std::make_unique<CpuMemory>(handle);
  }

  std::unique_ptr<Executable> load(const ir::Program& program) override {
    const auto run = [&](LoadedObject object) {
      return std::make_unique<CpuExecutable>(*this, program.parameters, std::move(object),
                                             threads_);
    };
    if (is_bundle_in_use()) {
      return run(LoadedObject(LinkedImage(find_in_bundles(program, architecture_.name)->binary)));
    }
    const std::string source = codegen::llvm::emit(program, architecture_.target);
    return run(LoadedObject(*compile_to_object(program.name(), source, architecture_)));
  }

  void synchronize() override { cpu_queue::drain(); }

 private:
  CpuArchitecture architecture_;
  int threads_;
  DeviceInfo info_;
};

/// The highest level that the bundles and this machine both have, unless one is asked for.
CpuArchitecture bundled_architecture(const std::string& asked) {
  const std::vector<std::string_view> levels = host_levels();
  const bool is_free = asked.empty() || asked == "native";
  for (const std::string_view level : levels) {
    if (bundles_have(level) && (is_free || level == asked)) {
      return cpu_architecture(level);
    }
  }
  const std::string own(levels.empty() ? "no x86-64" : levels.front());
  refuse_architecture(is_free ? own : fmt::format("{} and is to run {}", own, asked));
}

}  // namespace

std::vector<DeviceInfo> list_cpu() {
  try {
    return {open_cpu(0, {})->info()};
  } catch (const Error& error) {
    return {{.name = "cpu", .kind = DeviceKind::cpu, .problem = error.what()}};
  }
}

std::shared_ptr<Backend> open_cpu(int index, const DeviceOptions& options) {
  if (index != 0) {
    throw InputError("all cores are one device; name it 'cpu', with no number");
  }
  if (is_bundle_in_use()) {
    return std::make_shared<CpuBackend>(bundled_architecture(options.architecture),
                                        thread_count(options.threads));
  }
  return make_cpu(cpu_architecture(options.architecture), options.threads);
}

std::shared_ptr<Backend> make_cpu(const CpuArchitecture& architecture, int threads) {
  require_host_support(architecture);
  return std::make_shared<CpuBackend>(architecture, thread_count(threads));
}

std::string emit_llvm(const ir::Program& program, std::string_view architecture, ir::Tags tags) {
  return codegen::llvm::emit(program, cpu_architecture(architecture).target, tags);
}

std::string emit_assembly(const ir::Program& program, std::string_view architecture,
                          ir::Tags /*tags*/) {
  const std::string source = emit_llvm(program, architecture);
  return *compile_to_assembly(program.name(), source, cpu_architecture(architecture));
}

}  // namespace variate::runtime
