#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/tools/program.hpp"
#include "tools/cli/commands/chunks.hpp"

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
  CHECK(box.variate(order + " --first 1").err.c_str() == doctest::Contains("write --size 1x5"));
  CHECK(box.output(order + " --first 5") == box.output(order + " -n 5 --first 5"));
}

TEST_CASE("a table of records is no batch of vectors, and its columns are offered") {
  Sandbox box;
  box.write("named.csv", "id,weight\n101,0\n102,0.25\n");
  box.write("bare.csv", "102,0\n101,0.25\n");
  for (const std::string param : {"choice p", "categorical logits", "discrete weights",
                                  "dirichlet alpha", "multinomial n=3 pvals"}) {
    const Result named = box.variate("sample " + param + "=@named.csv");
    CHECK(named.status == 2);
    CHECK(named.err.c_str() == doctest::Contains("add ':id' or ':weight'"));
    CHECK(box.variate("sample " + param + "=@bare.csv").err.c_str() ==
          doctest::Contains("add ':1' or ':2'"));
  }
  CHECK(box.output("sample discrete weights=@named.csv:weight -n 3") == "1\n1\n1\n");

  const std::string greedy = "sample categorical temperature=0 logits=@";
  box.write("batch.txt", "0.5 9.5 2.5\n7.5 3.5 -inf\n");
  CHECK(box.output(greedy + "batch.txt") == "1\n0\n");
  box.write("batch.csv", "id,a,b\n101,1,9\n102,7,3\n");
  CHECK(box.output(greedy + "batch.csv:2-3") == "1\n0\n");
}

TEST_CASE("labelled weights and a covariance with row names are read") {
  Sandbox box;
  box.write("items.csv", "item,weight\ntea,3\ncake,4\n");
  CHECK(box.output("sample discrete weights=@items.csv -n 50 --seed 1") ==
        box.output("sample discrete weights=3,4 -n 50 --seed 1"));
  box.write("cov.csv", ",x,y\nx,2,1\ny,1,3\n");
  const std::string line = "sample multivariate_normal mean=1,2 -n 2 --seed 1 cov=";
  CHECK(box.output(line + "@cov.csv") == box.output(line + "2,1;1,3"));
}

TEST_CASE("sample and bench --json say what was read from each file") {
  Sandbox box;
  box.write("series.csv", "0\n0.5\n0.25\n0.25\n");
  CHECK(box.variate("sample discrete weights=@series.csv --seed 1").err ==
        "variate: weights is 4 numbers from 'series.csv': lines 1 to 4 of column 1; no header\n");
  box.write("sales.csv", "Sales\nitem,price,sold\ntea,3,120\ncake,4,45\n");
  box.python("np.save('scale.npy', np.ones((3, 1), 'f4'))");
  const std::string fill = "normal loc=@sales.csv:sold scale=@scale.npy --device cpu";
  CHECK(box.variate("sample " + fill + " -o a.npy").err.c_str() ==
        doctest::Contains(
            "variate: loc is 2 numbers from 'sales.csv': lines 3 to 4 of column 3 'sold'; "
            "a title on line 1; a header on line 2\n"
            "variate: scale is 3 x 1 f32 values from 'scale.npy'\n"));
  box.write("bench.json", box.output("bench " + fill + " -n 3x2 --json"));
  box.python(R"(
import json
assert json.load(open('bench.json'))['files'] == {
    'loc': {'path': 'sales.csv', 'shape': [2], 'first_line': 3, 'last_line': 4, 'title_lines': [1],
            'header_line': 2, 'columns': [{'number': 3, 'name': 'sold'}]},
    'scale': {'path': 'scale.npy', 'shape': [3, 1]}}
)");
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
