#include <doctest/doctest.h>

#include "tests/tools/program.hpp"

namespace variate {
namespace {

TEST_CASE("Sobol's points equal SciPy's, in all its dimensions and from any point on") {
  test::Sandbox sandbox;
  sandbox.output("sample uniform --engine sobol32 --dtype f64 -n 70x21201 -o wide.npy");
  sandbox.output("sample bits --engine sobol32 -n 3000x37 --first 1047000 -o far32.npy");
  sandbox.output("sample bits --engine sobol64 -n 3000x37 --first 1047000 -o far64.npy");
  sandbox.output("sample bits --engine sobol64 -n 2x21201 --first 1099511627775 -o deep.npy");
  sandbox.python(R"(
import warnings
import numpy as np
from scipy.stats import qmc
warnings.simplefilter("ignore")
assert np.array_equal(np.load("wide.npy"), qmc.Sobol(21201, scramble=False, bits=32).random(70))
far = qmc.Sobol(37, scramble=False, bits=32).fast_forward(1047000).random(3000)
assert np.array_equal(np.load("far32.npy") / 2**32, far)
assert np.array_equal(np.load("far64.npy") / 2.0**64, far)
# The Gray codes of 2^40 - 1 and 2^40 are 2^39 and 2^39 + 2^40.
vectors = qmc.Sobol(21201, scramble=False, bits=64)._sv
assert np.array_equal(np.load("deep.npy"), [vectors[:, 39], vectors[:, 39] ^ vectors[:, 40]])
)");
}

TEST_CASE("a kernel that uses published parameters names their makers and their licence") {
  test::Sandbox sandbox;
  const auto credits = [](const std::string& text, const std::string& makers) {
    return text.find(makers + ", BSD-3-Clause; see THIRD-PARTY-NOTICES.md") != std::string::npos;
  };
  CHECK(credits(sandbox.output("emit bits --target cuda --engine mtgp32"), "Matsumoto et al."));
  CHECK(credits(sandbox.output("emit normal --target llvm --engine scrambled_sobol64"), "Kuo"));
  sandbox.output("export bits --target wgsl --engine sobol32 --prefix k -o out");
  sandbox.output("explore bits --engine sobol32 -o page.html");
  for (const char* file : {"out/k.wgsl", "out/k.json", "page.html"}) {
    CHECK_MESSAGE(credits(sandbox.read(file), "Joe and Kuo"), std::string(file));
  }
  CHECK(sandbox.output("emit bits --target wgsl").find("BSD") == std::string::npos);
}

TEST_CASE("discrete takes a list of weights, an offset and a method") {
  test::Sandbox sandbox;
  CHECK(sandbox.output("sample discrete weights=0,2.5,0 offset=-8 -n 1x3 --seed 1") ==
        "-7 -7 -7\n");
  CHECK(sandbox.output("sample discrete weights=4 -n 2 --seed 1") == "0\n0\n");
  const std::string usual = "sample discrete weights=3,1,2 -n 99 --seed 1";
  CHECK(sandbox.output(usual) == sandbox.output(usual + " method=alias"));
  CHECK(sandbox.output(usual) != sandbox.output(usual + " method=cdf"));
}

TEST_CASE("bad weights and what an engine cannot do are refused before a file is made") {
  test::Sandbox sandbox;
  for (const auto& [line, words] : std::map<std::string, std::string>{
           {"discrete", "needs the parameter weights"},
           {"discrete weights=", "there are 0 weights"},
           {"discrete weights=1,,2", "weights[1]"},
           {"discrete weights=1,2,", "weights[2]"},
           {"discrete weights=1,nan", "weights[1] must be finite"},
           {"discrete weights=1,1 offset=255 --dtype u8", "weights[1] stands for 256"},
           {"discrete weights=1 method=alais", "did you mean 'alias'?"},
           {"gamma shape=2 --engine sobol32", "inverse CDFs alone"},
           {"uniform --engine sobol32 -n 4294967297", "has 2^32 points"},
           {"bits --engine threefry2x32_20 -n 1e10", "has 2^33 words"},
           {"bits --engine mtgp32 --stream 1", "has no stream 1"}}) {
    const test::Result result = sandbox.variate("sample " + line + " -o out.npy");
    INFO(line, ": ", result.err);
    CHECK(result.status == 2);
    CHECK(result.err.find(words) != std::string::npos);
    CHECK(sandbox.files().empty());
  }
}

}  // namespace
}  // namespace variate
