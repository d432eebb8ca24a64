#include "tests/support/samples.hpp"

#include <cstring>

#include <fmt/core.h>

#include "variate/distributions/keys/words.hpp"
#include "variate/ir/core/evaluate.hpp"

namespace variate::test {

Bytes bytes_of(const AnyBuffer& buffer) {
  Bytes bytes(buffer.size_bytes());
  buffer.read_bytes(bytes);
  return bytes;
}

std::vector<double> numbers_of(const AnyBuffer& buffer) {
  const Bytes bytes = bytes_of(buffer);
  const std::size_t size = size_of(buffer.dtype());
  std::vector<double> numbers(buffer.size());
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    u64 bits = 0;
    std::memcpy(&bits, &bytes[k * size], size);
    numbers[k] =
        ir::from_bits<double>(ir::evaluate(ir::Op::convert, DType::f64, buffer.dtype(), {bits}));
  }
  return numbers;
}

AnyBuffer filled(const Device& device, const Distribution& distribution, DType dtype, u64 size,
                 Key key, const FillOptions& options) {
  AnyBuffer buffer = device.empty(dtype, size);
  fill(buffer, distribution, key, options);
  return buffer;
}

std::string label(const Distribution& distribution, DType dtype) {
  std::string text = distribution.family().name();
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    if (const Param& param = distribution.params()[k];
        param.is_number() && !distribution.family().is_left_out(k, param)) {
      text += fmt::format(" {}={}", distribution.family().description.params[k].name,
                          static_cast<double>(param.number()));
    }
  }
  return fmt::format("{} {}", text, name_of(dtype));
}

const Engine& constant_engine() {
  static const Engine engine = {.name = "constant",
                                .block = [](const KeyArg& key, Value<u32>, Value<u32>) {
                                  return Line<u32>{low_half(key.seed)};
                                }};
  return engine;
}

std::string input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace variate::test
