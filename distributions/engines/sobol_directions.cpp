#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include <fmt/core.h>

#include "variate/distributions/engines/data/data.hpp"
#include "variate/distributions/engines/device_table.hpp"
#include "variate/distributions/engines/sobol.hpp"

namespace variate {
namespace {

class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  /// Low bits first.
  u64 take(int count) {
    u64 value = 0;
    for (int k = 0; k < count; ++k, ++place_) {
      value |= u64{(static_cast<u8>(bytes_.at(place_ / 8)) >> (place_ % 8)) & 1U} << k;
    }
    return value;
  }

 private:
  std::string_view bytes_;
  std::size_t place_ = 0;
};

/// Reads one dimension's polynomial and first numbers, and goes on by Sobol's recurrence.
std::array<u64, 64> read_vectors(BitReader& data) {
  const int degree = static_cast<int>(data.take(5));
  std::array<u64, 64> v{};
  const u64 inner_terms = degree == 0 ? 0 : data.take(degree - 1);
  for (int k = 0; k < 64; ++k) {
    if (k < degree || degree == 0) {
      v[k] = (2 * (degree == 0 ? 0 : data.take(k)) + 1) << (63 - k);
      continue;
    }
    v[k] = v[k - degree] ^ (v[k - degree] >> degree);
    for (int back = 1; back < degree; ++back) {
      v[k] ^= ((inner_terms >> (degree - 1 - back)) & 1) * v[k - back];
    }
  }
  return v;
}

void append(std::vector<u32>& table, DType word, u64 value) {
  table.push_back(static_cast<u32>(value));
  if (word == DType::u64) {
    table.push_back(static_cast<u32>(value >> 32));
  }
}

std::vector<u32> standard_table(DType word, u64 dimensions) {
  BitReader data(engine_data::joe_kuo());
  std::vector<u32> table;
  for (u64 dimension = 0; dimension < dimensions; ++dimension) {
    const std::array<u64, 64> vectors = read_vectors(data);
    for (int k = 0; k < bits_of(word); ++k) {
      append(table, word, vectors[k] >> (64 - bits_of(word)));
    }
    append(table, word, 0);
  }
  return table;
}

template <class Word>
std::function<std::vector<u32>()> own_table(std::span<const Word> vectors,
                                            std::span<const Word> constants) {
  constexpr std::size_t width = 8 * sizeof(Word);
  constexpr std::size_t most_dimensions = 1 << 20;
  const std::size_t dimensions = vectors.size() / width;
  if (dimensions < 1 || dimensions > most_dimensions || vectors.size() % width != 0 ||
      (!constants.empty() && constants.size() != dimensions)) {
    throw InputError(
        fmt::format("{} direction vectors and {} constants do not make whole dimensions; give "
                    "{} vectors for each of 1 to {}, and one constant for each or none",
                    vectors.size(), constants.size(), width, most_dimensions));
  }
  std::vector<u32> table;
  for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
    for (const Word vector : vectors.subspan(dimension * width, width)) {
      append(table, dtype_of<Word>(), vector);
    }
    append(table, dtype_of<Word>(), constants.empty() ? 0 : constants[dimension]);
  }
  return [table = std::move(table)] { return table; };
}

}  // namespace

struct SobolDirections::Copies : sampling::DeviceTable {
  using DeviceTable::DeviceTable;
};

SobolDirections::SobolDirections(DType word, u64 dimensions,
                                 std::function<std::vector<u32>()> build)
    : word_(word), dimensions_(dimensions), copies_(std::make_shared<Copies>(std::move(build))) {}

SobolDirections::SobolDirections(std::span<const u32> vectors, std::span<const u32> constants)
    : SobolDirections(DType::u32, vectors.size() / 32, own_table(vectors, constants)) {}

SobolDirections::SobolDirections(std::span<const u64> vectors, std::span<const u64> constants)
    : SobolDirections(DType::u64, vectors.size() / 64, own_table(vectors, constants)) {}

SobolDirections SobolDirections::standard(DType word, u64 dimensions) {
  if (word != DType::u32 && word != DType::u64) {
    throw InputError(fmt::format("Sobol's words are u32 or u64, not {}", name_of(word)));
  }
  if (dimensions < 1 || dimensions > max_dimensions) {
    throw InputError(fmt::format(
        "Sobol points have 1 to {} dimensions, not {}; give the size as points x dimensions",
        max_dimensions, dimensions));
  }
  // Sizes are rounded up, so few tables are ever kept. Never destroyed: at exit, a driver may
  // already be gone.
  static auto& tables = *new std::map<std::pair<DType, u64>, SobolDirections>;
  static std::mutex mutex;
  const u64 count = std::min(std::bit_ceil(dimensions), max_dimensions);
  const std::scoped_lock lock(mutex);
  auto found = tables.find({word, count});
  if (found == tables.end()) {
    const auto build = [=] { return standard_table(word, count); };
    found = tables.emplace(std::pair(word, count), SobolDirections(word, count, build)).first;
  }
  return found->second;
}

Buffer<u32> SobolDirections::on(const Device& device) const {
  return copies_->on(device);
}

}  // namespace variate
