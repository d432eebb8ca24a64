#include "variate/runtime/backends/reference/reference_backend.hpp"

#include "variate/runtime/core/host_memory.hpp"
#include "variate/runtime/support/interrupt.hpp"

namespace variate::runtime {
namespace {

DeviceInfo reference_info() {
  return {
      .name = "reference", .kind = DeviceKind::interpreter, .description = "the IR's interpreter"};
}

class Interpreted final : public Executable {
 public:
  Interpreted(ir::Program program, ir::Subnormals subnormals)
      : program_(std::move(program)), subnormals_(subnormals) {}

  void launch(u64 workgroups, std::span<const Argument> arguments) const override {
    std::vector<ir::Binding> bindings;
    bindings.reserve(arguments.size());
    for (const Argument& argument : arguments) {
      bindings.push_back({argument.bits, host_address(argument), argument.size});
    }
    ir::interpret(program_, workgroups, bindings, subnormals_, Interruptible::poll);
  }

 private:
  ir::Program program_;
  ir::Subnormals subnormals_;
};

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(ir::Subnormals subnormals) : subnormals_(subnormals) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Memory> allocate(u64 bytes) override {
    return std::make_unique<HostMemory>(bytes);
  }

  std::unique_ptr<Executable> load(const ir::Program& program) override {
    return std::make_unique<Interpreted>(program, subnormals_);
  }

  std::unique_ptr<Memory> borrow(void* handle, u64 /*bytes*/) override {
    return std::make_unique<HostMemory>(handle);
  }

  void synchronize() override {}
  Abilities abilities() const override { return all_abilities; }

 private:
  DeviceInfo info_ = reference_info();
  ir::Subnormals subnormals_;
};

}  // namespace

std::vector<DeviceInfo> list_reference() {
  return {reference_info()};
}

std::shared_ptr<Backend> open_reference(int index, const DeviceOptions& /*options*/) {
  if (index != 0) {
    throw InputError("there is one interpreter; name it 'reference', with no number");
  }
  return make_reference(ir::Subnormals::keep);
}

std::shared_ptr<Backend> make_reference(ir::Subnormals subnormals) {
  return std::make_shared<ReferenceBackend>(subnormals);
}

}  // namespace variate::runtime
