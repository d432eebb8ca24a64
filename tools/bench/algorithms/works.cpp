// Each is written as the manual teaches, with no tuning.

#include "tools/bench/algorithms/works.hpp"

#include <map>
#include <numbers>

#include "tools/bench/heston.hpp"
#include "variate/variate.hpp"

namespace variate::bench {
namespace {

using Tensors = std::vector<AnyTensor>;
using Work = std::function<void()>;

Value<float> bias_clamp(Value<float> x, Value<float> bias) {
  return clamp(x + bias, 0, 6);
}

Value<float> bias_gelu(Value<float> x, Value<float> bias) {
  const Value<float> y = x + bias;
  return 0.5 * y * (1 + erf(y * (1 / std::numbers::sqrt2)));
}

Value<float> softmax(Value<float> x) {
  const Value<float> weight = exp(x - row_max(x));
  return weight * (1 / row_sum(weight));
}

Value<float> layer_norm(Value<float> x, Value<float> weight, Value<float> bias) {
  const Value<float> centred = x - row_mean(x);
  return fma(centred * rsqrt(row_mean(centred * centred) + 1e-5), weight, bias);
}

void axpy(InOut<float> y, In<float> x, Value<float> a) {
  const Value<u64> i = global_index();
  return_if(i >= y.size());
  y[i] = fma(a, x[i], y[i]);
}

void stencil(const TensorView<Out<float>, 2>& out, const TensorView<In<float>, 2>& in) {
  const Value<u64> x = global_index(Axis::x);
  const Value<u64> y = global_index(Axis::y);
  return_if(y >= out.size(0) || x >= out.size(1));
  out(y, x) =
      0.2 * (in(y, x + 1) + in(y + 1, x) + in(y + 1, x + 1) + in(y + 1, x + 2) + in(y + 2, x + 1));
}

template <class Body>
Work map_work(const char* name, Body body, const Tensors& t) {
  const Elementwise function(name, body);
  return [=] { map(t[0], function.apply({t.begin() + 1, t.end()})); };
}

Work axpy_work(const Tensors& t) {
  const Kernel kernel("axpy", axpy);
  const Device device = t[0].buffer().device();
  return [=] { device.launch(kernel, t[0].shape()[0], t[0].buffer(), t[1].buffer(), 0.5F); };
}

Work stencil_work(const Tensors& t) {
  const Kernel kernel("stencil", stencil);
  const auto matrix = [](const AnyTensor& any) {
    return Tensor<float, 2>(Buffer<float>(any.buffer()), {any.shape()[0], any.shape()[1]});
  };
  const Device device = t[0].buffer().device();
  return [=, out = matrix(t[0]), in = matrix(t[1])] {
    device.launch(kernel, {out.shape()[1], out.shape()[0]}, out, in);
  };
}

Work heston_work(const Tensors& t) {
  const Device device = t[0].buffer().device();
  return [=, kernel = heston_by_stream()] {
    device.launch(kernel, t[0].shape()[0], t[0].buffer(), Key{.seed = 42});
  };
}

}  // namespace

Work own_work(std::string_view name, const Tensors& t) {
  const std::map<std::string_view, std::function<Work()>> makers = {
      {"bias_clamp", [&] { return map_work("bias_clamp", bias_clamp, t); }},
      {"bias_gelu", [&] { return map_work("bias_gelu", bias_gelu, t); }},
      {"softmax", [&] { return map_work("softmax", softmax, t); }},
      {"layer_norm", [&] { return map_work("layer_norm", layer_norm, t); }},
      {"axpy", [&] { return axpy_work(t); }},
      {"stencil", [&] { return stencil_work(t); }},
      {"heston", [&] { return heston_work(t); }},
      {"sum", [&] { return [=] { reduce(t[0], t[1]); }; }},
      {"cumsum", [&] { return [=] { scan(t[0], t[1]); }; }},
      {"sort", [&] { return [=] { sort(t[0], t[2], {.positions = t[1]}); }; }},
      {"topk", [&] { return [=] { select(t[0], t[2], {.positions = t[1]}); }; }},
  };
  return makers.at(name)();
}

}  // namespace variate::bench
