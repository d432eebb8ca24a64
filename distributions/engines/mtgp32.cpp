#include "variate/distributions/engines/mtgp32.hpp"

#include <cstring>

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/engines/data/data.hpp"
#include "variate/distributions/keys/words.hpp"

namespace variate {
namespace {

/// Room for the state and for the 256 words that are written while it is still being read.
constexpr u32 ring_words = 1024;
constexpr u32 first_word_mask = 0xfff80000;

// A generator's parameters. Each table is the span of four rows.
constexpr int middle_place = 0;
constexpr int left_shift = 1;
constexpr int right_shift = 2;
constexpr int recursion_rows = 3;
constexpr int tempering_rows = 7;
constexpr int parameter_count = 11;

Table<u32> read_parameters() {
  const std::string_view bytes = engine_data::mtgp32();
  std::vector<u32> words(bytes.size() / sizeof(u32));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return {"mtgp32_parameters", words, parameter_count};
}

Line<u32> parameters_of(Value<u32> generator) {
  static const auto& table = *new Table<u32>(read_parameters());
  return table.row(generator).named("parameters");
}

}  // namespace

const Engine mtgp32_engine = {
    .name = "mtgp32",
    .summary = "a Mersenne Twister for each workgroup, as in rocRAND; one stream; weak: linear",
    .kind = Engine::Kind::workgroup,
    .stream_bits = 0,
    .length_bits = 40,
};

Mtgp32State::Mtgp32State(Value<u32> generator, SourceLine where)
    : generator_(generator),
      parameters_(parameters_of(generator)),
      ring_("ring", ring_words),
      tables_("tables", 32),
      start_(0, "start") {
  if (variate::workgroup_size() != workgroup_size) {
    throw KernelError(where, "mtgp32 needs workgroups of 256 invocations; set that size");
  }
  const Value<u32> place = local_index();
  Value<u32> entry = 0;
  for (int bit = 0; bit < 4; ++bit) {
    const Value<u32> row =
        select(place < 16, parameters_[recursion_rows + bit], parameters_[tempering_rows + bit]);
    entry = entry ^ select((place & (1U << bit)) != 0, row, 0);
  }
  if_(place < 32, [&] { tables_[place] = entry; });
}

void Mtgp32State::seed(Value<u64> seed) {
  const Value<u32> hidden =
      parameters_[recursion_rows + 2] ^ (parameters_[recursion_rows + 3] << 16);
  const Value<u32> sum = hidden + (hidden >> 16);
  const Value<u32> filler = ((sum + (sum >> 8)) & 0xff) * 0x01010101;
  barrier();
  if_(local_index() == 0, [&] {
    Var<u32> x((low_half(seed) ^ high_half(seed)) + generator_ + 1, "x");
    for_<u32>(0, state_words, [&](Value<u32> k) {
      word(k) = x;
      x = select(k == 0, hidden, filler) ^ ((x ^ (x >> 30)) * 1812433253 + k + 1);
    });
  });
  barrier();
}

void Mtgp32State::load(const InOut<u32>& buffer, Value<u64> first) {
  barrier();
  for_own_words([&](Value<u32> k) { word(k) = buffer[first + cast<u64>(k)]; });
  barrier();
}

void Mtgp32State::store(const InOut<u32>& buffer, Value<u64> first) const {
  for_own_words([&](Value<u32> k) { buffer[first + cast<u64>(k)] = word(k); });
}

Value<u32> Mtgp32State::step() {
  const Value<u32> place = local_index();
  const Value<u32> middle = place + parameters_[middle_place];
  const Value<u32> x = ((word(place) & first_word_mask) ^ word(place + 1)).named("x");
  const Value<u32> y =
      (x ^ (x << parameters_[left_shift]) ^ (word(middle) >> parameters_[right_shift])).named("y");
  const Value<u32> fresh = (y ^ tables_[y % 16]).named("fresh");

  Value<u32> t = word(middle - 1);
  t = t ^ (t >> 16);
  const Value<u32> tempered = (fresh ^ tables_[16 + (t ^ (t >> 8)) % 16]).named("tempered");

  word(place + state_words) = fresh;
  start_ += workgroup_size;
  barrier();
  return tempered;
}

Element<u32> Mtgp32State::word(Value<u32> place) const {
  return ring_[(start_ + place) % ring_words];
}

void Mtgp32State::for_own_words(const std::function<void(Value<u32>)>& action) const {
  action(local_index());
  if_(local_index() < state_words - workgroup_size,
      [&] { action(local_index() + workgroup_size); });
}

}  // namespace variate
