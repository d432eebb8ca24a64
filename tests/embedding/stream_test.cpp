// A host's streams, graphs and contexts: on CUDA, and as `hip_streams` on the stand-in for HIP.

#include <bit>

#include <doctest/doctest.h>

#include "tests/embedding/allocations.hpp"
#include "tests/embedding/c_helpers.hpp"
#include "tests/embedding/gpu_host.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::test {
namespace {

using doctest::Contains;

constexpr i64 count = 1000;

Kernel add_kernel(u32 step) {
  return {"add", [=](InOut<u32> x) {
            const Value<u64> i = global_index();
            if_(i < x.size(), [&] { x[i] += step; });
          }};
}

/// Were the second fill on any other stream, the first would overwrite it once the gate opens.
void check_order(GpuHost& host) {
  Described tensor = host.allocate(count);
  const AnyTensor out = dlpack::borrow(tensor.get());
  const Distribution uniform = find_distribution("uniform");
  const Guest guest(out.buffer().device(), {.stream = host.stream()});
  fill(out, uniform, Key{1});
  CHECK(host.read(tensor) == plain_values(uniform, count, Key{1}));

  host.close_gate();
  host.call("MemsetD32Async", tensor.data, 0, std::size_t{count}, host.stream());
  const auto call = [&] { fill(dlpack::borrow(tensor.get()), uniform, Key{2}); };
  const std::size_t allocations = allocations_in(call);
  CHECK(host.open_gate());
  CHECK(host.read(tensor) == plain_values(uniform, count, Key{2}));
  // The stand-in itself allocates.
  CHECK((allocations == 0 || host.platform() == Platform::hip));
}

TEST_CASE("stream: a fill joins the host's, and does not wait for it") {
  if (const auto host = GpuHost::open()) {
    check_order(*host);
    if (host->platform() == Platform::cuda) {
      for (const std::uintptr_t null_legacy_or_per_thread : {0, 1, 2}) {
        host->use_stream(std::bit_cast<void*>(null_legacy_or_per_thread));
        check_order(*host);
      }
    }
  }
}

TEST_CASE("stream: a kernel and a table may be dropped while the host's has work for them") {
  const auto host = GpuHost::open();
  if (!host) {
    return;
  }
  Described tensor = host->allocate(count, DType::u32);
  const AnyTensor out = dlpack::borrow(tensor.get());
  const Device device = out.buffer().device();
  {
    const Guest guest(device, {.stream = host->stream()});
    fill(out, weighted({1, 5, 2}), Key{3});
    for (int turn = 0; turn < 3; ++turn) {
      device.launch(add_kernel(10), count, out.buffer());
    }
  }
  std::vector<u32> expected = plain_values<u32>(weighted({1, 5, 2}), count, Key{3});
  std::ranges::for_each(expected, [](u32& value) { value += 30; });
  CHECK(host->read<u32>(tensor) == expected);
}

TEST_CASE("stream: a buffer that was filled on the host's is read after that") {
  if (const auto host = GpuHost::open()) {
    const Device device = host_device(host->platform());
    const Buffer<float> out = device.empty<float>(count);
    const Distribution uniform = find_distribution("uniform");
    {
      const Guest guest(device, {.stream = host->stream()});
      fill(out, uniform, Key{4});
    }
    CHECK(out.read() == plain_values(uniform, count, Key{4}));
  }
}

TEST_CASE("stream: a bad element in a graph's replay is an error from the next call") {
  const auto host = GpuHost::open();
  if (!host) {
    return;
  }
  Described means = host->allocate(count);
  Described counts = host->allocate(count, DType::i32);
  const AnyTensor out = dlpack::borrow(counts.get());
  Distribution poisson = find_distribution("poisson");
  poisson.set("lam", dlpack::borrow(means.get()));
  const Guest guest(out.buffer().device(), {.stream = host->stream()});
  host->begin_capture();
  fill(out, poisson, Key{1});
  void* graph = host->end_capture();

  const auto replay_and_fill = [&](float lam) {
    host->call("MemsetD32Async", means.data, std::bit_cast<int>(lam), std::size_t{count},
               host->stream());
    host->replay(graph);
    host->read<i32>(counts);
    fill(out, find_distribution("bits"), Key{1});
  };
  CHECK_NOTHROW(replay_and_fill(3));
  CHECK_THROWS_WITH_AS(replay_and_fill(3e9), Contains("poisson: "), InputError);
  CHECK_NOTHROW(replay_and_fill(3));
}

TEST_CASE("stream: each replay of a graph gives what the next eager call would") {
  const auto host = GpuHost::open();
  if (!host) {
    return;
  }
  Described tensor = host->allocate(count, DType::u32);
  const AnyTensor out = dlpack::borrow(tensor.get());
  const Device device = out.buffer().device();
  void* graph = nullptr;
  // All that the graph uses is dropped before it runs.
  SUBCASE("prepared") {
    const DeviceKeys keys(device, Key{5});
    const PreparedFill prepared(out, weighted({1, 5, 2}), keys);
    const Guest guest(device, {.stream = host->stream()});
    host->begin_capture();
    prepared.launch(out, keys);
    keys.advance();
    graph = host->end_capture();
  }
  SUBCASE("made and dropped during the capture") {
    const Guest guest(device, {.stream = host->stream()});
    host->begin_capture();
    {
      const DeviceKeys keys(device, Key{5});
      fill(dlpack::borrow(tensor.get()), weighted({1, 5, 2}), keys);
      keys.advance();
      device.launch(add_kernel(0), count, out.buffer());
      device.prepare(add_kernel(77));
      device.upload(std::vector<u32>{1});
      CHECK_THROWS_WITH_AS(keys.read(), Contains("end the capture first"), InputError);
      CHECK_THROWS_WITH_AS(device.synchronize(), Contains("end the capture first"), InputError);
    }
    graph = host->end_capture();
  }
  Generator eager(5);
  for (int turn = 0; turn < 3; ++turn) {
    host->replay(graph);
    CHECK(host->read<u32>(tensor) == plain_values<u32>(weighted({1, 5, 2}), count, eager.next()));
  }
}

TEST_CASE("stream: work on our own stream, and waiting for it, leave the host's capture whole") {
  const auto host = GpuHost::open();
  if (!host) {
    return;
  }
  Described tensor = host->allocate(count, DType::u32);
  const Device device = host_device(host->platform());
  const Kernel kernel = add_kernel(10);
  const Buffer<u32> own = device.upload(std::vector<u32>{1});
  device.prepare(kernel);
  host->begin_capture();
  host->call("MemsetD32Async", tensor.data, 7, std::size_t{count}, host->stream());
  device.launch(kernel, 1, own);
  device.synchronize();
  CHECK(own.read()[0] == 11);
  host->replay(host->end_capture());
  CHECK(host->read<u32>(tensor) == std::vector<u32>(count, 7));
}

TEST_CASE("stream: a plan of the C API is captured with keys that advance") {
  const auto host = GpuHost::open();
  if (!host) {
    return;
  }
  Described tensor = host->allocate(count);
  const DLTensor out = tensor.get();
  const auto uniform = make_distribution("uniform");
  const auto keys = make(variate_keys_create, variate_keys_destroy, out.device, variate_key{6, 0});
  const auto plan =
      make(variate_prepare, variate_plan_destroy, uniform.get(), &out, keys.get(), nullptr);
  const variate_host lent{.stream = host->stream()};
  host->begin_capture();
  require_ok(variate_launch_keyed(plan.get(), &out, keys.get(), &lent));
  require_ok(variate_keys_advance(keys.get(), 1, &lent));
  void* graph = host->end_capture();
  for (u64 stream = 0; stream < 2; ++stream) {
    host->replay(graph);
    CHECK(host->read(tensor) == plain_values(find_distribution("uniform"), count, {6, stream}));
  }
  variate_key now{};
  require_ok(variate_keys_read(keys.get(), &now, 1, &lent));
  CHECK(now.stream == 2);
}

TEST_CASE("stream: memory that is not where a tensor says is refused") {
  const auto host = GpuHost::open();
  if (!host) {
    return;
  }
  const Described good = host->allocate(count);
  const auto borrow = [](Described tensor) { dlpack::borrow(tensor.get()); };
  float on_host = 0;
  CHECK_THROWS_WITH_AS(borrow({.data = &on_host, .shape = {1}, .place = good.place}),
                       Contains("is not memory of"), InputError);
  CHECK_THROWS_WITH_AS(borrow({.data = good.data, .shape = {i64{1} << 40}, .place = good.place}),
                       Contains("is not memory of"), InputError);
  CHECK_THROWS_WITH_AS(
      borrow({.data = good.data, .shape = {1}, .byte_offset = 1, .place = good.place}),
      Contains("align them to 4 bytes"), InputError);
  if (host->platform() == Platform::hip) {
    CHECK_THROWS_WITH_AS(borrow({.data = good.data, .shape = {1}, .place = {kDLROCM, 1}}),
                         Contains("is on GPU 0"), InputError);
  }
}

TEST_CASE("stream: a context that is not the primary one has a device of its own") {
  const auto host = GpuHost::open();
  if (!host || host->platform() != Platform::cuda) {
    return;
  }
  const Device primary = host_device(Platform::cuda);
  CHECK(primary == Device::open("cuda"));
  // The second is likely to get the handle of the first.
  for (int turn = 0; turn < 2; ++turn) {
    void* context = nullptr;
    host->call("CtxCreate_v2", &context, 0U, 0);
    host->use_new_stream();
    const Device device = host_device(Platform::cuda);
    CHECK(device != primary);
    check_order(*host);
    const Buffer<u32> outlives_it = device.empty<u32>(1);
    host->call("CtxDestroy_v2", context);
    CHECK_THROWS_WITH_AS(outlives_it.read(), Contains("context"), Error);
  }
  CHECK(host_device(Platform::cuda) == primary);
}

}  // namespace
}  // namespace variate::test
