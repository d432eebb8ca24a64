#include "variate/distributions/params/converted_array.hpp"

#include <cstring>

#include "variate/distributions/params/conversions.hpp"
#include "variate/distributions/params/covariance.hpp"
#include "variate/distributions/params/logit_offset.hpp"
#include "variate/distributions/params/weights.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/algorithms/host_function.hpp"

namespace variate::sampling {
namespace {

AnyBuffer upload_each(const Array& array, Conversion conversion, const Device& device) {
  const std::size_t width = size_of(conversion.dtype);
  std::vector<std::byte> bytes(array.size() * width);
  const auto read = [&](std::size_t /*input*/, u64 first, std::span<u64> elements) {
    array.read_bits(first, elements);
  };
  const auto take = [&](u64 first, std::span<const u64> results) {
    for (const u64 bits : results) {
      std::memcpy(&bytes[first++ * width], &bits, width);
    }
    return true;
  };
  converter(array.dtype(), conversion).map(array.size(), read, take);
  AnyBuffer buffer = device.empty(conversion.dtype, array.size());
  buffer.write_bytes(bytes);
  return buffer;
}

AnyBuffer upload(const Array& array, Conversion conversion, const Device& device) {
  const ir::DefaultFloatMode float_mode;
  if (conversion.kind == Conversion::Kind::table) {
    return device.upload(weight_table(array, conversion.method));
  }
  if (conversion.kind == Conversion::Kind::quantiles) {
    AnyBuffer words = device.empty(array.dtype(), array.size());
    words.write_bytes({static_cast<const std::byte*>(array.data()), words.size_bytes()});
    return words;
  }
  if (conversion.kind == Conversion::Kind::factor) {
    return upload_each(covariance_factor(array), conversion, device);
  }
  if (conversion.kind == Conversion::Kind::factor_tiles) {
    return upload_each(factor_tiles(array), conversion, device);
  }
  const bool is_offset =
      conversion.kind == Conversion::Kind::logit && may_need_offset(array.dtype());
  return upload_each(is_offset ? offset_logits(array) : array, conversion, device);
}

}  // namespace

AnyBuffer converted_array(const Array& array, std::optional<Conversion> conversion,
                          const Device& device) {
  ConvertedArrays& kept = array.converted();
  const std::scoped_lock lock(kept.mutex);
  for (const ConvertedArrays::Entry& entry : kept.entries) {
    if (entry.conversion == conversion && entry.buffer.device() == device) {
      return entry.buffer;
    }
  }
  kept.entries.push_back({conversion, conversion ? upload(array, *conversion, device)
                                                 : device.borrow(const_cast<void*>(array.data()),
                                                                 array.dtype(), array.size())});
  return kept.entries.back().buffer;
}

}  // namespace variate::sampling
