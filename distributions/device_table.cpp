#include "variate/distributions/device_table.hpp"

#include "variate/ir/float_mode.hpp"

namespace variate {

template <class Word>
Buffer<Word> DeviceTable<Word>::on(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  for (const Buffer<Word>& copy : copies_) {
    if (copy.device() == device) {
      return copy;
    }
  }
  const ir::DefaultFloatMode float_mode;
  return copies_.emplace_back(device.upload(copies_.empty() ? build_() : copies_.front().read()));
}

template class DeviceTable<u32>;
template class DeviceTable<u64>;

}  // namespace variate
