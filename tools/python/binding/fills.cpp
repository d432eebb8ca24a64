#include "tools/python/binding/fills.hpp"

#include <cstdint>

#include "variate/runtime/core/address_space.hpp"

namespace variate::python {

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

}  // namespace variate::python
