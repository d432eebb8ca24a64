#include <algorithm>

#include <doctest/doctest.h>

#include "tests/tools/program.hpp"

namespace variate::test {
namespace {

struct Refusal {
  const char* line;
  const char* message;
};

void check_refusals(std::initializer_list<Refusal> refusals, const std::string& ending = "") {
  Sandbox box;
  box.write("old.npy", "old");
  for (const Refusal& refusal : refusals) {
    const Result result = box.variate(refusal.line + ending);
    INFO(std::string(refusal.line), " gave ", result.err);
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    CHECK(std::ranges::count(result.err, '\n') == 1);
    CHECK(result.err.find(refusal.message) != std::string::npos);
    CHECK(box.files() == Words{"old.npy"});
    CHECK(box.read("old.npy") == "old");
  }
}

/// Opening this device would be another error, so these are shown to be caught before it.
const char* const onto_old_file = " -o old.npy --device cuda:999";

TEST_CASE("an unknown name gets the nearest one") {
  check_refusals({{"smaple normal", "did you mean 'sample'?"},
                  {"--versoin", "did you mean '--version'?"},
                  {"sample normal --sede 1", "did you mean '--seed'?"},
                  {"sample normal --dtpye=f32", "did you mean '--dtype'?"},
                  {"sample nromal", "did you mean 'normal'?"},
                  {"sample normal scael=1", "did you mean 'scale'?"},
                  {"sample normal --dtype bf61", "did you mean 'bf16'?"},
                  {"sample normal --device refrence", "did you mean 'reference'?"},
                  {"sample normal --engine philox", "did you mean 'philox4x32_10'?"},
                  {"sample normal --math fats", "did you mean 'fast'?"},
                  {"emit normal --target cdua -o old.npy", "did you mean 'cuda'?"},
                  {"list gama", "did you mean 'gamma'?"},
                  {"cache stat", "did you mean 'stats'?"},
                  {"sample nor\nmal", "'nor\\x0amal'"}});
}

TEST_CASE("wrong usage is refused") {
  check_refusals({{"", "name a command"},
                  {"sample", "name a distribution"},
                  {"sample normal --seed", "--seed needs a value"},
                  {"sample normal --seed= 3", "'--seed=' needs a value"},
                  {"sample normal --seed 1 --seed 2", "--seed is given more than once"},
                  {"sample normal --digest -o old.npy", "leave out either"},
                  {"emit normal", "needs a target"},
                  {"bench normal -n 0", "--size of 1 or more"},
                  {"cache", "needs an action"},
                  {"devices cpu", "one word too many"}});
}

TEST_CASE("an option or an equals sign is not taken for a value") {
  check_refusals({{"export uniform --target cuda -o --functions-only", "--output needs a value"},
                  {"emit uniform --target ir -o --line-info", "not '--line-info'"},
                  {"emit uniform --target ir -o -h", "not '-h'"},
                  {"sample uniform -o =a.npy", "not '=a.npy'"},
                  {"sample uniform -o=a.npy", "'-o=a.npy' has '=' after one dash"},
                  {"sample uniform -output=a.npy", "has '=' after one dash"}});
  Sandbox box;
  box.output("sample uniform -o ./--a=1.npy");
  box.output("sample uniform --output=b=1.npy");
  CHECK(box.files() == Words{"--a=1.npy", "b=1.npy"});
}

TEST_CASE("an architecture that would change nothing is refused") {
  check_refusals({{"emit uniform --target cuda --arch bogus", "leave out 'bogus'"},
                  {"emit uniform --target cuda --arch sm_90 --line-info", "leave out 'sm_90'"},
                  {"emit uniform --target hip --arch bogus", "leave out 'bogus'"},
                  {"emit uniform --target ir --arch bogus", "leave out 'bogus'"}});
}

TEST_CASE("a bad parameter is refused") {
  check_refusals({{"sample normal scale=-1", "scale must be finite and 0 or more, not -1"},
                  {"sample normal loc=nan", "loc must be finite"},
                  {"sample normal loc=1e999", "loc must be finite"},
                  {"sample normal loc=1 loc=1", "loc is given more than once"},
                  {"sample normal loc=", "loc must be a number"},
                  {"sample normal loc=1.5x", "loc must be a number"},
                  {"sample normal loc=--1", "loc must be a number"},
                  {"sample normal loc", "NAME=VALUE"},
                  {"sample normal =1", "NAME=VALUE"},
                  {"sample normal loc=1,2 -n 3", "loc of shape 2 does not broadcast"},
                  {"sample normal scale=1,-2", "scale[1] must be finite and 0 or more"},
                  {"sample normal loc=1,2;3", "the rows of loc differ in length"},
                  {"sample normal loc=;", "loc has an empty row"},
                  {"sample normal loc=1,2;x,3", "loc[1, 0] must be a number"},
                  {"sample permutation n=3,4", "must be one number"},
                  {"sample categorical logits=-inf,-inf", "all -inf"},
                  {"sample dirichlet alpha=1,2;3,4 -n 3", "alpha is for 2 samples"},
                  {"sample choice p=1,0,2 -n 3", "too few to draw 3 without replacement"},
                  {"sample multinomial n=3 pvals=0.2,0.2", "pvals sums to 0.4, not 1"},
                  {"sample normal loc=@missing.npy", "missing.npy"},
                  {"sample normal --dtype i32", "cannot be sampled as i32"}},
                 onto_old_file);
}

TEST_CASE("a bad size, seed or tuning is refused") {
  check_refusals({{"sample normal -n -5", "--size must be whole"},
                  {"sample normal -n 1.5", "--size must be whole"},
                  {"sample normal -n 10k", "--size must be whole"},
                  {"sample normal -n 3x", "--size must be whole"},
                  {"sample normal -n 18446744073709551616", "overflows"},
                  {"sample normal -n 4294967296x4294967296", "overflows"},
                  {"sample normal -n 0x1e18x1e18", "overflows"},
                  {"sample normal -n 3e18", "overflows"},
                  {"sample normal -n 1e30x\n", "--size 1e30 overflows"},
                  {"sample normal -n 2 --first 0xffffffffffffffff", "past the index 2^64"},
                  {"sample normal -n 1x4 --first 0x4000000000000000", "past the index 2^64"},
                  {"sample normal --seed -1", "--seed must be"},
                  {"sample normal --seed 18446744073709551616", "--seed must be"},
                  {"sample normal --stream 0x1g", "--stream must be"},
                  {"sample normal --line-size 0", "--line-size must be"},
                  {"sample normal --values-per-thread 0", "--values-per-thread must be"},
                  {"sample normal --unroll 0", "--unroll must be"},
                  {"sample normal --workgroup-size 0", "--workgroup-size must be"},
                  {"sample normal --threads 0", "--threads must be"},
                  {"sample normal --unroll 4294967297", "too large"},
                  {"sample normal --line-size 17", "line size cannot be 17"},
                  {"sample normal --line-size 4 --values-per-thread 6", "does not divide"}},
                 onto_old_file);
}

TEST_CASE("a bad path is refused") {
  check_refusals({{"sample normal -o a.npz", ".npy, .csv, .txt, .bin"},
                  {"sample normal -o missing/a.npy", "'missing' does not exist"},
                  {"sample normal -o old.npy/a.npy", "Not a directory"},
                  {"sample normal -o .", "is a folder"},
                  {"emit normal --target ir -o missing/a.ir", "'missing' does not exist"}},
                 " --device cuda:999");
}

}  // namespace
}  // namespace variate::test
