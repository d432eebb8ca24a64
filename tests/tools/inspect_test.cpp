#include "variate/runtime/inspect/inspect.hpp"

#include <algorithm>
#include <regex>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/tools/outside.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/compile/cpu/compiler.hpp"
#include "variate/runtime/compile/cuda/nvrtc.hpp"
#include "variate/runtime/compile/hip/hiprtc.hpp"

namespace variate::test {
namespace {

using doctest::Contains;

constexpr int line_of_product = __LINE__ + 3;
Kernel scale_kernel() {
  return {{"scale", {"x"}}, [](InOut<u64> x) {
            const Value<u64> product = x[global_index()] * 12345;
            x[0] = product;
          }};
}

TEST_CASE("inspect: the checked-in sources are current, and the WGSL is short") {
  Sandbox box;
  const std::vector<std::pair<std::string, std::string>> samples = {
      {"uniform.wgsl", "emit uniform --target wgsl"},
      {"normal.wgsl", "emit normal --target wgsl"},
      {"exponential.cu", "emit exponential --target cuda --values-per-thread 4"}};
  for (const auto& [name, command] : samples) {
    CHECK_MESSAGE((box.output(command) == read_file(source_path("docs/emitted/" + name))),
                  "run: build/variate ", command, " -o docs/emitted/", name);
  }
  for (const auto& [name, limit] : {std::pair("uniform", 120), std::pair("normal", 250)}) {
    const Listing lines = ir::read_tags(box.output(fmt::format("emit {} --target wgsl", name)));
    CHECK(lines.size() < limit);
    CHECK(std::ranges::all_of(lines, [](const auto& line) { return line.text.size() <= 100; }));
  }
}

TEST_CASE("inspect: a line leads back to its statement, through every pass") {
  const Kernel kernel = scale_kernel();
  for (const Target target : {Target::ir, Target::cuda, Target::hip, Target::wgsl, Target::ptx,
                              Target::spirv_assembly, Target::llvm}) {
    if (target == Target::ptx && !has_compiler(target)) {
      continue;
    }
    CAPTURE(static_cast<int>(target));
    const Origin wanted =
        ir::read_tags(ir::origin_tag({__FILE__, line_of_product}, ir::Tags::on))[0].origins[0];
    std::string text;
    std::string from_there;
    for (const ListedLine& line : emit_listing(kernel, target)) {
      text += line.text + '\n';
      from_there += std::ranges::count(line.origins, wanted) > 0 ? line.text : "";
    }
    CHECK((target == Target::ptx || text == emit(kernel, target)));
    CHECK(from_there.c_str() == Contains("12345"));
    CHECK(emit_with_line_info(kernel, target).c_str() == Contains("inspect_test.cpp"));
  }
  CHECK(emit_with_line_info(kernel, Target::spirv).find("inspect_test.cpp") != std::string::npos);
  CHECK_THROWS_AS(emit_with_line_info(kernel, Target::assembly), InputError);
}

TEST_CASE("inspect: line information reaches a cubin, where Nsight reads it") {
  if (has_compiler(Target::ptx)) {
    Sandbox box;
    const auto has_lines = [&] {
      box.output("bundle uniform --values-per-thread 4 --arch sm_90 -o b");
      return box.read("b").find("philox.cpp") != std::string::npos;
    };
    CHECK(!has_lines());
    box.environment["VARIATE_LINE_INFO"] = "1";
    CHECK(has_lines());
  }
}

TEST_CASE("inspect: the IR after each pass") {
  const std::vector<PassResult> results = ir_after_each_pass(scale_kernel(), Target::wgsl);
  const auto split = std::ranges::find(results, "split_wide_integers", &PassResult::pass);
  REQUIRE(split != results.end());
  CHECK(results.front().ir == emit(scale_kernel(), Target::ir));
  CHECK(split[-1].ir.find("mul_u64") == std::string::npos);
  CHECK(split->ir.c_str() == Contains("mul_u64"));
}

TEST_CASE("inspect: a running program dumps and logs what it compiles") {
  Sandbox box;
  box.environment = {{"VARIATE_DUMP", "."}, {"VARIATE_LOG", "1"}, {"VARIATE_CACHE_DIR", "cache"}};
  const std::string command = "sample bits --seed 1 --device cpu";
  CHECK(std::regex_search(box.variate(command).err,
                          std::regex(R"(fill_bits_u32-\w{8}: compiled by LLVM [\d.]+ in \d+ ms)")));
  CHECK(box.variate(command).err.c_str() == Contains("loaded from disk in"));
  for (const char* ending : {".cpu.00-traced.ir", ".cpu.02-inline_functions.ir", ".ll"}) {
    const auto has_ending = [&](const std::string& name) { return name.ends_with(ending); };
    CHECK_MESSAGE(std::ranges::count_if(box.files(), has_ending) == 1, std::string(ending));
  }
}

/// All of its values are alive at once, and a large workgroup leaves each invocation few registers.
Kernel crowded_kernel(int count) {
  return {{.name = "crowded", .workgroup_size = 1024}, [=](InOut<float> x) {
            const auto at = [&](int k) { return global_index() + x.size() / count * k; };
            std::vector<Value<float>> values(count);
            for (int k = 0; k < count; ++k) {
              values[k] = x[at(k)];
            }
            for (int k = 0; k < count; ++k) {
              x[at(k)] = values[count - 1 - k] * 3;
            }
          }};
}

TEST_CASE("inspect: registers, spills and code size grow with the kernel") {
  for (const Target target : {Target::ptx, Target::amdgcn, Target::assembly}) {
    if (has_compiler(target)) {
      const char* architecture = target == Target::assembly ? "x86-64-v3" : "";
      const KernelStats small = kernel_stats(crowded_kernel(2), target, architecture);
      const KernelStats large = kernel_stats(crowded_kernel(160), target, architecture);
      CAPTURE(small.compiler);
      CHECK(small.registers > 0);
      CHECK(large.registers > small.registers);
      CHECK(small.spill_bytes == 0);
      CHECK(large.spill_bytes > 0);
      CHECK(small.code_bytes > 0);
      CHECK(large.code_bytes > 5 * small.code_bytes);
    }
  }
  Sandbox box;
  CHECK(box.output("emit bits --target asm --stats").c_str() == Contains("\nregisters "));
  CHECK(box.variate("emit bits --target wgsl --stats").status == 2);
}

TEST_CASE("inspect: a failed compile shows the lines around the error") {
  const std::string source = "\n\n\n\n\n\nwrong wrong wrong\n\n";
  const Contains excerpt("      6 | \n>     7 | wrong wrong wrong\n      8 | ");
  CHECK_THROWS_WITH(runtime::compile_to_object("k", source, runtime::cpu_architecture()), excerpt);
  if (has_compiler(Target::ptx)) {
    CHECK_THROWS_WITH(runtime::nvrtc::compile_to_cubin({"k", source, "sm_90"}), excerpt);
  }
  if (has_compiler(Target::amdgcn)) {
    CHECK_THROWS_WITH(runtime::hiprtc::compile({"k", source, "gfx90a"}), excerpt);
  }
}

}  // namespace
}  // namespace variate::test
