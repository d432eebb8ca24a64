#include "tests/runtime/conformance/experiment.hpp"

#include <cstring>

#include <fmt/core.h>

#include "variate/ir/text/print.hpp"

namespace variate::test {
namespace {

AnyBuffer upload(const Device& device, DType dtype, const Bits& elements, u64 offset) {
  const std::size_t size = size_of(dtype);
  AnyBuffer buffer = device.empty(dtype, offset + elements.size()).slice(offset, elements.size());
  std::vector<std::byte> bytes(buffer.size_bytes());
  for (std::size_t k = 0; k < elements.size(); ++k) {
    std::memcpy(&bytes[k * size], &elements[k], size);
  }
  buffer.write_bytes(bytes);
  return buffer;
}

Bits download(const AnyBuffer& buffer) {
  const std::size_t size = size_of(buffer.dtype());
  std::vector<std::byte> bytes(buffer.size_bytes());
  buffer.read_bytes(bytes);
  Bits elements(buffer.size());
  for (std::size_t k = 0; k < elements.size(); ++k) {
    std::memcpy(&elements[k], &bytes[k * size], size);
  }
  return elements;
}

bool is_nan(DType dtype, u64 bits) {
  const u64 magnitude = bits & (ir::all_ones(dtype) >> 1);
  switch (dtype) {
    case DType::e4m3: return magnitude == 0x7f;
    case DType::e5m2: return magnitude > 0x7c;
    case DType::f16: return magnitude > 0x7c00;
    case DType::bf16: return magnitude > 0x7f80;
    case DType::f32: return magnitude > 0x7f800000;
    case DType::f64: return magnitude > 0x7ff0000000000000;
    default: return false;
  }
}

}  // namespace

std::vector<Bits> Experiment::run(const Device& device) const {
  const std::vector<ir::Parameter>& parameters = kernel.program().parameters;
  std::vector<AnyBuffer> buffers;
  std::vector<runtime::Argument> given;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    buffers.push_back(upload(device, parameters[k].dtype, arguments[k], offset));
    given.push_back(parameters[k].is_buffer()
                        ? buffers.back().argument()
                        : runtime::Argument{.dtype = parameters[k].dtype, .bits = arguments[k][0]});
  }
  device.launch_with(kernel, invocations, given);
  std::vector<Bits> results;
  results.reserve(buffers.size());
  for (const AnyBuffer& buffer : buffers) {
    results.push_back(download(buffer));
  }
  return results;
}

bool same_value(DType dtype, u64 a, u64 b) {
  return a == b || (is_nan(dtype, a) && is_nan(dtype, b));
}

std::string show(DType dtype, u64 bits) {
  return fmt::format("{} ({:#x})", ir::print_scalar(dtype, bits), bits);
}

}  // namespace variate::test
