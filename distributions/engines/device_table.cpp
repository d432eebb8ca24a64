#include "variate/distributions/engines/device_table.hpp"

#include "variate/ir/support/float_mode.hpp"

namespace variate::sampling {

Buffer<u32> DeviceTable::on(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  for (const Buffer<u32>& copy : copies_) {
    if (copy.device() == device) {
      return copy;
    }
  }
  const ir::DefaultFloatMode float_mode;
  return copies_.emplace_back(device.upload(copies_.empty() ? build_() : copies_.front().read()));
}

}  // namespace variate::sampling
