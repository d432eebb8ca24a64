// The modules that `emit` prints, given to both of WGSL's compilers.

#include "variate/codegen/wgsl/wgsl.hpp"

#include <cstdlib>
#include <map>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/runtime/awkward_kernels.hpp"
#include "tests/runtime/conformance/random_program.hpp"
#include "tests/runtime/webgpu/tools.hpp"
#include "tests/support/samples.hpp"
#include "variate/distributions/samplers/catalogue.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/runtime/backends/webgpu/pipeline.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

using Modules = std::map<std::string, std::string>;

/// With every parameter at 2, which suits each distribution of real scalars.
Distribution with_twos(const Family& family) {
  Distribution distribution(family);
  for (const ParamInfo& info : family.description.params) {
    if (!info.is_optional) {
      distribution.set(info.name, 2);
    }
  }
  return distribution;
}

/// WebGPU has no f64, in which 64-bit counts are computed too. Narrow counts differ only in their
/// stores, which discrete covers.
bool is_checked(const Family& family, DType dtype) {
  const bool is_computed =
      family.description.output == Output::count && family.name() != "discrete";
  return is_computed ? size_of(dtype) == 4 : dtype != DType::f64;
}

void add_distributions(Modules& modules) {
  const Array halves(std::vector{0.5, 0.5});
  std::vector<Distribution> distributions = {
      variate::Bits{},
      Bernoulli{0.3},
      Discrete{Weights({1, 2})},
      Integers{0, 9},
      Poisson{3},
      Binomial{9, 0.3},
      Geometric{0.5},
      NegativeBinomial{2, 0.9},
      Hypergeometric{9, 8, 7},
      Logseries{0.5},
      Zipf{2},
      Rademacher{},
      MultivariateHypergeometric{Array(std::vector{9, 8}), 7},
      Permutation{20},
      Sphere{3},
      Ball{3, 1.5},
      Wishart{2.5, Array(std::vector{1, 0, 0, 1}, {2, 2})},
      Dirichlet{halves},
      Multinomial{9, halves},
      MultivariateNormal{halves, Array(std::vector{1, 0, 0, 1}, {2, 2})},
      Categorical{halves},
      Choice{halves}};
  for (const Family* family : catalogue()) {
    if (family->description.output == Output::real &&
        family->description.sample == Sample::scalar) {
      distributions.push_back(with_twos(*family));
    }
    const auto is_its_own = [&](const Distribution& each) { return &each.family() == family; };
    CHECK_MESSAGE(std::ranges::any_of(distributions, is_its_own), family->name());
  }
  for (const Distribution& distribution : distributions) {
    for (const DType dtype : distribution.family().dtypes()) {
      for (const Math math : {Math::exact, Math::fast}) {
        if (is_checked(distribution.family(), dtype) &&
            (math == Math::exact || dtype == DType::f32)) {
          const Kernel kernel = fill_kernel(distribution, dtype, DeviceKind::gpu, {.math = math});
          modules[fmt::format("{}-{}", kernel.program().name(), modules.size())] =
              emit(kernel, Target::wgsl, dtype == DType::f16 ? "portable" : "");
        }
      }
    }
  }
}

/// Those that have no more buffers than the default limit.
void add_random_programs(Modules& modules) {
  const codegen::WgslOptions roomy{.limits = {.storage_buffers = 100}};
  const std::size_t wanted = modules.size() + 24;
  for (u64 seed = 0; modules.size() < wanted; ++seed) {
    const Kernel kernel = random_program(seed, Reals::no_f64).kernel;
    const codegen::WgslModule printed = codegen::print_wgsl(kernel.program(), roomy);
    if (printed.buffers.size() + (printed.tables.empty() ? 0 : 1) <= 8) {
      modules[fmt::format("random-{}", seed)] = printed.text;
    }
  }
}

Modules emit_modules() {
  Modules modules;
  add_distributions(modules);
  for (const Experiment& experiment : awkward_kernels()) {
    modules[fmt::format("awkward-{}", modules.size())] = emit(experiment.kernel, Target::wgsl);
  }
  add_random_programs(modules);
  return modules;
}

const Modules& modules() {
  static const Modules emitted = emit_modules();
  return emitted;
}

/// Empty if it has none.
std::string objection_of_naga(const std::string& text) {
  using namespace runtime::webgpu;
  Context& context = Context::open(adapters().front());
  const auto lock = context.lock();
  const ShaderSource source{.code = view(text)};
  const ShaderDescriptor descriptor{.next = &source};
  const Owned shader(api().create_shader(context.device(), &descriptor), api().release_shader);
  try {
    context.check("compile");
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

/// The script's exit status.
int ask_tint(const char* packages, const Modules& texts, std::string_view redirection = "") {
  const ScratchFolder folder;
  for (const auto& [name, text] : texts) {
    folder.write(name, text);
  }
  const std::string command = fmt::format("node '{}' '{}' '{}' {}", VARIATE_TINT_SCRIPT, packages,
                                          folder.path(), redirection);
  const int status = std::system(command.c_str());
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

const std::string wrong_module = "@compute @workgroup_size(1) fn main() { let x: u32 = 1.5; }";

TEST_CASE("webgpu: naga accepts every module") {
  if (webgpu_device()) {
    CHECK(objection_of_naga(wrong_module) != "");
    for (const auto& module : modules()) {
      CAPTURE(module.first);
      CHECK(objection_of_naga(module.second) == "");
    }
  }
}

TEST_CASE("webgpu: a failed compile shows the lines around the error") {
  using namespace runtime::webgpu;
  if (webgpu_device()) {
    Context& context = Context::open(adapters().front());
    const auto lock = context.lock();
    CHECK_THROWS_WITH(Pipeline(context, {.text = "// Before.\n" + wrong_module}),
                      doctest::Contains("      1 | // Before.\n>     2 | @compute"));
  }
}

TEST_CASE("webgpu: Tint accepts every module") {
  const char* packages = std::getenv("VARIATE_TEST_TINT");
  if (packages == nullptr) {
    report_missing("Tint",
                   "run `npm install webgpu` in a folder, and name it in VARIATE_TEST_TINT");
    return;
  }
  CHECK(ask_tint(packages, {{"wrong", wrong_module}}, ">/dev/null 2>&1") == 3);
  CHECK(ask_tint(packages, modules()) == 0);
}

void check_refusal(const Kernel& kernel, const char* words) {
  CHECK_THROWS_WITH_AS(emit(kernel, Target::wgsl), doctest::Contains(words), InputError);
}

TEST_CASE("webgpu: f64, and what is over the default limits, is refused by name") {
  check_refusal(fill_kernel(Normal{}, DType::f64, DeviceKind::gpu), "uses f64");
  check_refusal(Kernel({.name = "wide", .workgroup_size = 257}, [](Out<u32> out) { out[0] = 1; }),
                "257 invocations in a workgroup, and WebGPU allows 256");
  const auto with_shared = [](u32 size) {
    return Kernel("tiles", [=](Out<u64> out) {
      const Shared<u64> tile("tile", size);
      tile[local_index()] = 1;
      out[0] = tile[local_index()];
    });
  };
  CHECK_NOTHROW(emit(with_shared(2048), Target::wgsl));
  check_refusal(with_shared(2049), "bytes of shared memory");
  const auto with_buffers = [](int count) {
    return Kernel("many", [=] {
      for (int k = 0; k < count; ++k) {
        Out<u32>::declare("out")[0] = 1;
      }
    });
  };
  CHECK_NOTHROW(emit(with_buffers(8), Target::wgsl));
  check_refusal(with_buffers(9), "9 storage bindings");
  CHECK_THROWS_AS(emit(with_buffers(1), Target::wgsl, "sm_90"), InputError);
}

}  // namespace
}  // namespace variate::test
