#include <algorithm>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/tools/program.hpp"
#include "tools/cli/commands/chunks.hpp"
#include "variate/runtime/support/hash.hpp"
#include "variate/variate.hpp"

namespace variate::test {
namespace {

/// From one fill, with no chunks.
std::string library_bytes(const Distribution& distribution, DType dtype, u64 size, Key key,
                          u64 first = 0, std::string_view device = "reference") {
  const AnyBuffer buffer = Device::open(device).empty(dtype, size);
  fill(buffer, distribution, key, {.first = first});
  std::string bytes(buffer.size_bytes(), '\0');
  buffer.read_bytes(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

Distribution distribution_for(DType dtype) {
  if (dtype == DType::boolean) {
    return Bernoulli{};
  }
  if (is_fp8(dtype)) {
    return StochasticRound{430};
  }
  return is_float(dtype) ? Distribution(Normal{}) : Distribution(Bits{});
}

TEST_CASE("every format holds the library's values, as NumPy reads it") {
  Sandbox box;
  for (const DType dtype : all_dtypes) {
    const Distribution distribution = distribution_for(dtype);
    const std::string name(name_of(dtype));
    const std::string line =
        fmt::format("sample {}{} --dtype {} -n 2x3x7 --seed 5 --device reference",
                    distribution.family().name(), is_fp8(dtype) ? " x=430" : "", name);
    for (const char* extension : {"npy", "csv", "txt", "bin"}) {
      CHECK(box.output(fmt::format("{} -o {}.{}", line, name, extension)).empty());
    }
    const std::string expected = library_bytes(distribution, dtype, 42, {.seed = 5});
    CHECK(box.read(name + ".bin") == expected);
    CHECK(box.output(line + " -o -") == expected);
    CHECK(box.output(line) == box.read(name + ".txt"));
  }
  box.python(R"(
import glob, io
names = [path[:-4] for path in glob.glob('*.npy')]
assert len(names) == 15
neighbours = {'e4m3': {0x7d: 416, 0x7e: 448}, 'e5m2': {0x5e: 384, 0x5f: 448}}
for name in names:
    special = {'bool': '?', 'bf16': 'u2', 'e4m3': 'V1', 'e5m2': 'V1'}
    dtype = np.dtype(special.get(name) or name[0] + str(int(name[1:]) // 8))
    expected = np.fromfile(name + '.bin', dtype).reshape(2, 3, 7)
    array = np.load(name + '.npy')
    assert array.dtype == dtype and np.array_equal(array, expected), name
    assert (len(open(name + '.npy', 'rb').read()) - array.nbytes) % 64 == 0, name
    if name in neighbours:
        expected = np.vectorize(neighbours[name].get, 'f')(expected.view('u1'))
    for extension, separator in (('.csv', ','), ('.txt', ' ')):
        as_text = 'f4' if name == 'bf16' else expected.dtype
        text = np.loadtxt(name + extension, as_text, delimiter=separator)
        if name == 'bf16':
            bits = text.view('u4')
            text = (bits + 0x7fff + (bits >> 16 & 1)) >> 16
        assert np.array_equal(text, expected.reshape(6, 7)), name + extension
)");
}

TEST_CASE("one axis prints a value a line, and an empty array is still an array") {
  Sandbox box;
  const std::string line = "sample normal loc=0.1 scale=0 --seed 1 --device reference ";
  CHECK(box.output(line + "-n 3") == "0.1\n0.1\n0.1\n");
  CHECK(box.output(line + "-n 1x3 --dtype f16") == "0.1 0.1 0.1\n");
  CHECK(box.output(line + "--dtype bf16") == "0.1\n");
  CHECK(box.output(line + "-n 0").empty());
  box.output(line + "-n 0 -o none.npy");
  box.output(line + "-n 3x0 -o rows.npy");
  box.output(line + "-n 1e1 -o ten.npy");
  box.python(R"(
assert [np.load(name + '.npy').shape for name in ('none', 'rows', 'ten')] == [(0,), (3, 0), (10,)]
)");
}

TEST_CASE("chunks leave no seam in the bytes, the digest or the rows") {
  Sandbox box;
  const u64 chunk = cli::chunk_bytes / sizeof(float);
  for (const u64 size : {chunk - 1, chunk, chunk + 1, 3 * chunk + 5}) {
    const std::string line = fmt::format("sample normal -n {} --first 3 --seed 9", size);
    const std::string expected = library_bytes(Normal{}, DType::f32, size, {.seed = 9}, 3, "cpu");
    CHECK(bool{box.output(line + " -o -") == expected});
    runtime::Hasher hasher;
    hasher.add(expected);
    CHECK(box.output(line + " --digest") == hasher.digest().hex() + "\n");
  }
  box.output("sample normal -n 1101x1000 --seed 9 -o rows.csv");
  box.output("sample normal -n 1101x1000 --seed 9 -o rows.npy");
  box.python(
      "assert np.array_equal(np.loadtxt('rows.csv', 'f4', delimiter=','), np.load('rows.npy'))");
}

TEST_CASE("--first counts along the first axis, up to the last index") {
  Sandbox box;
  const std::string line = "sample gamma shape=2.5 --seed 3 --device reference ";
  CHECK(box.output(line + "-n 4x3x5") + box.output(line + "-n 6x3x5 --first 4") ==
        box.output(line + "-n 10x3x5"));

  const Key key{.seed = ~u64{0}, .stream = 0xfedcba9876543210};
  const std::string keyed =
      "sample bits --seed 18446744073709551615 --stream 0xfedcba9876543210 --device reference -o "
      "- ";
  CHECK(box.output(keyed + "-n 2x3 --first 1431655765") ==
        library_bytes(Bits{}, DType::u32, 6, key, 0xffffffff));
  CHECK(box.output(keyed + "-n 2 --first 0xfffffffffffffffe") ==
        library_bytes(Bits{}, DType::u32, 2, key, ~u64{1}));
}

TEST_CASE("neither the device nor the tuning changes the digest") {
  Sandbox box;
  const std::string line = "sample uniform low=-1 high=3 -n 20001 --seed 8 --digest ";
  CHECK(box.output(line + "--device reference") ==
        box.output(line + "--device cpu --threads 3 --line-size 2 --values-per-thread 6 "
                          "--unroll 3 --workgroup-size 32"));
}

TEST_CASE("a fresh seed is shown, and repeats the values") {
  Sandbox box;
  const std::string line = "sample bits -n 8 --device reference";
  const Result fresh = box.variate(line);
  const std::string seed = fresh.err.substr(fresh.err.find("--seed"));
  const Result again = box.variate(line + " " + seed.substr(0, seed.find('\n')));
  CHECK(again.out == fresh.out);
  CHECK(again.err.empty());
  CHECK(box.output(line) != fresh.out);
}

TEST_CASE("the summary has the moments of all the values, and no bar off a terminal") {
  Sandbox box;
  const Result result = box.variate("sample normal loc=3 scale=2 -n 3e6 --seed 1 -o a.npy");
  CHECK(result.err.find_first_of("\r\x1b") == std::string::npos);
  box.write("summary", result.err);
  box.python(R"(
values = np.load('a.npy').astype('f8')
rows = {line.split()[0]: line.split()[1:] for line in open('summary') if line.strip()}
assert rows['mean'] == ['%.5g' % values.mean()], rows
assert rows['deviation'] == ['%.5g' % values.std()], rows
assert rows['range'] == ['%.5g' % values.min(), 'to', '%.5g' % values.max()], rows
)");
}

TEST_CASE("a second run compiles nothing") {
  Sandbox box;
  box.environment = {{"VARIATE_CACHE_DIR", box.path("cache")}, {"VARIATE_NO_COMPILE", "1"}};
  const Result cold = box.variate("sample normal --seed 1 -o a.npy");
  CHECK(cold.status == 1);
  CHECK(cold.err.find("VARIATE_NO_COMPILE") != std::string::npos);
  CHECK(!std::filesystem::exists(box.path("a.npy")));

  box.environment["VARIATE_NO_COMPILE"] = "";
  box.output("sample normal --seed 1");
  box.environment["VARIATE_NO_COMPILE"] = "1";
  box.output("sample normal loc=2 scale=5 -n 7x9 --first 3 --seed 2 --stream 4 -o a.npy");

  CHECK(box.output("cache path") == box.path("cache").string() + "\n");
  CHECK(box.output("cache stats").find("entries  1\n") != std::string::npos);
  box.output("cache clear");
  CHECK(box.variate("sample normal --seed 1").status == 1);
}

TEST_CASE("memory stays under 400 MB, even for one row of 2 GB") {
  // A child's peak starts at its parent's size, so the parent must be smaller than this program.
  Sandbox box;
  box.environment["PROGRAM"] = VARIATE_PROGRAM;
  box.python(R"(
import os, resource, subprocess
words = "sample bits -n 1x5e8 --seed 1 -o -".split()
subprocess.run([os.environ["PROGRAM"], *words], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
assert peak < 400e6, peak
)");
}

}  // namespace
}  // namespace variate::test
