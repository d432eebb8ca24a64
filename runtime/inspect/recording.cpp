#include "variate/runtime/inspect/recording.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {
namespace {

class SparseMemory final : public Memory {
 public:
  explicit SparseMemory(u64 number) : number_(number) {}

  u64 number() const { return number_; }

  void write(u64 offset, std::span<const std::byte> from) override {
    written_.resize(std::max<u64>(written_.size(), offset + from.size()));
    std::ranges::copy(from, std::span(written_).subspan(offset).begin());
  }

  void read(u64 offset, std::span<std::byte> to) const override {
    const std::span rest = std::span(written_).subspan(std::min<u64>(offset, written_.size()));
    std::ranges::fill(to, std::byte{0});
    std::ranges::copy(rest.first(std::min(rest.size(), to.size())), to.begin());
  }

 private:
  u64 number_;
  std::vector<std::byte> written_;
};

RecordedArgument note_argument(const ir::Parameter& parameter, const Argument& argument) {
  RecordedArgument noted{parameter.is_buffer() ? argument.size : argument.bits};
  if (argument.memory == nullptr) {
    return noted;
  }
  noted.memory = static_cast<const SparseMemory*>(argument.memory)->number();
  noted.offset = argument.offset / size_of(argument.dtype);
  if (parameter.access == Access::read) {
    noted.bytes.resize(argument.size * size_of(argument.dtype));
    argument.memory->read(argument.offset, std::as_writable_bytes(std::span(noted.bytes)));
  }
  return noted;
}

class Recorder final : public Backend {
 public:
  explicit Recorder(DeviceKind kind) : info_{.name = "recorder", .kind = kind} {}

  const DeviceInfo& info() const override { return info_; }
  void synchronize() override {}
  Abilities abilities() const override { return all_abilities; }
  /// What it records must serve any arguments.
  bool takes_variants() const override { return false; }

  std::unique_ptr<Memory> allocate(u64 /*bytes*/) override {
    return std::make_unique<SparseMemory>(++allocations_);
  }

  std::unique_ptr<Memory> borrow(void* /*handle*/, u64 bytes) override { return allocate(bytes); }

  std::unique_ptr<Executable> load(const ir::Program& program) override {
    const std::scoped_lock lock(mutex_);
    const Kernel kernel(std::make_shared<const ir::Program>(program));
    recording_.kernels.push_back(kernel);
    return std::make_unique<NotedKernel>(*this, kernel);
  }

  Recording take() { return std::exchange(recording_, {}); }

 private:
  class NotedKernel final : public Executable {
   public:
    NotedKernel(Recorder& recorder, Kernel kernel)
        : recorder_(recorder), kernel_(std::move(kernel)) {}

    void launch(u64 workgroups, std::span<const Argument> arguments) const override {
      RecordedLaunch launch{kernel_, workgroups};
      const std::vector<ir::Parameter>& parameters = kernel_.program().parameters;
      for (std::size_t k = 0; k < std::min(parameters.size(), arguments.size()); ++k) {
        launch.arguments.push_back(note_argument(parameters[k], arguments[k]));
      }
      const std::scoped_lock lock(recorder_.mutex_);
      recorder_.recording_.launches.push_back(std::move(launch));
    }

   private:
    Recorder& recorder_;
    Kernel kernel_;
  };

  DeviceInfo info_;
  std::atomic<u64> allocations_ = 0;
  std::mutex mutex_;
  Recording recording_;
};

}  // namespace

Recording record(DeviceKind kind, const std::function<void(const Device&)>& work) {
  const auto recorder = std::make_shared<Recorder>(kind);
  work(Device(recorder));
  return recorder->take();
}

}  // namespace variate::runtime
