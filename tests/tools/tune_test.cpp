#include <doctest/doctest.h>

#include "tests/tools/program.hpp"

namespace variate::test {
namespace {

std::string tuning_after(const std::string& label, const std::string& report) {
  const std::size_t start = report.find("--line-size", report.find(label));
  return report.substr(start, report.find_first_of(":\n", start) - start);
}

TEST_CASE("a later process uses the tuning that was found, and gives the same values") {
  Sandbox box;
  box.environment["VARIATE_CACHE_DIR"] = box.path("cache");
  const std::string fill = " uniform --device cpu -n 1000 --seed 1";
  const std::string before = box.output("sample --digest" + fill);
  const std::string source = box.output("emit --target ir" + fill);
  const std::string report = box.output("tune --seconds 1" + fill);
  CHECK(tuning_after("tuning", box.output("bench" + fill)) == tuning_after("best", report));
  CHECK(box.output("sample --digest" + fill) == before);
  CHECK(box.output("emit --target ir" + fill) == source);
  box.output("emit --target ir " + tuning_after("best", report) + fill);
  box.output("cache clear");
  CHECK(tuning_after("tuning", box.output("bench" + fill)) == tuning_after("default", report));

  CHECK(box.variate("tune --seconds -1" + fill).status == 2);
  CHECK(box.variate("tune --unroll 2" + fill).status == 2);
}

}  // namespace
}  // namespace variate::test
