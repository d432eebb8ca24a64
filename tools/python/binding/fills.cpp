#include "tools/python/binding/fills.hpp"

#include <cstdint>
#include <cstring>

#include "variate/distributions/fill/plan/layout.hpp"
#include "variate/distributions/samplers/catalogue.hpp"
#include "variate/runtime/core/address_space.hpp"

namespace variate::python {
namespace {

/// Copies the part of `out` that starts at `to`, from that axis on. Returns the end of what it
/// read.
template <i64 width>
const std::byte* scatter(const std::byte* from, std::byte* to, const AnyTensor& out,
                         std::size_t axis) {
  const auto length = static_cast<i64>(out.shape()[axis]);
  const i64 stride = out.strides()[axis];
  const bool is_last = axis + 1 == out.shape().size();
  for (i64 k = 0; k < length; ++k) {
    if (is_last) {
      std::memcpy(to + k * stride * width, from, width);
      from += width;
    } else {
      from = scatter<width>(from, to + k * stride * width, out, axis + 1);
    }
  }
  return from;
}

void copy(const AnyBuffer& values, const AnyTensor& out) {
  const std::byte* from = values.host_data();
  std::byte* to = out.buffer().host_data() + out.origin() * size_of(out.dtype());
  if (out.strides() == row_major(out.shape())) {
    std::memcpy(to, from, values.size_bytes());
    return;
  }
  switch (size_of(out.dtype())) {
    case 1: scatter<1>(from, to, out, 0); break;
    case 2: scatter<2>(from, to, out, 0); break;
    case 4: scatter<4>(from, to, out, 0); break;
    default: scatter<8>(from, to, out, 0); break;
  }
}

/// The fill writes a temporary and never sees the strides of `out`, so they are checked here.
void check_no_overlap(const AnyTensor& out) {
  static const auto& any = *new Distribution(find_distribution("bits"));
  sampling::make_layout({out.shape(), out.strides(), out.origin()}, any, nullptr, {});
}

/// Goes by way of a temporary, so an error leaves `out` as it was, and a parameter may share its
/// memory.
void fill_all_or_nothing(const AnyKey& key, const AnyTensor& out, const Distribution& distribution,
                         const FillOptions& options) {
  check_no_overlap(out);
  const AnyBuffer values = out.buffer().device().empty(out.dtype(), element_count(out.shape()));
  fill_or_throw(key, AnyTensor(values, out.shape()), distribution, options);
  if (values.size() > 0) {
    copy(values, out);
  }
}

}  // namespace

void fill_by(const AnyKey& key, const AnyTensor& out, const Distribution& distribution,
             const FillOptions& options) {
  std::visit([&](const auto& given) { fill(out, distribution, given, options); }, key);
}

void fill_or_throw(const AnyKey& key, const AnyTensor& out, const Distribution& distribution,
                   FillOptions options) {
  u32 problems = 0;
  const auto address = reinterpret_cast<std::uintptr_t>(&problems);
  options.status = Buffer<u32>(runtime::buffer_at(out.buffer().device(), address, DType::u32, 1));
  fill_by(key, out, distribution, options);
  if (problems != 0) {
    check_status(*options.status, distribution);
  }
}

void fill_output(OutputKind kind, const AnyKey& key, const AnyTensor& out,
                 const Distribution& distribution, const FillOptions& options) {
  if (options.status || std::ranges::none_of(distribution.params(), &Param::is_tensor) ||
      out.buffer().device().info().kind != DeviceKind::cpu) {
    fill_by(key, out, distribution, options);
  } else if (kind == OutputKind::fresh || options.log_prob) {
    fill_or_throw(key, out, distribution, options);
  } else {
    fill_all_or_nothing(key, out, distribution, options);
  }
}

}  // namespace variate::python
