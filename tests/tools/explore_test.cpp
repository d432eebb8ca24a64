// The explorer's pages, in a real browser.

#include "variate/runtime/explore.hpp"

#include <doctest/doctest.h>

#include "tests/tools/outside.hpp"

namespace variate::test {
namespace {

void check_in_browser(Sandbox& box, const std::string& expectation) {
  if (has_program(box, "node") && has_program(box, "chromium") &&
      has_npm_package("puppeteer-core")) {
    std::string chromium = run_outside(box, {"sh", "-c", "command -v chromium"}).out;
    chromium.pop_back();
    const Result result = run_outside(box, {"node", source_path("tests/tools/web/browser.mjs"),
                                            chromium, "page.html", expectation});
    CHECK_MESSAGE(result.status == 0, result.out, result.err);
  }
}

TEST_CASE("explore: a fill's page works, and the browser's bytes equal the CPU's") {
  Sandbox box;
  box.output("explore normal loc=100000 --seed 42 --first 5 -n 4099 -o page.html");
  check_in_browser(box, "fill");
}

TEST_CASE("explore: a kernel's page keeps an awkward name as text") {
  Sandbox box;
  box.write("page.html", explore({{{{awkward_name, awkward_name}}, awkward_kernel()}}));
  check_in_browser(box, awkward_name);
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
    Sandbox box;
    for (const char* fill :
         {"uniform --dtype bf16", "gamma shape=0.3", "poisson lam=20", "bernoulli p=0.1"}) {
      box.output(std::string("explore -n 4099 -o page.html ") + fill);
      check_in_browser(box, "fill");
    }
    box.output("explore normal --dtype f64 -o page.html");
    check_in_browser(box, "unable");
  }
}

}  // namespace
}  // namespace variate::test
