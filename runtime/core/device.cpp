#include "variate/runtime/core/device.hpp"

#include <fmt/core.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/backend.hpp"
#include "variate/runtime/core/scratch.hpp"

namespace variate {

const runtime::Backend& runtime::backend_of(const Device& device) {
  return *device.backend_;
}

const DeviceInfo& Device::info() const {
  return backend_->info();
}

AnyBuffer Device::borrow(void* handle, DType dtype, u64 size) const {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(handle) % size_of(dtype) == 0;
  if (size > 0 && (handle == nullptr || (!is_aligned && info().kind == DeviceKind::gpu))) {
    throw InputError(
        fmt::format("cannot borrow {} values at {}; give memory that is aligned to {} bytes",
                    dtype_text(dtype), handle, size_of(dtype)));
  }
  return {backend_, dtype, size, handle};
}

void Device::synchronize() const {
  const ir::DefaultFloatMode float_mode;
  backend_->synchronize();
  backend_->error_flags().check();
}

void Device::release_scratch() const {
  runtime::release_scratch(*backend_);
}

double Device::time(const std::function<void()>& work) const {
  const ir::DefaultFloatMode float_mode;
  return backend_->time(work);
}

}  // namespace variate
