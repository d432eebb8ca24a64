#include "variate/runtime/backends/cpu/cpu_backend.hpp"

#include <fmt/core.h>

#include "variate/runtime/backends/cpu/cpu_executable.hpp"
#include "variate/runtime/backends/cpu/queue.hpp"
#include "variate/runtime/backends/cpu/thread_pool.hpp"
#include "variate/runtime/compile/cpu/cpu_toolchain.hpp"
#include "variate/runtime/core/host_memory.hpp"

namespace variate::runtime {
namespace {

/// Host memory whose reads, writes and release are ordered with the launches.
class CpuMemory final : public HostMemory {
 public:
  using HostMemory::HostMemory;
  ~CpuMemory() override { cpu_queue::drain(); }

  void write(u64 offset, std::span<const std::byte> from) override {
    const cpu_queue::Turn turn;
    HostMemory::write(offset, from);
  }

  void read(u64 offset, std::span<std::byte> to) const override {
    const cpu_queue::Turn turn;
    HostMemory::read(offset, to);
  }
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const CpuArchitecture& architecture, int threads)
      : architecture_(architecture),
        threads_(threads),
        info_{.name = "cpu",
              .kind = DeviceKind::cpu,
              .description =
                  fmt::format("{} thread{} of {} lanes, {}", threads, threads == 1 ? "" : "s",
                              architecture.target.lanes, cpu::code_origin()),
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
    return std::make_unique<CpuExecutable>(
        *this, program.parameters, LinkedImage(*cpu::code_for(program, architecture_)), threads_);
  }

  Abilities abilities() const override { return all_abilities; }
  void synchronize() override { cpu_queue::drain(); }

 private:
  CpuArchitecture architecture_;
  int threads_;
  DeviceInfo info_;
};

}  // namespace

std::vector<DeviceInfo> list_cpu() {
  return {open_cpu(0, {})->info()};
}

std::shared_ptr<Backend> open_cpu(int index, const DeviceOptions& options) {
  if (index != 0) {
    throw InputError("all cores are one device; name it 'cpu', with no number");
  }
  return make_cpu(cpu::architecture_for(options.architecture), options.threads);
}

std::shared_ptr<Backend> make_cpu(const CpuArchitecture& architecture, int threads) {
  return std::make_shared<CpuBackend>(architecture, thread_count(threads));
}

}  // namespace variate::runtime
