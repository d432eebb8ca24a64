#include <cstring>
#include <numbers>
#include <thread>

#include "tests/embedding/allocations.hpp"
#include "tests/embedding/c_helpers.hpp"
#include "variate/distributions/samplers/real/normal.hpp"

namespace variate::test {
namespace {

using doctest::Contains;

constexpr DLDevice cpu = {kDLCPU, 0};
constexpr variate_key c_key = {42, 3};
constexpr Key key = {42, 3};

template <class T = float>
std::vector<T> filled(const variate_distribution* distribution, const std::vector<i64>& shape,
                      const variate_options& options = {}) {
  i64 count = 1;
  for (const i64 length : shape) {
    count *= length;
  }
  std::vector<T> values(count);
  Described described{.data = values.data(), .shape = shape, .dtype = dtype_of<T>()};
  const DLTensor out = described.get();
  require_ok(variate_fill(distribution, &out, c_key, &options, nullptr));
  return values;
}

TEST_CASE("c: the lists are the catalogue's") {
  for (std::size_t k = 0; k < catalogue().size(); ++k) {
    CHECK(variate_distribution_name(k) == catalogue()[k]->name());
  }
  for (std::size_t k = 0; k < engines().size(); ++k) {
    CHECK(variate_engine_name(k) == engines()[k]->name);
  }
  CHECK(variate_distribution_name(catalogue().size()) == nullptr);
  CHECK(variate_engine_name(engines().size()) == nullptr);
  CHECK(variate_param_name("normal", 1) == std::string("scale"));
  CHECK(variate_param_name("normal", 3) == nullptr);
  CHECK(variate_param_name("nomral", 0) == nullptr);
}

TEST_CASE("c: numbers and options give what they give in C++") {
  const auto normal = make_distribution("normal");
  require_ok(variate_set_real(normal.get(), "loc", 0.1));
  require_ok(variate_set_int(normal.get(), "scale", 3));
  const Normal same{.loc = 0.1, .scale = 3};
  CHECK(filled(normal.get(), {5, 7}) == plain_values(same, 35, key));
  CHECK(filled(normal.get(), {9}, {.engine = "threefry2x32_20", .first = 11, .line_size = 2}) ==
        plain_values(same, 9, key, {.first = 11, .engine = "threefry2x32_20"}));
}

TEST_CASE("c: a whole number of 64 bits and a choice arrive exactly") {
  const auto integers = make_distribution("integers");
  require_ok(variate_set_uint(integers.get(), "low", UINT64_MAX - 2));
  require_ok(variate_set_uint(integers.get(), "high", UINT64_MAX - 2));
  require_ok(variate_set_choice(integers.get(), "endpoint", "true"));
  CHECK(filled<u64>(integers.get(), {3}) == std::vector<u64>(3, UINT64_MAX - 2));
}

TEST_CASE("c: an array is copied, and a tensor is read by each fill") {
  const auto normal = make_distribution("normal");
  require_ok(variate_set_real(normal.get(), "scale", 0));
  std::vector<i16> locs = {1, 2, 3, 4, 5, 6};
  Described flipped{.data = &locs[2], .shape = {3, 2}, .strides = {-1, 3}, .dtype = DType::i16};
  const DLTensor tensor = flipped.get();
  require_ok(variate_set_array(normal.get(), "loc", &tensor));
  locs[0] = 7;
  CHECK(filled(normal.get(), {3, 2}) == std::vector<float>{3, 6, 2, 5, 1, 4});
  require_ok(variate_set_tensor(normal.get(), "loc", &tensor));
  locs[1] = 8;
  CHECK(filled(normal.get(), {3, 2}) == std::vector<float>{3, 6, 8, 5, 7, 4});
}

TEST_CASE("c: an fp8 may be an array, a tensor and the output") {
  const auto round = make_distribution("stochastic_round");
  // 1, -3 and 2^-9, which both formats hold.
  std::vector<u8> bits = {0x38, 0xc4, 0x01};
  Described x{.data = bits.data(), .shape = {3}, .dtype = DType::e4m3};
  const DLTensor tensor = x.get();
  for (const auto set : {variate_set_array, variate_set_tensor}) {
    require_ok(set(round.get(), "x", &tensor));
    CHECK(filled<e5m2>(round.get(), {3}) == std::vector<e5m2>{{0x3c}, {0xc2}, {0x18}});
  }
}

TEST_CASE("c: a bad parameter in a tensor is reported in the word for problems") {
  const auto normal = make_distribution("normal");
  std::vector<float> scales = {1, -1};
  u32 word = 0;
  Described scale{scales.data(), {2}};
  Described problems{.data = &word, .shape = {}, .dtype = DType::u32};
  const DLTensor scale_tensor = scale.get();
  const DLTensor problems_tensor = problems.get();
  require_ok(variate_set_tensor(normal.get(), "scale", &scale_tensor));
  require_ok(variate_check_problems(normal.get(), word));
  const std::vector<float> values = filled(normal.get(), {2}, {.problems = &problems_tensor});
  CHECK(values[0] == plain_values(Normal{}, 1, key)[0]);
  CHECK(values[1] != values[1]);
  CHECK(refusal(variate_check_problems(normal.get(), word)) == Contains("scale"));
}

TEST_CASE("c: a shard is its slice of the whole") {
  const auto normal = make_distribution("normal");
  const std::vector<float> whole = filled(normal.get(), {5, 7});
  const std::array<i64, 2> shape = {5, 7};
  const std::array<i64, 2> origin = {3, 4};
  CHECK(filled(normal.get(), {2, 3}, {.global_shape = shape.data(), .origin = origin.data()}) ==
        std::vector{whole[25], whole[26], whole[27], whole[32], whole[33], whole[34]});
}

TEST_CASE("c: keys are derived as in C++, and each fills its own row") {
  CHECK(variate_fold_in(c_key, 9).seed == fold_in(key, 9).seed);
  CHECK(variate_fold_in(c_key, 9).stream == fold_in(key, 9).stream);
  std::array<variate_key, 2> rows{};
  require_ok(variate_split(c_key, 2, rows.data()));
  Described words{.data = rows.data(), .shape = {2, 2}, .dtype = DType::i64};
  const DLTensor words_tensor = words.get();
  const auto copied = make(variate_keys_create_rows, variate_keys_destroy, cpu, rows.data(), 2);
  const auto borrowed = make(variate_keys_borrow, variate_keys_destroy, &words_tensor);

  const auto normal = make_distribution("normal");
  for (const variate_keys* keys : {copied.get(), borrowed.get()}) {
    std::vector<float> values(8);
    Described described{values.data(), {2, 4}};
    const DLTensor out = described.get();
    require_ok(variate_fill_keyed(normal.get(), &out, keys, nullptr, nullptr));
    CHECK(std::vector(values.begin() + 4, values.end()) ==
          plain_values(Normal{}, 4, split(key, 2)[1]));
  }
  require_ok(variate_keys_advance(borrowed.get(), 5, nullptr));
  CHECK(rows[1].stream == split(key, 2)[1].stream + 5);
  CHECK(refusal(variate_keys_read(copied.get(), rows.data(), 1, nullptr)) == Contains("2 keys"));
}

TEST_CASE("C samples tokens with filters, folded keys and log probabilities") {
  std::array<variate_key, 2> folded_words{};
  std::vector<i32> positions = {5, 9};
  Described described_words{.data = folded_words.data(), .shape = {2, 2}, .dtype = DType::i64};
  Described described_positions{.data = positions.data(), .shape = {2}, .dtype = DType::i32};
  const DLTensor words = described_words.get();
  const DLTensor positions_tensor = described_positions.get();
  const auto seed = make(variate_keys_create, variate_keys_destroy, cpu, c_key);
  const auto folded = make(variate_keys_borrow, variate_keys_destroy, &words);
  require_ok(variate_keys_fold_in(seed.get(), &positions_tensor, folded.get(), nullptr));
  CHECK(folded_words[1].seed == fold_in(key, 9).seed);

  std::vector<float> logits = {0, 3, -1, 3, 2};
  std::vector<i32> tokens(2);
  std::vector<float> log_probs(2);
  Described described_logits{logits.data(), {5}};
  Described described_tokens{.data = tokens.data(), .shape = {2}, .dtype = DType::i32};
  Described described_log_probs{log_probs.data(), {2}};
  const DLTensor logits_tensor = described_logits.get();
  const DLTensor out = described_tokens.get();
  const DLTensor log_prob = described_log_probs.get();
  const auto categorical = make_distribution("categorical");
  require_ok(variate_set_tensor(categorical.get(), "logits", &logits_tensor));
  require_ok(variate_set_int(categorical.get(), "top_k", 1));
  variate_options options{};
  options.log_prob = &log_prob;
  require_ok(variate_fill_keyed(categorical.get(), &out, folded.get(), &options, nullptr));
  CHECK((tokens[1] == 1 || tokens[1] == 3));
  CHECK(log_probs[1] == doctest::Approx(-std::numbers::ln2));
}

void check_plan() {
  Described described{nullptr, {3, 4}};
  DLTensor out = described.get();
  const auto plan = make(variate_prepare, variate_plan_destroy, make_distribution("normal").get(),
                         &out, nullptr, nullptr);
  CHECK(refusal(variate_launch(plan.get(), &out, c_key, nullptr)) == Contains("null data"));

  std::vector<float> values(12);
  out.data = values.data();
  variate_status status = VARIATE_FAILED;
  CHECK(allocations_in([&] { status = variate_launch(plan.get(), &out, c_key, nullptr); }) == 0);
  require_ok(status);
  CHECK(values == plain_values(Normal{}, 12, key));
  described.shape[0] = 2;
  CHECK(refusal(variate_launch(plan.get(), &out, c_key, nullptr)) == Contains("prepare another"));
}

TEST_CASE("c: a plan is made with no memory, outlives its distribution, and allocates nothing") {
  // On a thread that no other test has warmed.
  std::jthread(check_plan).join();
}

TEST_CASE("c: laws give what they give in C++") {
  double centre = 3;
  const auto bell = [](double x, void* context) {
    return -std::pow(x - *static_cast<double*>(context), 2);
  };
  const auto density = make(variate_law_from_log_density, variate_distribution_destroy, bell,
                            &centre, 0.0, 9.0, &centre, 1);
  const Law same = Law::from_log_density([&](double x) { return bell(x, &centre); }, {0, 9}, {3});
  CHECK(filled(density.get(), {99}) == plain_values(same, 99, key));
  const auto cut = make(variate_law_truncate, variate_distribution_destroy, density.get(), 5, 6);
  CHECK(filled(cut.get(), {99}) == plain_values(same.truncated(5, 6), 99, key));

  const auto square = [](double x, void* /*context*/) { return x * x; };
  const auto cdf = make(variate_law_from_cdf, variate_distribution_destroy, square, nullptr, 0, 1);
  CHECK(filled(cdf.get(), {99}) ==
        plain_values(Law::from_cdf([](double x) { return x * x; }, {0, 1}), 99, key));

  const std::vector<double> weights = {1, 3};
  const std::vector<double> edges = {0, 1, 4};
  const auto bins = make(variate_law_from_histogram, variate_distribution_destroy, weights.data(),
                         edges.data(), 2);
  CHECK(filled(bins.get(), {99}) == plain_values(Law::from_histogram(weights, edges), 99, key));

  variate_distribution* made = nullptr;
  CHECK(refusal(variate_law_truncate(bins.get(), 7, 8, &made)) == Contains("no mass from 7 to 8"));
  CHECK(refusal(variate_law_from_cdf(nullptr, nullptr, 0, 1, &made)) == Contains("null"));
}

TEST_CASE("c: source is emitted as text and as binary") {
  const auto normal = make_distribution("normal");
  const DLDataType f32 = dlpack::type_of(DType::f32);
  char* source = nullptr;
  std::size_t size = 0;
  require_ok(variate_emit(normal.get(), f32, "cuda", nullptr, nullptr, &source, nullptr));
  CHECK(source == Contains("__global__"));
  variate_free(source);
  require_ok(variate_emit(normal.get(), f32, "spirv", nullptr, nullptr, &source, &size));
  CHECK(std::memcmp(source, "\x03\x02\x23\x07", 4) == 0);
  CHECK(size > std::strlen(source));
  variate_free(source);
  CHECK(refusal(variate_emit(normal.get(), f32, "cdua", nullptr, nullptr, &source, &size)) ==
        Contains("cuda"));
  CHECK(source == nullptr);
}

}  // namespace
}  // namespace variate::test
