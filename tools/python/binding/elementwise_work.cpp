#include "tools/python/binding/elementwise_work.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

namespace variate::python {
namespace {

/// The seeds or the streams, along the first axes of an array of that rank.
AnyTensor key_words(const DeviceKeys& keys, std::size_t rank, u64 word) {
  Shape shape = keys.shape();
  while (shape.size() < rank) {
    shape.push_back(1);
  }
  Strides strides = row_major(shape);
  for (i64& stride : strides) {
    stride *= 2;
  }
  return {keys.words(), shape, strides, keys.words().size() == 0 ? 0 : word};
}

/// It first gains leading axes, as in broadcasting.
AnyTensor transposed(const AnyTensor& tensor, const Shape& order) {
  const std::size_t missing = order.size() - tensor.shape().size();
  Shape shape;
  Strides strides;
  for (const u64 axis : order) {
    shape.push_back(axis < missing ? 1 : tensor.shape()[axis - missing]);
    strides.push_back(axis < missing ? 0 : tensor.strides()[axis - missing]);
  }
  return {tensor.buffer(), shape, strides, tensor.origin()};
}

/// The call with its axes in that order. Those that vmap has added stay in front.
ElementCall transposed(ElementCall call, const Shape& own_order, std::span<AnyTensor> outputs) {
  Shape order;
  for (std::size_t axis = 0; axis < call.mapped_axes; ++axis) {
    order.push_back(axis);
  }
  for (const u64 axis : own_order) {
    order.push_back(call.mapped_axes + axis);
  }
  const Shape shape = call.shape;
  std::ranges::transform(order, call.shape.begin(), [&](u64 axis) { return shape[axis]; });
  for (MapInput& input : call.inputs) {
    if (input.tensor() != nullptr) {
      input = transposed(*input.tensor(), order);
    }
  }
  for (AnyTensor& out : outputs) {
    out = transposed(out, order);
  }
  return call;
}

void run_algorithm(const Algorithm& algorithm, const Mapped& source,
                   std::vector<AnyTensor> outputs) {
  std::optional<AnyTensor> positions;
  if (algorithm.has_positions) {
    positions = outputs.back();
    outputs.pop_back();
  }
  const Outputs to(std::move(outputs));
  switch (algorithm.kind) {
    case Algorithm::Kind::map: map(to, source); break;
    case Algorithm::Kind::reduce: reduce(to, source, algorithm.reduction); break;
    case Algorithm::Kind::scan: scan(to, source, {algorithm.reduction, algorithm.option}); break;
    case Algorithm::Kind::sort: sort(to, source, {algorithm.option, positions}); break;
    case Algorithm::Kind::select: select(to, source, {algorithm.option, positions}); break;
  }
}

AnyTensor alike_on(const Device& device, const AnyTensor& tensor) {
  return {device.empty(tensor.dtype(), tensor.buffer().size()), tensor.shape(), tensor.strides(),
          tensor.origin()};
}

AnyTensor copied_to(const Device& device, const AnyTensor& tensor) {
  AnyTensor copy = alike_on(device, tensor);
  copy.buffer().write_bytes({tensor.buffer().host_data(), tensor.buffer().size_bytes()});
  return copy;
}

struct Kept {
  std::mutex mutex;
  std::deque<std::pair<Elementwise, Algorithm>> all;
};

Kept& kept() {
  static auto& only = *new Kept;
  return only;
}

}  // namespace

Mapped ElementCall::source(const Elementwise& function) && {
  std::size_t row_axes = mapped_axes;
  if (const DeviceKeys* keys = key ? std::get_if<DeviceKeys>(&*key) : nullptr) {
    inputs[0] = key_words(*keys, shape.size(), 0);
    inputs[1] = key_words(*keys, shape.size(), 1);
    row_axes = std::max(row_axes, keys->shape().size());
  } else if (key) {
    const Key& words = std::get<Key>(*key);
    inputs[0] = words.seed;
    inputs[1] = words.stream;
  }
  Mapped whole = function.apply(std::move(inputs));
  // Each of these copies the inputs.
  if (whole.shape() != shape) {
    whole = whole.over(shape);
  }
  if (first != 0 || row_axes != 0 || !shard.shape.empty() || !shard.origin.empty()) {
    whole = whole.from(first).within(shard).in_rows(row_axes);
  }
  return whole;
}

void ElementCall::run(const Elementwise& function, const Algorithm& algorithm,
                      std::vector<AnyTensor> outputs) && {
  if (algorithm.order.empty()) {
    run_algorithm(algorithm, std::move(*this).source(function), std::move(outputs));
    return;
  }
  const bool keeps_axes = algorithm.kind != Algorithm::Kind::reduce;
  ElementCall call =
      transposed(*this, algorithm.order, keeps_axes ? outputs : std::span<AnyTensor>());
  run_algorithm(algorithm, std::move(call).source(function), std::move(outputs));
}

void ElementCall::run_on(const Device& device, const Elementwise& function,
                         const Algorithm& algorithm, const std::vector<AnyTensor>& outputs) const {
  ElementCall there = *this;
  if (const DeviceKeys* keys = key ? std::get_if<DeviceKeys>(&*key) : nullptr) {
    Shape words = keys->shape();
    words.push_back(2);
    there.key = DeviceKeys(AnyTensor(DeviceKeys(device, keys->read()).words(), words));
  }
  for (MapInput& input : there.inputs) {
    if (input.tensor() != nullptr) {
      input = copied_to(device, *input.tensor());
    }
  }
  std::vector<AnyTensor> results;
  results.reserve(outputs.size());
  for (const AnyTensor& out : outputs) {
    results.push_back(alike_on(device, out));
  }
  std::move(there).run(function, algorithm, results);
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const AnyBuffer& to = outputs[k].buffer();
    results[k].buffer().read_bytes({to.host_data(), to.size_bytes()});
  }
}

std::size_t keep_for_xla(Elementwise function, Algorithm algorithm) {
  const std::scoped_lock lock(kept().mutex);
  kept().all.emplace_back(std::move(function), std::move(algorithm));
  return kept().all.size() - 1;
}

const std::pair<Elementwise, Algorithm>& kept_for_xla(std::size_t number) {
  const std::scoped_lock lock(kept().mutex);
  return kept().all.at(number);
}

}  // namespace variate::python
