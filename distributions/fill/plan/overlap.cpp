#include "variate/distributions/fill/plan/overlap.hpp"

#include <fmt/core.h>

#include "variate/runtime/core/backend.hpp"

namespace variate::sampling {
namespace {

/// The bytes from the lowest element up to the end of the highest.
struct Region {
  /// What `begin` and `end` count from, or null if they are addresses.
  const runtime::Memory* base = nullptr;
  u64 begin = 0;
  u64 end = 0;

  bool operator==(const Region&) const = default;
  bool meets(const Region& other) const {
    return base == other.base && begin < other.end && other.begin < end;
  }
};

Region region_of(const AnyBuffer& buffer, u64 lowest, u64 highest) {
  const runtime::Argument argument = buffer.argument();
  if (argument.memory == nullptr) {
    return {};
  }
  const u64 address = argument.memory->address();
  const u64 start = address + argument.offset;
  const u64 width = size_of(buffer.dtype());
  return {address == 0 ? argument.memory : nullptr, start + lowest * width,
          start + (highest + 1) * width};
}

Region region_of(const AnyTensor& tensor) {
  if (element_count(tensor.shape()) == 0) {
    return {};
  }
  u64 lowest = tensor.origin();
  u64 highest = tensor.origin();
  for (std::size_t axis = 0; axis < tensor.shape().size(); ++axis) {
    const i64 stride = tensor.strides()[axis];
    (stride < 0 ? lowest : highest) += (tensor.shape()[axis] - 1) * static_cast<u64>(stride);
  }
  return region_of(tensor.buffer(), lowest, highest);
}

[[noreturn]] void refuse(std::string_view what) {
  throw InputError(fmt::format("{} shares memory with the output; give a copy of it", what));
}

}  // namespace

bool lies_as(const AnyTensor& tensor, const Shape& shape, const Strides& strides) {
  bool is_same = tensor.shape() == shape;
  for (std::size_t axis = 0; is_same && axis < shape.size(); ++axis) {
    is_same = shape[axis] == 1 || tensor.strides()[axis] == strides[axis];
  }
  return is_same;
}

void check_apart(const AnyTensor& out, const Distribution& distribution, const DeviceKeys* keys,
                 const FillOptions& options) {
  const Region written = region_of(out);
  const Description& description = distribution.family().description;
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    const Param& param = distribution.params()[k];
    const Region read = param.is_tensor() ? region_of(param.tensor()) : Region{};
    if (read.meets(written) && !(description.sample == Sample::scalar && read == written &&
                                 lies_as(param.tensor(), out.shape(), out.strides()))) {
      refuse(description.params[k].name);
    }
  }
  if (keys != nullptr && region_of(keys->words(), 0, keys->words().size() - 1).meets(written)) {
    refuse("the key");
  }
  if (options.status && region_of(*options.status, 0, 0).meets(written)) {
    refuse("the status");
  }
}

}  // namespace variate::sampling
