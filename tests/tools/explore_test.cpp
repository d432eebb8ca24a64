// The explorer's pages, in a real browser.

#include "variate/runtime/inspect/explore.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <regex>
#include <set>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/tools/outside.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

/// Runs one check of browser.mjs on each page in the box.
void check_in_browser(Sandbox& box, const std::string& check, const std::string& text = "") {
  if (has_program(box, "node") && has_program(box, "chromium") &&
      has_npm_package("puppeteer-core")) {
    std::string chromium = run_outside(box, {"sh", "-c", "command -v chromium"}).out;
    chromium.pop_back();
    Words words = {"node", source_path("tests/tools/web/browser.mjs"), chromium, check, text};
    std::ranges::copy_if(box.files(), std::back_inserter(words),
                         [](const std::string& name) { return name.ends_with(".html"); });
    REQUIRE(words.back().ends_with(".html"));
    const Result result = run_outside(box, words);
    CHECK_MESSAGE(result.status == 0, result.out, result.err);
  }
}

/// Makes a page as tools/run does from the repository's root, and returns its size.
u64 make_page(Sandbox& box, const std::string& fill) {
  const std::filesystem::path page =
      box.path(fmt::format("{}-{}.html", box.files().size(), words_of(fill).front()));
  Words words = Sandbox::command("explore " + fill);
  words.insert(words.begin(), {"/usr/bin/env", "-C", source_path("")});
  words.insert(words.end(), {"-o", page});
  const Result result = box.run(words);
  REQUIRE_MESSAGE(result.status == 0, fill, ": ", result.err);
  return std::filesystem::file_size(page);
}

void check_fills(const Words& fills, const std::string& check) {
  Sandbox box;
  for (const std::string& fill : fills) {
    make_page(box, fill);
  }
  check_in_browser(box, check);
}

/// The first fill of each that has a digest, made small.
Words each_distribution(const std::string& options) {
  std::set<std::string> names;
  Words fills;
  std::ifstream digests(source_path("tests/stored/digests.txt"));
  for (std::string line; std::getline(digests, line);) {
    if (!line.empty() && !line.starts_with('#') && names.insert(words_of(line).at(1)).second) {
      const std::string fill = line.substr(line.find(' ') + 1);
      fills.push_back(std::regex_replace(fill, std::regex(R"(-n \d+)"), "-n 300") + options);
    }
  }
  REQUIRE(fills.size() == catalogue().size());
  return fills;
}

TEST_CASE("explore: a fill's page works, and the browser's bytes equal the CPU's") {
  check_fills({"normal loc=100000 --seed 42 --first 5 -n 4099"}, "fill");
}

TEST_CASE("explore: a kernel's page keeps an awkward name as text") {
  Sandbox box;
  box.write("page.html", explore({{{{awkward_name, awkward_name}}, awkward_kernel()}}));
  check_in_browser(box, "title", awkward_name);
}

TEST_CASE("explore: a line shows its C++ statement, from the root and from an installed copy") {
  Sandbox box;
  make_page(box, "normal");
  std::filesystem::copy_file(VARIATE_PROGRAM, box.path("variate"));
  REQUIRE(box.run({"./variate", "explore", "normal", "-o", "installed.html"}).status == 0);
  check_in_browser(box, "statements");
}

TEST_CASE("explore: a user's statement is quoted whole, from the user's own file") {
  const auto check_quote = [](Sandbox& box, SourceLine where, const std::string& expected) {
    const Kernel kernel("store", [&](Out<u32> x) { x[Index(0, where)] = 12345; });
    const std::filesystem::path before = std::filesystem::current_path();
    std::filesystem::current_path(box.path(""));
    box.write("page.html", explore(kernel));
    std::filesystem::current_path(before);
    check_in_browser(box, "quote", expected);
  };
  Sandbox box;
  const int line = __LINE__ + 1;
  const SourceLine here = SourceLine::here();
  check_quote(box, here,
              fmt::format("explore_test.cpp:{}const SourceLine here = SourceLine::here();", line));

  // Its path ends as one of the library's does, and no target can spell it.
  std::filesystem::create_directories(box.path("größe/ir/text"));
  box.write("größe/ir/text/print.cpp", "before();\n  x = y *  // Why;\n      12345;\nafter();\n");
  check_quote(box, {"größe/ir/text/print.cpp", 3}, "print.cpp:3x = y *  // Why;\n12345;");
  check_quote(box, {"gone.cpp", 3}, "gone.cpp:3Its file was not found when this page was made.");
}

// SwiftShader takes up to minutes to compile a long sampler in exact math.
TEST_CASE("explore: every distribution has its statements, and runs to a verdict") {
  check_fills(each_distribution(" --math fast --line-size 1"), "close");
}

TEST_CASE("explore: fills that read their output, keep state or take many launches are equal") {
  check_fills({"gamma shape=2.5 --line-size 1 -n 4099", "choice p=1,0,5,2.5,3 -n 99x3",
               "bits --engine mtgp32 --first 70000 -n 999", "bits --engine xorwow -n 999",
               "bits --engine sobol32 -n 99x3", "integers low=-9,0,5 high=7 --dtype i8 -n 99x3"},
              "equal");
}

TEST_CASE("explore: the keyboard alone points at a line, and goes to its match") {
  check_fills({"normal"}, "keyboard");
}

TEST_CASE("explore: the footer can be read in a narrow or a low window") {
  check_fills({"normal"}, "footer");
}

TEST_CASE("explore: a clicked mark stays, and a line with no match says so") {
  check_fills({"normal"}, "marks");
}

TEST_CASE("explore: a page is small, jumps to the entry point and keeps its settings") {
  Sandbox box;
  CHECK(make_page(box, "gamma shape=2.5") < 2'000'000);
  check_in_browser(box, "entry");
  check_in_browser(box, "reload");
  for (const char* fill : {"poisson lam=20", "negative_binomial n=3 p=0.2"}) {
    CHECK(make_page(box, fill) < 2'000'000);
  }
}

/// It fits in a kernel 16 times, but not 32.
struct LongSampler {
  static Description describe() { return {.name = "long_sampler"}; }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    Var<Real> x = open_unit(draws[0]);
    for (int k = 0; k < 60; ++k) {
      x = log(x + 2);
    }
    return x;
  }
};

TEST_CASE("explore: a sampler too long for some tunings has a page with the others") {
  const Tuning unrolled{.line_size = 8, .values_per_thread = 32, .unroll = 4};
  CHECK_THROWS_AS(explore_fill({.distribution = LongSampler{}, .options = {.tuning = unrolled}}),
                  KernelError);
  CHECK_NOTHROW(
      explore_fill({.distribution = LongSampler{}, .options = {.tuning = {.line_size = 1}}}));
}

TEST_CASE("explore: bad input is refused") {
  Sandbox box;
  for (const char* words : {"normal", "normal -n 0 -o x", "normal -n 1e7 -o x", "normal -o a/b"}) {
    CHECK(box.variate(std::string("explore ") + words).status == 2);
  }
  CHECK(box.files().empty());
  CHECK_THROWS_AS(explore(std::vector<KernelVariant>()), InputError);
  CHECK_THROWS_AS(explore({{{{"a", "1"}}, awkward_kernel()}, {{{"b", "1"}}, awkward_kernel()}}),
                  InputError);
}

TEST_SUITE("long" * doctest::skip()) {
  TEST_CASE("explore: other dtypes and samplers run in the browser, and f64 says why it cannot") {
    check_fills(
        {"uniform --dtype bf16 -n 4099", "gamma shape=0.3 -n 4099", "bernoulli p=0.1 -n 4099"},
        "fill");
    check_fills({"normal --dtype f64"}, "unable");
  }

  TEST_CASE("explore: a page reads each fp8, and the browser's bytes equal the CPU's") {
    for (const auto& [fill, range] : {std::pair("x=-430 --dtype e4m3", "-448 -416"),
                                      std::pair("x=-1.9 --dtype e5m2", "-2 -1.75")}) {
      Sandbox box;
      make_page(box, fmt::format("stochastic_round {} -n 999 --line-size 4", fill));
      check_in_browser(box, "range", range);
    }
  }

  TEST_CASE("explore: every distribution has the CPU's bytes in the browser") {
    check_fills(each_distribution(" --line-size 1"), "equal");
  }
}

}  // namespace
}  // namespace variate::test
