#include "variate/codegen/llvm/transpose.hpp"

#include <algorithm>
#include <bit>

namespace variate::codegen::llvm {
namespace {

/// Interleaves a power of two of vectors, each run of `block` elements apart from the others. Each
/// shuffle is an unpack or a two-register permute. LLVM does worse when given one big shuffle.
std::vector<Value> zip(Builder& code, std::vector<Value> vectors, int block) {
  const std::size_t half = vectors.size() / 2;
  const int count = vectors.front().type.count;
  for (std::size_t run = 1; run < vectors.size(); run *= 2) {
    std::vector<Value> zipped;
    for (std::size_t i = 0; i < half; ++i) {
      for (int start : {0, block / 2}) {
        zipped.push_back(code.shuffle(vectors[i], vectors[i + half], count, [&](int j) {
          return j % 2 * count + j / block * block + start + j % block / 2;
        }));
      }
    }
    vectors = std::move(zipped);
  }
  return vectors;
}

/// Packs neighbouring narrow columns into words, low end first. Narrow values are mostly cut from
/// 32-bit ones, so this spares both the narrowing and the shuffles of bytes.
std::vector<Value> pack_into_words(Builder& code, const std::vector<Value>& columns) {
  const int bits = columns.front().type.bits;
  int group = 1;
  while (group * bits < 32 && static_cast<int>(columns.size()) % (2 * group) == 0) {
    group *= 2;
  }
  if (group == 1) {
    return columns;
  }
  std::vector<Value> words;
  for (std::size_t i = 0; i < columns.size(); i += group) {
    Value word = code.resize(columns[i], 32);
    for (int k = 1; k < group; ++k) {
      const int shift = k * bits;
      word = code.binary("or", word, code.binary("shl", code.resize(columns[i + k], 32), shift));
    }
    words.push_back(code.resize(word, group * bits));
  }
  return words;
}

Value load_column(Builder& code, const std::vector<Value>& addresses, Type element, int column) {
  Value result = poison(element.times(static_cast<int>(addresses.size())));
  for (int lane = 0; lane < result.type.count; ++lane) {
    const Value address = code.offset(addresses[lane], element, constant(int64, column));
    result = code.insert(result, code.load(element, address), lane);
  }
  return result;
}

/// Loads `width` columns from `first` on, where `width` is a power of two. The rows are stacked so
/// that what is left is to transpose squares, none of which crosses a 128-bit boundary.
std::vector<Value> load_block(Builder& code, const std::vector<Value>& addresses, Type element,
                              int first, int width) {
  std::vector<Value> stacks;
  for (int stack = 0; stack < width; ++stack) {
    std::vector<Value> rows;
    for (std::size_t lane = stack; lane < addresses.size(); lane += width) {
      const Value address = code.offset(addresses[lane], element, constant(int64, first));
      rows.push_back(code.load(element.times(width), address));
    }
    stacks.push_back(code.concatenate(rows));
  }
  return zip(code, stacks, width);
}

}  // namespace

Value columns_to_rows(LaneBuilder& code, std::vector<Value> columns) {
  columns = pack_into_words(code, columns);
  const int lanes = columns.front().type.count;
  const int width = static_cast<int>(columns.size());
  const int block = 128 / columns.front().type.bits;
  if (!code.target().predicated && std::has_single_bit(columns.size()) && width > 1 &&
      block < lanes) {
    // Rows are first made within each 128 bits: without two-register permutes, that halves the
    // work.
    const Value all = code.concatenate(zip(code, columns, block));
    return code.shuffle(all, poison(all.type), lanes * width, [&](int i) {
      const int part = i / block;
      return part % width * lanes + part / width * block + i % block;
    });
  }
  if (std::has_single_bit(columns.size())) {
    return code.concatenate(zip(code, columns, lanes));
  }
  const Value all = code.concatenate(columns);
  return code.shuffle(all, poison(all.type), lanes * width,
                      [&](int i) { return i % width * lanes + i / width; });
}

Value flags_to_bytes(LaneBuilder& code, const std::vector<Value>& flags) {
  const Value zero = constant(int32.times(code.lanes()), 0);
  std::vector<Value> words(flags.size() / 4, zero);
  for (std::size_t k = 0; k < flags.size(); ++k) {
    const Value one = constant(zero.type, u64{1} << (k % 4 * 8));
    const Value byte = code.select(code.to_condition(flags[k]), one, zero);
    words[k / 4] = code.binary("or", words[k / 4], byte);
  }
  const Value rows = columns_to_rows(code, words);
  return code.bitcast(rows, int8.times(rows.type.bytes()));
}

std::vector<Value> rows_to_columns(Builder& code, const Value& rows, int width) {
  if (width == 1) {
    return {rows};
  }
  std::vector<Value> columns;
  columns.reserve(width);
  for (int column = 0; column < width; ++column) {
    columns.push_back(code.shuffle(rows, poison(rows.type), rows.type.count / width,
                                   [&](int lane) { return lane * width + column; }));
  }
  return columns;
}

std::vector<Value> transpose_squares(Builder& code, const std::vector<Value>& vectors) {
  return zip(code, vectors, 4);
}

std::vector<Value> load_columns(Builder& code, const std::vector<Value>& addresses, Type element,
                                int width) {
  const int widest_block = std::min(128 / element.bits, static_cast<int>(addresses.size()));
  std::vector<Value> columns;
  for (int first = 0; first < width; first = static_cast<int>(columns.size())) {
    const auto fits = static_cast<unsigned>(std::min(width - first, widest_block));
    const int block = static_cast<int>(std::bit_floor(fits));
    if (block == 1) {
      columns.push_back(load_column(code, addresses, element, first));
    } else {
      const std::vector<Value> loaded = load_block(code, addresses, element, first, block);
      columns.insert(columns.end(), loaded.begin(), loaded.end());
    }
  }
  return columns;
}

}  // namespace variate::codegen::llvm
