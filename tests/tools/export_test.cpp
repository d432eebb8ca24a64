// Exports, used as their users would: with none of Variate's runtime.

#include <cstring>
#include <regex>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/tools/outside.hpp"
#include "variate/runtime/cuda/nvrtc.hpp"

namespace variate::test {
namespace {

using doctest::Contains;

std::string sample(Sandbox& box, const std::string& fill) {
  return box.output(fmt::format("sample {} --seed 42 --stream 7 --device reference -o -", fill));
}

bool has_dawn(Sandbox& box) {
  return has_program(box, "node") && has_npm_package("webgpu");
}

Result run_on_dawn(Sandbox& box, const std::string& mode, u64 bytes, const Words& words) {
  Words all = {"node", source_path("tests/tools/web/dawn.mjs"), mode, std::to_string(bytes), "got"};
  all.insert(all.end(), words.begin(), words.end());
  return run_outside(box, all);
}

std::string bytes_from_dawn(Sandbox& box, const std::string& mode, u64 bytes, const Words& words) {
  const Result result = run_on_dawn(box, mode, bytes, words);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return box.read("got");
}

TEST_CASE("export: today's JavaScript module loads an export of the first release") {
  Sandbox box;
  if (!has_dawn(box)) {
    return;
  }
  box.output("export uniform --target wgsl -o .");
  for (const std::string name : {"fill_uniform_f32.json", "fill_uniform_f32.wgsl"}) {
    box.write(name, read_file(source_path("tests/stored/" + name)));
  }
  const Words words = {"fill_uniform_f32.wgsl", R"({"seed": 42, "stream": 7, "high": 0.9})"};
  CHECK((bytes_from_dawn(box, "module", 4000, words) == sample(box, "uniform high=0.9 -n 1000")));
}

TEST_CASE("export: the JavaScript module gives the fill's bytes on Dawn") {
  Sandbox box;
  if (!has_dawn(box)) {
    return;
  }
  struct Case {
    std::string exported, module, given, sampled;
  };
  const std::vector<Case> cases = {
      {"normal", "normal_f32.mjs", R"("loc": 3, "scale": 0.1, "first": "18446744073709550000")",
       "normal loc=3 scale=0.1 --first 18446744073709550000 -n 1000"},
      {"uniform", "uniform_f32.wgsl", R"("low": 0.7, "high": 0.9)",
       "uniform low=0.7 high=0.9 -n 1000"},
      {"gamma shape=2.5", "gamma_f32.mjs", R"("shape": 0.3)", "gamma shape=0.3 -n 1000"},
      {"bernoulli p=0.5", "bernoulli_bool.mjs", R"("p": 0.3, "first": 5)",
       "bernoulli p=0.3 --first 5 -n 1000"},
      {"discrete weights=1,2,5", "discrete_i32.mjs", R"("first": 5)",
       "discrete weights=1,2,5 --first 5 -n 1000"},
      {"bits --engine xorwow -n 1000", "bits_u32.wgsl", R"("first": 0)",
       "bits --engine xorwow -n 1000"}};
  for (const Case& each : cases) {
    CAPTURE(each.exported);
    box.output(fmt::format("export {} --target wgsl -o .", each.exported));
    const std::string expected = sample(box, each.sampled);
    const Words words = {fmt::format("fill_{}", each.module),
                         fmt::format(R"({{"seed": 42, "stream": 7, {}}})", each.given)};
    CHECK((bytes_from_dawn(box, "module", expected.size(), words) == expected));
  }

  const std::string slice = R"({"seed": 42, "stream": 7, "out": {"offset": 67, "size": 30}})";
  CHECK((bytes_from_dawn(box, "module", 400, {"fill_normal_f32.mjs", slice}) ==
         std::string(268, 0) + sample(box, "normal -n 30") + std::string(12, 0)));
  for (const auto& [given, words] :
       {std::pair(R"({"scale": -1})", "scale must be finite and 0 or more"),
        std::pair(R"({"loc": 1e39})", "which f32 cannot hold"),
        std::pair(R"({"mean": 1})", "there is no argument mean"),
        std::pair(R"({"seed": -1})", "which u64 cannot hold")}) {
    CHECK(run_on_dawn(box, "module", 4, {"fill_normal_f32.mjs", given}).err.c_str() ==
          Contains(words));
  }

  std::string newer = box.read("fill_uniform_f32.json");
  const std::string version = R"("version": 1)";
  box.write("fill_uniform_f32.json",
            newer.replace(newer.find(version), version.size(), R"("version": 2)"));
  CHECK(run_on_dawn(box, "module", 4, {"fill_uniform_f32.wgsl", "{}"}).err.c_str() ==
        Contains("this is version 2 of variate-export"));
}

TEST_CASE("export: samplers alone work in someone's own WGSL") {
  Sandbox box;
  if (!has_dawn(box)) {
    return;
  }
  box.output("export normal --target wgsl --functions-only -o .");
  box.output(
      "export exponential scale=0.3 --target wgsl --functions-only --prefix noise --line-size 2 "
      "--arch portable -o .");
  const Words files = {"variate_normal_f32.wgsl", "noise.wgsl",
                       source_path("tests/tools/users/scene.wgsl")};
  CHECK((bytes_from_dawn(box, "shader", 4096, files) ==
         sample(box, "normal -n 256") + sample(box, "normal loc=3 scale=0.5 -n 256") +
             sample(box, "exponential scale=0.3 -n 512")));
}

TEST_CASE("export: the module's types are right, and catch a wrong call") {
  Sandbox box;
  if (!has_program(box, "node") || !has_npm_package("typescript")) {
    return;
  }
  box.output("export uniform --target wgsl -o .");
  box.write("use.mts", R"(import { create } from "./fill_uniform_f32.mjs";
export async function use(device: GPUDevice, out: GPUBuffer) {
  const kernel = await create(device);
  kernel.run({ out, seed: 42n, high: 2 });
  // @ts-expect-error
  kernel.run({ out, high: "2" });
  // @ts-expect-error
  kernel.run({ seed: 1 });
})");
  const std::string packages = std::getenv("VARIATE_TEST_TINT") + std::string("/node_modules/");
  Words words = words_of(
      "--noEmit --strict --allowJs --checkJs --skipLibCheck --target es2022 "
      "--module nodenext use.mts");
  words.insert(words.begin(), {"node", packages + "typescript/bin/tsc",
                               packages + "@webgpu/types/dist/index.d.ts"});
  const Result result = run_outside(box, words);
  CHECK_MESSAGE(result.status == 0, result.out);
}

TEST_CASE("export: object files work from C") {
  Sandbox box;
  box.output("export normal --target cpu --arch x86-64 -o .");
  box.output("export gamma shape=1 --dtype f64 --target cpu -o .");
  Words words = words_of("cc -std=c99 -Wall -Wextra -Wpedantic -Werror -I. -o fill");
  words.insert(words.end(), {source_path("tests/tools/users/fill.c"), "fill_normal_f32.o",
                             "fill_gamma_f64.o", "-lm"});
  const Result compiled = run_outside(box, words);
  REQUIRE_MESSAGE(compiled.status == 0, compiled.err);
  CHECK(compiled.err == "");
  CHECK((run_outside(box, {"./fill"}).out ==
         sample(box, "normal loc=3 scale=0.5 -n 1000 --first 77") +
             sample(box, "gamma shape=0.25 scale=2 --dtype f64 -n 1000 --first 77")));
}

TEST_CASE("export: CUDA compiles with nvcc, and runs where there is a GPU") {
  Sandbox box;
  if (has_program(box, "nvcc")) {
    const Result result =
        run_outside(box, {source_path("tests/tools/users/cuda.sh"), VARIATE_PROGRAM, "export"});
    CHECK_MESSAGE((result.status == 0 || result.status == 77), result.out, result.err);
    if (result.status == 77) {
      fmt::print("skipping the run of exported CUDA: there is no GPU\n");
    }
  }
}

TEST_CASE("export: a sampler in someone's own CUDA or HIP is not contracted") {
  Sandbox box;
  const std::string kernel = R"(
extern "C" __global__ void own(float* out, unsigned long long seed, float a) {
  *out = noise_with(seed, 0, 0, a * a, a);
})";
  const auto source = [&](const std::string& target, const std::string& file) {
    box.output("export gamma shape=2 --functions-only --prefix noise -o . --target " + target);
    return box.read(file) + kernel;
  };
  if (has_compiler(Target::ptx)) {
    const std::string text = source("cuda", "noise.cuh");
    const auto ptx = [&](bool is_fast) {
      return runtime::nvrtc::compile_to_ptx({"own", text, "sm_90", is_fast});
    };
    for (const char* loose : {"\tadd.f32", "\tsub.f32", ".approx", ".full"}) {
      CHECK(ptx(true).find(loose) == std::string::npos);
    }
  }
  if (has_program(box, "clang++-19")) {
    box.write("own.hip", source("hip", "noise.hip.h"));
    const Result result = run_outside(
        box,
        words_of("clang++-19 -x hip --cuda-device-only --offload-arch=gfx90a -nogpuinc -nogpulib "
                 "-Werror -Wno-pragma-once-outside-header -O1 -S -emit-llvm -o - own.hip"));
    REQUIRE_MESSAGE(result.status == 0, result.err);
    // The one product that may be contracted is the user's own.
    const std::regex loose("(fmul|fadd|fsub) contract");
    CHECK(std::distance(std::sregex_iterator(result.out.begin(), result.out.end(), loose), {}) ==
          1);
  }
}

TEST_CASE("export: the JSON file tells the layout of each target") {
  Sandbox box;
  for (const char* target : {"cuda", "hip", "spirv", "wgsl", "cpu"}) {
    box.output(fmt::format("export uniform high=2.5 --target {0} -o {0}", target));
  }
  box.python(R"(
import json, os
def fields(target):
    manifest = json.load(open(f"{target}/fill_uniform_f32.json"))
    assert (manifest["format"], manifest["version"], manifest["target"]) == ("variate-export", 1, target)
    assert sorted(manifest["files"] + ["fill_uniform_f32.json"]) == sorted(os.listdir(target))
    assert manifest["parameters"][5]["preset"] == {"text": "2.5", "bits": "0x40200000"}
    assert manifest["launch"]["rule"] == "tiles"
    return [(f["offset"], f["holds"], f.get("of")) for f in manifest["arguments"]["fields"]]
start = [(0, "address", "out"), (8, "size", "out"), (16, "value", "seed"), (24, "value", "stream"),
         (32, "value", "first"), (40, "value", "low"), (44, "value", "high")]
assert fields("cuda") == start
assert fields("hip") == start + [(48, "first_workgroup", None)]
assert fields("spirv")[:2] == [(0, "first_workgroup", None), (8, "address", "out")]
assert fields("wgsl")[2:4] == [(8, "size", "out"), (16, "value", "seed")]
assert fields("cpu")[:3] == [(0, "size", "out"), (8, "address", "out"), (16, "value", "seed")]
)");
}

TEST_CASE("export: an awkward name stays text in files and their names") {
  Sandbox box;
  const std::string stem = "script_img_src_x_x_gr_e";
  for (const Target target : {Target::cuda, Target::spirv, Target::assembly, Target::wgsl}) {
    const std::vector<ExportedFile> files = export_kernel(awkward_kernel(), target);
    write_files(box, files);
    for (const ExportedFile& file : files) {
      CHECK(file.name.substr(0, file.name.find('.')) == stem);
    }
    box.write("name", awkward_name);
    box.python(fmt::format(R"(
import json
manifest, name = json.load(open("{}.json")), open("name", encoding="utf-8", newline="").read()
assert manifest["name"] == manifest["parameters"][1]["name"] == manifest["notes"][0] == name
)",
                           stem));
  }
  CHECK(run_outside(box, {"c++", "-Werror", "-Wall", "-fsyntax-only", "-include", stem + ".h",
                          "-xc++", "/dev/null"})
            .err == "");
  if (has_dawn(box)) {
    const std::string got = bytes_from_dawn(
        box, "module", 256, {stem + ".mjs", R"({")" + stem + R"(": 0.5})", "[16, 4]"});
    for (std::size_t k = 0; k < 64; ++k) {
      float value = 0;
      std::memcpy(&value, &got[4 * k], sizeof value);
      CHECK(value == 3.0F * static_cast<float>(k) + 0.5F);
    }
  }
}

TEST_CASE("export: bad input is refused, and nothing is written") {
  Sandbox box;
  box.write("file", "");
  const std::vector<std::pair<std::string, const char*>> cases = {
      {"normal -o x", "needs a target"},
      {"normal --target ir -o x", "export for another"},
      {"normal --target wgsl -o file", "is no folder"},
      {"normal --target wgsl --dtype f64 -o x", "uses f64"},
      {"normal --target wgsl --prefix a -o x", "--functions-only"},
      {"normal --target cpu --functions-only -o x", "wgsl, cuda or hip"},
      {"normal --target wgsl --functions-only --prefix ../a -o x", "is no name"},
      {"normal --target wgsl --functions-only --prefix loop -o x", "is taken"},
      {"normal --target cuda --functions-only --prefix normal_f32 -o x", "is taken"},
      {"uniform --engine mtgp32 --target cuda -o x", "keeps state"},
      {"uniform --engine sobol32 --target cuda --functions-only -o x", "another engine"},
      {"discrete weights=1,2 --target cuda --functions-only -o x", "cannot read the array"}};
  for (const auto& [words, reason] : cases) {
    const Result result = box.variate("export " + words);
    CHECK(result.status == 2);
    CHECK(result.err.c_str() == Contains(reason));
  }
  CHECK(box.files() == Words{"file"});
}

}  // namespace
}  // namespace variate::test
