// `Buffer::fill`, which sets every element to one value.

#include "variate/ir/front/front.hpp"
#include "variate/runtime/core/device.hpp"
#include "variate/runtime/core/label.hpp"
#include "variate/runtime/core/parts.hpp"

namespace variate {
namespace {

int line_size_for(DType dtype) {
  return 16 / size_of(dtype);
}

void fill_line(DType dtype) {
  const AnyArray out = AnyArray::buffer("out", dtype, Access::write);
  const AnyValue value = ir::declare_argument("value", dtype);
  const int line_size = line_size_for(dtype);
  const AnyValue line = ir::make_line(std::vector(line_size, value), SourceLine::here());
  const Value<u64> first = (global_index() * line_size).named("first");
  const auto store_rest = [&] {
    for_<u64>(first, out.size(), [&](Value<u64> element) { out.store(element, value); });
  };
  if_(first + line_size <= out.size(), [&] { out.store(first, line); }, store_rest);
}

std::vector<Kernel> trace_kernels() {
  std::vector<Kernel> kernels;
  kernels.reserve(all_dtypes.size());
  for (const DType dtype : all_dtypes) {
    const Kernel kernel("fill_constant", [&] { fill_line(dtype); });
    kernels.push_back(runtime::labelled("fill_constant " + std::string(name_of(dtype)), kernel));
  }
  return kernels;
}

}  // namespace

void AnyBuffer::fill_with_bits(u64 bits) const {
  static const auto& kernels = *new std::vector<Kernel>(trace_kernels());
  runtime::for_each_part(argument(), [&](const runtime::Argument& part, u64 /*first*/) {
    const u64 lines = (part.size + line_size_for(dtype_) - 1) / line_size_for(dtype_);
    const std::array arguments = {part, runtime::Argument{.dtype = dtype_, .bits = bits}};
    device().launch_with(kernels[static_cast<std::size_t>(dtype_)], lines, arguments);
  });
}

}  // namespace variate
