#include "variate/distributions/keys/device_keys.hpp"

#include <fmt/core.h>

#include "variate/distributions/keys/key_arg.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/algorithms/walks/overlap.hpp"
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

template <class Position>
const Kernel& fold_kernel() {
  const auto body = [](In<u64> keys, In<Position> positions, Out<u64> folded, Value<u64> each) {
    const Value<u64> k = global_index();
    if_(k < positions.size(), [&] {
      const Value<u64> source = 2 * (k / each);
      const KeyArg key = fold_in({keys[source], keys[source + 1]}, cast<u64>(positions[k]));
      folded[2 * k] = key.seed;
      folded[2 * k + 1] = key.stream;
    });
  };
  static const auto& kernel = *new Kernel({.name = "fold_keys",
                                           .parameters = {"keys", "positions", "folded", "each"},
                                           .workgroup_size = 32},
                                          body);
  return kernel;
}

void check_positions(const DeviceKeys& keys, const AnyTensor& positions, const DeviceKeys& folded) {
  const Shape& shape = positions.shape();
  if (!is_integer(positions.dtype()) || size_of(positions.dtype()) < 4) {
    throw InputError(fmt::format("positions must be integers of 32 or 64 bits, not {}",
                                 dtype_text(positions.dtype())));
  }
  if (shape != folded.shape() ||
      keys.shape() != shape.first(std::min(keys.shape().size(), shape.size()))) {
    throw InputError(
        fmt::format("keys of shape {} and positions of shape {} do not give keys of shape {}; give "
                    "one key, or one "
                    "for each row of the positions, and room for a key for each position",
                    shape_text(keys.shape()), shape_text(shape), shape_text(folded.shape())));
  }
  if (element_count(shape) > 0 && !is_contiguous(positions)) {
    throw InputError("positions must be contiguous and row-major; copy them");
  }
  const runtime::Footprint written = runtime::footprint_of(AnyTensor(folded.words()));
  if (runtime::footprint_of(AnyTensor(keys.words())).meets(written) ||
      runtime::footprint_of(positions).meets(written)) {
    throw InputError("the folded keys share memory with an input; give them their own");
  }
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

void DeviceKeys::fold_in(const AnyTensor& positions, const DeviceKeys& folded) const {
  check_positions(*this, positions, folded);
  const u64 count = element_count(positions.shape());
  if (count == 0) {
    return;
  }
  runtime::Argument data = positions.buffer().slice(positions.origin(), count).argument();
  data.dtype = unsigned_like(data.dtype);
  const std::array arguments = {sampling::keys_argument(*this), data,
                                sampling::keys_argument(folded),
                                runtime::Argument::scalar(count / element_count(shape_))};
  words_.device().launch_with(data.dtype == DType::u32 ? fold_kernel<u32>() : fold_kernel<u64>(),
                              count, arguments);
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
