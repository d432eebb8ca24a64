#include <doctest/doctest.h>

#include "tests/tools/program.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

TEST_CASE("every command has help with examples") {
  Sandbox box;
  const std::string overview = box.output("--help");
  for (const std::string& command : words_of("sample emit bench devices list cache")) {
    CHECK(has(overview, "  " + command + " "));
    CHECK(has(box.output(command + " --help"), "Examples:\n  variate " + command));
  }
  CHECK(box.output("--version").starts_with("variate "));
}

TEST_CASE("emit prints the library's source") {
  Sandbox box;
  const FillOptions options{.math = Math::fast, .tuning = {.line_size = 2}};
  const std::string line = "emit normal --dtype f16 --math fast --line-size 2 --target ";
  CHECK(box.output(line + "cuda") ==
        emit(fill_kernel(Normal{}, DType::f16, DeviceKind::gpu, options), Target::cuda));
  CHECK(box.output(line + "llvm --arch x86-64-v3 -o a.ll").empty());
  CHECK(box.read("a.ll") == emit(fill_kernel(Normal{}, DType::f16, DeviceKind::cpu, options),
                                 Target::llvm, "x86-64-v3"));
}

TEST_CASE("list and devices show what the library has") {
  Sandbox box;
  const std::string list = box.output("list");
  for (const Family* family : catalogue()) {
    CHECK(has(list, family->name() + ": " + family->description.summary));
    CHECK(has(list, family->description.method));
  }
  CHECK(has(list, default_engine().name));
  CHECK(!has(box.output("list normal"), "bernoulli"));
  CHECK(has(box.output("devices"), "reference"));
}

TEST_CASE("the JSON parses, and its figures agree") {
  Sandbox box;
  box.write("list", box.output("list normal --json"));
  box.write("devices", box.output("devices --json"));
  box.write("bench",
            box.output("bench normal loc=0.5 -n 64 --device reference --line-size 2 --json"));
  box.python(R"(
import json
listed, devices, bench = (json.load(open(name)) for name in ('list', 'devices', 'bench'))
[normal] = listed['distributions']
defaults = [(p['name'], p['default']) for p in normal['parameters']]
assert defaults == [('loc', 0), ('scale', 1), ('method', 'direct')]
assert normal['dtypes'] == ['f16', 'bf16', 'f32', 'f64'] and normal['default_dtype'] == 'f32'
assert listed['engines'][0]['name'] == 'philox4x32_10'
assert {'cpu', 'reference'} <= {device['name'] for device in devices if device['usable']}
assert bench['parameters'] == {'loc': 0.5, 'scale': 1, 'method': 'direct'}
assert bench['tuning']['line_size'] == 2
assert np.isclose(bench['values_per_second'] * bench['seconds'], 64)
assert np.isclose(bench['bytes_per_second'], 4 * bench['values_per_second'])
plain = bench['plain_fill_bytes_per_second']
assert np.isclose(bench['ratio_to_plain_fill'] * plain, bench['bytes_per_second'])
)");
}

TEST_CASE("bench has a plain fill for an fp8 too") {
  const std::string line = "bench stochastic_round x=0.3 --dtype e4m3 -n 64 --device reference";
  CHECK(has(Sandbox().output(line), "plain fill"));
}

}  // namespace
}  // namespace variate::test
