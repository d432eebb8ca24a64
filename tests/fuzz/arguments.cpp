// A command line, with a space between its words. It is read and checked, and never run.

#include "tests/fuzz/harness.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/cli/input/request.hpp"
#include "variate/distributions/model/param_text.hpp"

namespace variate::fuzz {
namespace {

std::vector<std::string> samples() {
  return {
      "--version",
      "sample --help",
      "sample normal loc=-1.5 scale=2e-3 -n 64x128 --seed 0xff --stream 7 --first 1e3 -o a.npy",
      "sample gamma shape=0.5,2,30 -n 4x3 --dtype bf16 --math fast --digest",
      "sample integers low=-9223372036854775808 high=9223372036854775807 endpoint=true --dtype i64",
      "sample multivariate_normal mean=0,1 cov=2,1;1,2 -n 5",
      "sample multinomial n=100 pvals=0.2,0.3,0.5 -n 2",
      "sample categorical logits=0.25,-1 -n 9",
      "sample binomial n=1000 p=0.3 --device cpu --threads 2",
      "sample uniform --engine sobol32 -n 8x3 --first 5",
      "sample bits --engine xorwow --seed=5",
      "emit poisson lam=40 --target ptx --arch sm_90 --line-size 4 --values-per-thread 16",
      "sample truncated_normal low=-1 high=inf",
      "sample dirichlet alpha=1,2,3",
      "sample permutation n=10",
      "bench beta a=1 b=2 --unroll 2 --workgroup-size 64 --json"};
}

void parse(std::string_view line) {
  std::string words(line);
  std::vector<const char*> argv = {"variate", words.c_str()};
  for (char& letter : words) {
    if (letter == ' ') {
      letter = '\0';
      argv.push_back(&letter + 1);
    }
  }
  const cli::Call call = cli::parse_command_line(static_cast<int>(argv.size()), argv.data());
  if (call.run == nullptr) {
    return;
  }
  const cli::Request request = cli::make_request(call.arguments);
  require(request.count == element_count(request.shape), "the count is that of the shape");
  require(request.count <= u64{INT64_MAX} / size_of(request.dtype), "its bytes fit an i64");
  require_one_line(sampling::call_text(request.distribution));
}

bool accepts(std::string_view line) {
  // That would name a file of this machine. Files have harnesses of their own.
  const bool names_a_file = line.find("=@") != std::string_view::npos;
  return !names_a_file && succeeds<InputError>([&] { parse(line); });
}

}  // namespace

const Harness arguments = {"arguments", samples, accepts};

}  // namespace variate::fuzz
