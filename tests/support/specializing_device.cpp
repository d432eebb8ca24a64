#include "tests/support/specializing_device.hpp"

#include "variate/runtime/backends/reference/reference_backend.hpp"

namespace variate::test {
namespace {

class SpecializingBackend final : public runtime::Backend {
 public:
  explicit SpecializingBackend(std::function<void(const ir::Program&)> observe)
      : observe_(std::move(observe)) {
    info_.name = "specialized";
    info_.kind = DeviceKind::gpu;
  }

  const DeviceInfo& info() const override { return info_; }
  void synchronize() override {}

  std::unique_ptr<runtime::Memory> allocate(u64 bytes) override { return inner_->allocate(bytes); }

  std::unique_ptr<runtime::Executable> load(const ir::Program& program) override {
    if (observe_) {
      observe_(program);
    }
    return inner_->load(program);
  }

 private:
  std::shared_ptr<Backend> inner_ = runtime::make_reference(ir::Subnormals::keep);
  DeviceInfo info_ = inner_->info();
  std::function<void(const ir::Program&)> observe_;
};

}  // namespace

Device specializing_reference(std::function<void(const ir::Program&)> observe) {
  return Device(std::make_shared<SpecializingBackend>(std::move(observe)));
}

}  // namespace variate::test
