#include <cstring>
#include <thread>

#include <fmt/core.h>
#include <pthread.h>

#include "tests/embedding/c_helpers.hpp"

namespace variate::test {
namespace {

using doctest::Contains;

/// DLManagedTensorVersioned, as a producer lays it out.
struct Versioned {
  u32 major = 1;
  u32 minor = 1;
  void* manager = nullptr;
  void* deleter = nullptr;
  u64 flags = 0;
  DLTensor tensor = {};
};

TEST_CASE("c: a bad fill says why, and leaves the output untouched") {
  const auto normal = make_distribution("normal");
  std::vector<float> memory(12, 9);
  Described out{memory.data(), {3, 4}};
  variate_options options{};
  const auto why = [&] {
    const DLTensor tensor = out.get();
    return refusal(variate_fill(normal.get(), &tensor, {}, &options, nullptr));
  };
  std::vector<float> three = {1, 2, 3};
  Described param{three.data(), {3}};
  const DLTensor param_tensor = param.get();
  const std::array<i64, 2> shape = {4, 4};
  std::array<i64, 2> origin = {2, 0};

  SUBCASE("null data") {
    out.data = nullptr;
    CHECK(why() == Contains("null data pointer"));
  }
  SUBCASE("expanded") {
    out.strides = {0, 1};
    CHECK(why() == Contains("overlaps itself"));
  }
  SUBCASE("a sliding window") {
    out.strides = {1, 1};
    CHECK(why() == Contains("overlaps itself"));
  }
  SUBCASE("a kind of device that Variate lacks") {
    out.place = {kDLOpenCL, 0};
    CHECK(why() == Contains("device type 4"));
  }
  SUBCASE("a Vulkan device that was not adopted") {
    out.place = {kDLVulkan, 999};
    CHECK(why() == Contains("adopt it"));
  }
  SUBCASE("host memory that is said to be on a GPU, which may be missing") {
    out.place = {kDLCUDA, 0};
    const DLTensor tensor = out.get();
    CHECK(variate_fill(normal.get(), &tensor, {}, nullptr, nullptr) != VARIATE_OK);
  }
  SUBCASE("no broadcast") {
    require_ok(variate_set_tensor(normal.get(), "loc", &param_tensor));
    CHECK(why() == Contains("does not broadcast"));
  }
  SUBCASE("a shard outside its array") {
    options = {.global_shape = shape.data(), .origin = origin.data()};
    CHECK(why() == Contains("outside its array"));
    origin[0] = -1;
    CHECK(why() == Contains("origin holds -1"));
    options.origin = nullptr;
    CHECK(why() == Contains("origin is null"));
  }
  SUBCASE("a parameter out of range") {
    require_ok(variate_set_real(normal.get(), "scale", -1));
    CHECK(why() == Contains("scale must be"));
  }
  SUBCASE("a dtype that it does not yield") {
    out.dtype = DType::i32;
    CHECK(why() == Contains("cannot be sampled as i32"));
  }
  SUBCASE("bad options") {
    options = {.engine = "philox"};
    CHECK(why() == Contains("philox4x32_10"));
    options = {.line_size = -1};
    CHECK(why() == Contains("line"));
    options = {.problems = &param_tensor};
    CHECK(why() == Contains("one u32"));
  }
  SUBCASE("a member from a later release") {
    options.reserved[14] = 1;
    CHECK(why() == Contains("variate_options sets a member that Variate"));
    const DLTensor tensor = out.get();
    const variate_host host{.reserved = {1}};
    CHECK(refusal(variate_fill(normal.get(), &tensor, {}, nullptr, &host)) ==
          Contains("variate_host sets a member"));
    const variate_vulkan_host vulkan_host{.reserved = {1}};
    variate_vulkan* vulkan = nullptr;
    CHECK(refusal(variate_vulkan_adopt(&vulkan_host, &vulkan, &out.place)) ==
          Contains("variate_vulkan_host sets a member"));
  }
  CHECK(memory == std::vector<float>(12, 9));
}

TEST_CASE("c: each member is where programs that were compiled for 1.0 have it") {
  using Places = std::vector<std::size_t>;
  CHECK(Places{offsetof(variate_key, seed), offsetof(variate_key, stream)} == Places{0, 8});
  CHECK(Places{offsetof(variate_host, stream), offsetof(variate_host, commands),
               offsetof(variate_host, parallel_for),
               offsetof(variate_host, pool)} == Places{0, 8, 16, 24});
  using Options = variate_options;
  CHECK(Places{offsetof(Options, engine), offsetof(Options, fast_math), offsetof(Options, first),
               offsetof(Options, global_shape), offsetof(Options, origin),
               offsetof(Options, dimensions), offsetof(Options, problems),
               offsetof(Options, line_size), offsetof(Options, values_per_thread),
               offsetof(Options, unroll), offsetof(Options, workgroup_size)} ==
        Places{0, 8, 16, 24, 32, 40, 48, 56, 60, 64, 68});
  using Vulkan = variate_vulkan_host;
  CHECK(Places{offsetof(Vulkan, physical_device), offsetof(Vulkan, device),
               offsetof(Vulkan, create_info), offsetof(Vulkan, queue),
               offsetof(Vulkan, queue_family)} == Places{0, 8, 16, 24, 32});
}

TEST_CASE("c: an output that is read-only, a copy, or of another version is refused") {
  const DLTensor* out = nullptr;
  const auto unwrap = [&](const Versioned& managed) {
    return variate_unwrap_output(reinterpret_cast<const DLManagedTensorVersioned*>(&managed), &out);
  };
  const Versioned good{.minor = 99};
  require_ok(unwrap(good));
  CHECK(out == &good.tensor);
  const Versioned read_only{.flags = 1};
  CHECK_THROWS_WITH_AS(
      dlpack::borrow_output(reinterpret_cast<const DLManagedTensorVersioned*>(&read_only)),
      Contains("read-only"), InputError);
  CHECK(refusal(unwrap({.flags = 1})) == Contains("read-only"));
  CHECK(out == nullptr);
  CHECK(refusal(unwrap({.flags = 2})) == Contains("a copy"));
  CHECK(refusal(unwrap({.major = 2})) == Contains("DLPack 2.1"));
}

TEST_CASE("c: every pointer that is needed may be null without a crash") {
  const auto normal = make_distribution("normal");
  variate_distribution* given = normal.get();
  float x = 9;
  Described described{&x, {1}};
  const DLTensor out = described.get();
  variate_keys* keys = nullptr;
  variate_plan* plan = nullptr;
  variate_vulkan* vulkan = nullptr;
  variate_distribution* made = given;
  const variate_vulkan_host no_handles{};
  DLDevice place = out.device;
  char* source = nullptr;
  const auto is_refused = [](variate_status status) { return refusal(status) == Contains("null"); };

  CHECK(is_refused(variate_distribution_create(nullptr, &made)));
  CHECK(made == nullptr);
  CHECK(is_refused(variate_distribution_create("normal", nullptr)));
  CHECK(is_refused(variate_set_real(nullptr, "loc", 0)));
  CHECK(is_refused(variate_set_int(given, nullptr, 0)));
  CHECK(is_refused(variate_set_choice(make_distribution("poisson").get(), "method", nullptr)));
  CHECK(is_refused(variate_set_array(given, "loc", nullptr)));
  CHECK(is_refused(variate_set_tensor(given, "loc", nullptr)));
  CHECK(is_refused(variate_split({}, 1, nullptr)));
  CHECK(is_refused(variate_keys_create(place, {}, nullptr)));
  CHECK(is_refused(variate_keys_create_rows(place, nullptr, 1, &keys)));
  CHECK(is_refused(variate_keys_borrow(nullptr, &keys)));
  CHECK(is_refused(variate_keys_advance(nullptr, 1, nullptr)));
  CHECK(is_refused(variate_keys_read(nullptr, nullptr, 1, nullptr)));
  CHECK(is_refused(variate_fill(nullptr, &out, {}, nullptr, nullptr)));
  CHECK(is_refused(variate_fill(given, nullptr, {}, nullptr, nullptr)));
  CHECK(is_refused(variate_fill_keyed(given, &out, nullptr, nullptr, nullptr)));
  CHECK(is_refused(variate_unwrap_output(nullptr, nullptr)));
  CHECK(is_refused(variate_check_problems(nullptr, 0)));
  CHECK(is_refused(variate_prepare(given, nullptr, nullptr, nullptr, &plan)));
  CHECK(is_refused(variate_launch(nullptr, &out, {}, nullptr)));
  CHECK(is_refused(variate_launch_keyed(nullptr, &out, nullptr, nullptr)));
  CHECK(is_refused(variate_emit(given, out.dtype, nullptr, nullptr, nullptr, &source, nullptr)));
  CHECK(is_refused(variate_vulkan_adopt(nullptr, &vulkan, &place)));
  CHECK(is_refused(variate_vulkan_adopt(&no_handles, &vulkan, &place)));
  CHECK(is_refused(variate_vulkan_collect(nullptr)));
  CHECK(x == 9);
}

TEST_CASE("c: a name that is wrong gets a suggestion, and each thread has its own message") {
  variate_distribution* made = nullptr;
  CHECK(refusal(variate_distribution_create("nomral", &made)) == Contains("normal"));
  std::jthread([] { variate_check_problems(nullptr, 0); }).join();
  CHECK(variate_last_error() == Contains("nomral"));
  const auto normal = make_distribution("normal");
  CHECK(refusal(variate_set_real(normal.get(), "scael", 1)) == Contains("scale"));
  CHECK(refusal(variate_set_choice(normal.get(), "loc", "x")) == Contains("has no choices"));
}

TEST_CASE("c: no exception crosses it, not even the host's own") {
  variate_key one{};
  CHECK(variate_split({}, SIZE_MAX, &one) != VARIATE_OK);

  std::vector<float> memory(1 << 21);
  Described described{memory.data(), {1 << 21}};
  const DLTensor out = described.get();
  const variate_host host{.parallel_for = [](void*, u64, void (*)(void*, u64), void*) { throw 1; }};
  CHECK(variate_fill(make_distribution("normal").get(), &out, {}, nullptr, &host) ==
        VARIATE_INTERNAL_ERROR);
}

TEST_CASE("c: a cancellation waits until the call has returned") {
  // On a stack of the size that the header asks for, with a kernel that no other test has.
  struct Call {
    variate_status status = VARIATE_FAILED;
    bool went_on = false;
  };
  const auto run = [](void* data) -> void* {
    Call& call = *static_cast<Call*>(data);
    const auto wald = make_distribution("wald");
    require_ok(variate_set_real(wald.get(), "mean", 1));
    require_ok(variate_set_real(wald.get(), "scale", 1));
    std::array<float, 4> memory{};
    Described out{memory.data(), {4}};
    const DLTensor tensor = out.get();
    const variate_options options{.line_size = 3};
    pthread_cancel(pthread_self());
    call.status = variate_fill(wald.get(), &tensor, {}, &options, nullptr);
    pthread_testcancel();
    call.went_on = true;
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  Call call;
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run, &call) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  CHECK(call.status == VARIATE_OK);
  CHECK_FALSE(call.went_on);
}

TEST_CASE("c: an array is copied from any address") {
  const auto normal = make_distribution("normal");
  const std::array<float, 2> locs = {3, -7};
  alignas(4) std::array<std::byte, 9> bytes{};
  std::memcpy(&bytes[1], locs.data(), sizeof locs);
  Described described{&bytes[1], {2}};
  const DLTensor array = described.get();
  require_ok(variate_set_array(normal.get(), "loc", &array));
  require_ok(variate_set_real(normal.get(), "scale", 0));
  std::array<float, 2> memory{};
  described.data = memory.data();
  const DLTensor out = described.get();
  require_ok(variate_fill(normal.get(), &out, {}, nullptr, nullptr));
  CHECK(memory == locs);
}

TEST_CASE("c: a choice cannot be negative, and no keys need no place") {
  const auto poisson = make_distribution("poisson");
  CHECK(refusal(variate_set_int(poisson.get(), "method", -1)) == Contains("variate_set_choice"));
  const auto keys = make(variate_keys_create_rows, variate_keys_destroy, DLDevice{kDLCPU, 0},
                         static_cast<const variate_key*>(nullptr), std::size_t{0});
  CHECK(variate_keys_read(keys.get(), nullptr, 0, nullptr) == VARIATE_OK);
}

TEST_CASE("c: the header has the library's version") {
  const std::string release = fmt::format("{}.{}.", VARIATE_VERSION_MAJOR, VARIATE_VERSION_MINOR);
  CHECK(std::string_view(variate_version()).starts_with(release));
}

}  // namespace
}  // namespace variate::test
