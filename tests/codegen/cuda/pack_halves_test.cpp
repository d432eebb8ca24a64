#include "variate/codegen/cuda/pack_halves.hpp"

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/compile/emit.hpp"

namespace variate::codegen {
namespace {

template <class Half>
void check_packing() {
  const Kernel kernel({.name = "halves", .workgroup_size = 64}, [](In<Half> in, Out<Half> out) {
    const Value<u64> first = 8 * global_index();
    const Line<Half> a = in.load_line(first, 4);
    const Line<Half> b = in.load_line(first + 4, 4);
    out.store_line(first, (a * b - a) + b[1]);
    // These pairs are of unlike operations, and of a result beside a loaded value.
    out.store_line(first + 4, {a[0] + b[0], a[1] / b[1], a[2] - b[2], b[3]});
  });
  const std::string source = emit(kernel, Target::cuda);
  const std::string dtype(name_of(dtype_of<Half>()));
  for (const char* instruction : {"mul.rn.", "sub.rn.", "add.rn.", "cvt.rn."}) {
    CHECK(source.find(instruction + dtype + "x2") != std::string::npos);
  }

  std::vector<Half> halves(512);
  for (u32 k = 0; k < halves.size(); ++k) {
    halves[k].bits = ((k + 1) * 0x9e3779b9) >> 16;
  }
  const auto results = [&](const Kernel& each) {
    const Device device = test::reference();
    const Buffer<Half> out = device.empty<Half>(halves.size());
    device.launch(each, 64, device.upload(halves), out);
    return out.read();
  };
  const Kernel packed(std::make_shared<const ir::Program>(cuda::pack_halves(kernel.program())));
  CHECK(results(packed) == results(kernel));
}

TEST_CASE("halves that are computed in pairs keep their bits") {
  check_packing<f16>();
  check_packing<bf16>();
}

}  // namespace
}  // namespace variate::codegen
