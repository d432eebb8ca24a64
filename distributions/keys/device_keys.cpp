#include "variate/distributions/keys/device_keys.hpp"

#include <fmt/core.h>

#include "variate/ir/front/front.hpp"
#include "variate/runtime/core/label.hpp"

namespace variate {
namespace {

AnyBuffer upload(const Device& device, std::span<const Key> keys) {
  AnyBuffer words = device.empty(DType::u64, 2 * keys.size());
  words.write_bytes(std::as_bytes(keys));
  return words;
}

bool is_contiguous(const AnyTensor& tensor) {
  const Strides wanted = row_major(tensor.shape());
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
    if (tensor.shape()[axis] > 1 && tensor.strides()[axis] != wanted[axis]) {
      return false;
    }
  }
  return true;
}

AnyBuffer words_of(const AnyTensor& tensor) {
  const Shape& shape = tensor.shape();
  const bool has_words = tensor.dtype() == DType::u64 || tensor.dtype() == DType::i64;
  if (!has_words || shape.empty() || shape.back() != 2) {
    throw InputError(fmt::format(
        "keys must be {} or {}, with a last axis of 2 for the seed and the stream, not {} {}",
        dtype_text(DType::u64), dtype_text(DType::i64), shape_text(shape),
        dtype_text(tensor.dtype())));
  }
  const u64 count = element_count(shape);
  if (count > 0 && !is_contiguous(tensor)) {
    throw InputError("keys must be contiguous and row-major; copy them");
  }
  return tensor.buffer().slice(count == 0 ? 0 : tensor.origin(), count);
}

}  // namespace

DeviceKeys::DeviceKeys(const Device& device, Key key) : words_(upload(device, {&key, 1})) {}

DeviceKeys::DeviceKeys(const Device& device, std::span<const Key> keys)
    : shape_{keys.size()}, words_(upload(device, keys)) {}

DeviceKeys::DeviceKeys(const AnyTensor& words) : shape_(words.shape()), words_(words_of(words)) {
  shape_.pop_back();
}

void DeviceKeys::advance(u64 streams) const {
  const auto body = [](InOut<u64> keys, Value<u64> count) {
    const Value<u64> stream = 2 * global_index() + 1;
    if_(stream < keys.size(), [&] { keys[stream] += count; });
  };
  static const auto& kernel = *new Kernel(runtime::labelled(
      "advance_keys",
      Kernel({.name = "advance_keys", .parameters = {"keys", "streams"}, .workgroup_size = 32},
             body)));
  if (streams == 0) {
    words_.device().prepare(kernel);
    return;
  }
  const std::array arguments = {sampling::keys_argument(*this), runtime::Argument::scalar(streams)};
  words_.device().launch_with(kernel, words_.size() / 2, arguments);
}

std::vector<Key> DeviceKeys::read() const {
  std::vector<Key> keys(words_.size() / 2);
  words_.read_bytes(std::as_writable_bytes(std::span(keys)));
  return keys;
}

runtime::Argument sampling::keys_argument(const DeviceKeys& keys) {
  runtime::Argument argument = keys.words().argument();
  argument.dtype = DType::u64;
  return argument;
}

}  // namespace variate
