#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/tools/program.hpp"
#include "tools/cli/chunks.hpp"

namespace variate::test {
namespace {

TEST_CASE("lists and files broadcast, and give the size where there is none") {
  Sandbox box;
  box.write("means.csv", "mean\r\n1.5\r\n-2\r\n");
  CHECK(box.output("sample normal loc=@means.csv scale=0 --seed 1") == "1.5\n-2\n");
  CHECK(box.output("sample normal loc=1,2,3 scale=0 -n 2x3 --seed 1") == "1 2 3\n1 2 3\n");
  CHECK(box.output("sample normal loc=1;2 scale=0 -n 2x3 --seed 1") == "1 1 1\n2 2 2\n");
  CHECK(box.output("sample multivariate_normal mean=1,2 cov=0,0,0,0 -n 2 --seed 1") ==
        "1 2\n1 2\n");
  CHECK(box.output("sample categorical logits=1,9,2;7,3,-inf temperature=0 --seed 1") == "1\n0\n");
}

TEST_CASE("--first counts whole vectors") {
  Sandbox box;
  const std::string line = "sample dirichlet alpha=1,2,3 --seed 1";
  CHECK(box.output(line + " -n 3") ==
        box.output(line + " -n 1") + box.output(line + " -n 2 --first 1"));
}

TEST_CASE("--first slices a permutation anywhere, and choice only between its draws") {
  Sandbox box;
  const std::string order = "sample permutation n=5 --seed 1";
  CHECK(box.output(order) == box.output(order + " -n 2") + box.output(order + " -n 3 --first 2"));
  for (const std::string& line : {order, std::string("sample choice p=1,2,3,4,5,6 --seed 1")}) {
    CHECK(box.output(line + " -n 2x5") ==
          box.output(line + " -n 1x5") + box.output(line + " -n 1x5 --first 1"));
  }
  const Result inside = box.variate("sample choice p=1,2,3,4,5,6 -n 5 --first 1");
  CHECK(inside.status == 2);
  CHECK(inside.err.c_str() == doctest::Contains("write --size 1x5"));
}

TEST_CASE("parameters keep their places where an output is made in chunks") {
  Sandbox box;
  const u64 long_row = cli::chunk_bytes / 4 + 5;
  box.python(
      fmt::format("np.save('long.npy', np.arange({0}, dtype='>i4'))\n"
                  "np.save('tall.npy', np.asfortranarray(np.arange(1400.0).reshape(700, 2, 1)))",
                  long_row));
  box.output(fmt::format("sample normal loc=@long.npy scale=0 -n 2x{} -o a.npy", long_row));
  box.output("sample normal loc=@tall.npy scale=0 -n 700x2x1001 -o b.npy");
  box.python(
      "assert (np.load('a.npy') == np.load('long.npy')).all()\n"
      "assert (np.load('b.npy') == np.load('tall.npy')).all()");
}

}  // namespace
}  // namespace variate::test
