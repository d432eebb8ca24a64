#include "tools/python/binding/recent_calls.hpp"

#include <cstring>

#include "variate/runtime/backends/host_device.hpp"
#include "variate/runtime/core/address_space.hpp"
#include "variate/runtime/core/variants.hpp"

namespace variate::python {
namespace {

/// A batch needs a kernel of its own, whose compile fewer calls would not repay.
constexpr u64 values_before_batches = 2000;
constexpr u64 fills_before_preparing = 4;

/// Arrays and tensors are not, and must not be kept alive.
bool is_constant(nb::handle value) {
  return !is_given(value) || PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr()) ||
         PyUnicode_Check(value.ptr()) || nb::isinstance<Law>(value);
}

bool are_same(nb::handle given, nb::handle kept) {
  if (given.is(kept) || !given.is_valid() || !kept.is_valid()) {
    return given.is(kept);
  }
  if (PyFloat_Check(given.ptr()) && PyFloat_Check(kept.ptr())) {
    return ir::to_bits(PyFloat_AS_DOUBLE(given.ptr())) ==
           ir::to_bits(PyFloat_AS_DOUBLE(kept.ptr()));
  }
  return PyLong_CheckExact(given.ptr()) && PyLong_CheckExact(kept.ptr()) && given.equal(kept);
}

auto settings_of(const AnyTensor& out, const FillOptions& options) {
  return std::tuple(options.first, &*options.engine, options.math, element_count(out.shape()));
}

Device cpu() {
  return runtime::host_device(runtime::Platform::cpu, 0);
}

AnyBuffer buffer_of(void* data, DType dtype, u64 size) {
  return runtime::buffer_at(cpu(), reinterpret_cast<std::uintptr_t>(data), dtype, size);
}

}  // namespace

std::shared_ptr<const PreparedFill> Asked::prepared_for(const AnyTensor& out,
                                                        const FillOptions& options) const {
  return prepared_ && last_ == settings_of(out, options) && prepared_->matches(out) ? prepared_
                                                                                    : nullptr;
}

bool Asked::note_fill(const AnyTensor& out, const FillOptions& options) {
  repeats_ = std::exchange(last_, settings_of(out, options)) == settings_of(out, options)
                 ? repeats_ + 1
                 : 0;
  prepared_ = nullptr;
  return repeats_ % fills_before_preparing == fills_before_preparing - 1;
}

void Asked::keep(std::shared_ptr<const PreparedFill> prepared, const AnyTensor& out,
                 const FillOptions& options) {
  last_ = settings_of(out, options);
  prepared_ = std::move(prepared);
}

u64 Asked::single_value(DType dtype, Key key, const FillOptions& options) {
  u64 bits = 0;
  if (++single_values_ < values_before_batches || &*options.engine != &default_engine() ||
      (!batch_ && !runtime::may_specialize(runtime::backend_of(cpu())))) {
    Loans(cpu()).run([&] { fill(buffer_of(&bits, dtype, 1), distribution_, key, options); });
    return bits;
  }
  if (!batch_ || batch_->dtype != dtype || batch_->math != options.math ||
      batch_->first.seed != key.seed || key.stream - batch_->first.stream >= Batch::size) {
    batch_ = std::make_unique<Batch>(draw_batch(dtype, key, options));
  }
  const u64 place = (key.stream - batch_->first.stream) * size_of(dtype);
  std::memcpy(&bits, std::as_bytes(std::span(batch_->bytes)).subspan(place).data(), size_of(dtype));
  return bits;
}

Asked::Batch Asked::draw_batch(DType dtype, Key first, const FillOptions& options) const {
  std::array<u64, 2 * Batch::size> words{};
  for (u64 k = 0; k < Batch::size; ++k) {
    words[2 * k] = first.seed;
    words[2 * k + 1] = first.stream + k;
  }
  Batch batch{dtype, options.math, first};
  Loans(cpu()).run([&] {
    const DeviceKeys keys(
        AnyTensor(buffer_of(words.data(), DType::u64, words.size()), {Batch::size, 2}));
    fill(buffer_of(batch.bytes.data(), dtype, Batch::size), distribution_, keys, options);
  });
  return batch;
}

std::shared_ptr<Asked> RecentCalls::find_or_make(const Family& family,
                                                 std::span<const nb::handle> params, Loans& loans) {
  for (const Entry& entry : entries_) {
    if (entry.asked &&
        std::ranges::equal(params, std::span(entry.params).first(params.size()), are_same)) {
      return entry.asked;
    }
  }
  auto asked = std::make_shared<Asked>(to_distribution(family, params, loans));
  if (std::ranges::all_of(params, is_constant)) {
    Entry entry{.params = {}, .asked = asked};
    std::ranges::transform(params, entry.params.begin(),
                           [](nb::handle each) { return nb::borrow(each); });
    entries_[oldest_++ % entries_.size()] = std::move(entry);
  }
  return asked;
}

}  // namespace variate::python
