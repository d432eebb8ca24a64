// A parameter's file, as .npy or as text.

#include <fmt/core.h>

#include "tests/fuzz/harness.hpp"
#include "tools/cli/input/array_file.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::fuzz {
namespace {

using namespace std::string_literals;

std::string npy_file(std::string_view descr, bool is_fortran_order, std::string_view shape,
                     std::size_t bytes) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", descr,
                  is_fortran_order ? "True" : "False", shape);
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header +
         std::string(bytes, '\1');
}

std::vector<std::string> npy_samples() {
  return {npy_file("<f8", false, "3,", 24),
          npy_file(">i2", true, "2, 3, 2", 24),
          npy_file("|b1", false, "", 1),
          npy_file("<f2", true, "2L, 2L", 8),
          npy_file("<u8", true, "0, 7000", 0),
          npy_file("<f16", false, "1,", 0) + "\0\0\0\0\0\0\0\x80\xff\x3f\0\0\0\0\0\0"s};
}

std::vector<std::string> text_samples() {
  return {"0.25\n0.5\n1e-3\n",
          "a,b\r\n1,2.5\r\n3,-4\r\n",
          "\xef\xbb\xbfWeights\n\"x\";\"y\"\n1,5;\"2\"\n0,25;7\n",
          "# a table\n\t1\t2\n\t3\t\xe2\x88\x92.5\n",
          "weight\n1,05\n2\n",
          "Sales\n\nitem,note,sold\ntea,\"two\nlines\",3\ncake,x,4\n",
          "| a | b |\n| 1 | 2 |\n",
          ",0\n0,0.5\n1,0.25\n",
          "18446744073709551615 0x10 3",
          "\xff\xfe"
          "1\0\n\0"
          "2\0"s};
}

Array read(std::string_view bytes) {
  const std::string path = scratch_folder() + "/array";
  write_file(path, bytes);
  return cli::read_array(path).array;
}

void check(const Array& array) {
  require(array.size() == element_count(array.shape()), "it has the elements of its shape");
  for (u64 place = 0; place < array.size(); ++place) {
    const bool is_outside = array[place] < array.least() || array[place] > array.greatest();
    require(!is_outside, "each element is within the array's range");
  }
}

bool accepts(std::string_view bytes) {
  return succeeds<InputError>([&] { check(read(bytes)); });
}

}  // namespace

const Harness npy = {"npy", npy_samples, accepts};
const Harness text = {"text", text_samples, accepts};

}  // namespace variate::fuzz
