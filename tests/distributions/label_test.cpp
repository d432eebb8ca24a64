// Old bundles find a built-in fill by its label, and give it the arguments that it had then.

#include <fstream>
#include <set>

#include <doctest/doctest.h>

#include "tests/distributions/cases.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/runtime/inspect/recording.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

/// The label without its tuning, and the parameters.
std::string line_for(const ir::Program& program) {
  std::string line = program.label.substr(0, program.label.find(';')) + ":";
  for (const ir::Parameter& parameter : program.parameters) {
    line += " " + parameter.name + "." + std::string(name_of(parameter.dtype));
    line += parameter.is_buffer() ? "[]" : "";
  }
  return line;
}

void fill_scalars(const Device& device, const Distribution& distribution) {
  const DType dtype = distribution.family().default_dtype(default_engine());
  fill(device.empty(dtype, 4), distribution, Key{});
  const DType whole = distribution.family().yields(DType::u64) ? DType::u64 : DType::i64;
  fill(device.empty(is_float(dtype) ? DType::f64 : whole, 4), distribution, Key{});
  Distribution from_tensor = distribution;
  if (!distribution.params().empty() && distribution.params()[0].is_number()) {
    from_tensor.set(0, device.empty<float>(1));
  }
  fill(device.empty(dtype, 4), from_tensor, Key{});
}

void fill_vectors(const Device& device, u64 length) {
  const Array shares(std::vector(length, 1.0 / static_cast<double>(length)));
  std::vector<double> identity(length * length);
  for (u64 k = 0; k < length; ++k) {
    identity[k * length + k] = 1;
  }
  const Array cov(std::move(identity), {length, length});
  fill(device.empty<float>(length), Dirichlet{shares}, Key{});
  fill(device.empty<float>(length), MultivariateNormal{shares, cov}, Key{});
  fill(device.empty<i32>(length), Multinomial{9, shares}, Key{});
  fill(device.empty<i32>(1), Categorical{device.empty<float>(length)}, Key{});
  fill(device.empty<i32>(1), Choice{shares}, Key{});
}

std::vector<std::string> lines_of(DeviceKind kind, const std::function<void(const Device&)>& work) {
  std::vector<std::string> lines;
  for (const Kernel& kernel : runtime::record(kind, work).kernels) {
    lines.push_back(line_for(kernel.program()));
  }
  return lines;
}

TEST_CASE("built-in fills keep their labels and their arguments") {
  std::set<std::string> stored;
  std::ifstream file(VARIATE_SOURCE_DIR "/tests/stored/labels.txt");
  for (std::string line; std::getline(file, line);) {
    stored.insert(line);
  }
  const auto check = [&](const std::string& fill, const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
      CHECK_MESSAGE(stored.contains(fill + line), "labels.txt lacks: ", fill, line);
    }
  };
  for (const Distribution& distribution : test::typical_distributions()) {
    check("", lines_of(DeviceKind::gpu, [&](const Device& on) { fill_scalars(on, distribution); }));
  }
  for (const Engine* engine : engines()) {
    const std::vector<std::string> lines = lines_of(DeviceKind::gpu, [&](const Device& on) {
      fill(on.empty<float>(4), Normal{}, Key{}, {.engine = *engine});
      fill(on.empty(engine->word, 4), Bits{}, Key{}, {.engine = *engine});
    });
    check("", lines);
    CHECK(lines.back().find(std::string(engine->name) + " flat") != std::string::npos);
  }
  // Each side of a length at which another kernel is taken.
  for (const u64 length : {15, 16, 47, 48, 127, 128, 255, 256}) {
    const std::string size = std::to_string(length);
    for (const DeviceKind kind : {DeviceKind::gpu, DeviceKind::cpu}) {
      check((kind == DeviceKind::gpu ? "gpu rows of " : "cpu rows of ") + size + ", ",
            lines_of(kind, [&](const Device& on) {
              const AnyTensor out(on.empty<float>(1000), {2, length}, {500, 1});
              fill(out, Normal{}, Key{});
              fill(out, Normal{}, Key{}, {.engine = "xorwow"});
            }));
    }
    check("vectors of " + size + ", ",
          lines_of(DeviceKind::gpu, [&](const Device& on) { fill_vectors(on, length); }));
  }
}

}  // namespace
}  // namespace variate
