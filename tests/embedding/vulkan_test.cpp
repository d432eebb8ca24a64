// Recording into a host's command buffer. Under CTest, any message of the validation layer fails
// it.

#include "tests/embedding/c_helpers.hpp"
#include "tests/embedding/vulkan_program.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/interop/vulkan_guest.hpp"

namespace variate::test {
namespace {

using doctest::Contains;

auto adopt(const VulkanProgram& program, DLDevice& place) {
  const variate_vulkan_host host = program.host();
  const auto create = [&](variate_vulkan** made) {
    return variate_vulkan_adopt(&host, made, &place);
  };
  return make(create, variate_vulkan_destroy);
}

TEST_CASE("vulkan host: a recorded fill runs when it is submitted, with fresh values each time") {
  const auto program = VulkanProgram::open();
  if (!program) {
    return;
  }
  Described described{
      .data = program->buffer(), .shape = {99}, .byte_offset = 1, .dtype = DType::u8};
  const auto vulkan = adopt(*program, described.place);
  const DLTensor out = described.get();

  // The table and the keys are dropped before the commands run.
  program->record([&](const variate_host& host) {
    std::vector<double> numbers = {1, 5, 2};
    Described weights{.data = numbers.data(), .shape = {3}, .dtype = DType::f64};
    const DLTensor weights_tensor = weights.get();
    const auto discrete = make_distribution("discrete");
    require_ok(variate_set_array(discrete.get(), "weights", &weights_tensor));
    const auto keys =
        make(variate_keys_create, variate_keys_destroy, out.device, variate_key{8, 0});
    const auto plan =
        make(variate_prepare, variate_plan_destroy, discrete.get(), &out, keys.get(), nullptr);
    require_ok(variate_launch_keyed(plan.get(), &out, keys.get(), &host));
    require_ok(variate_keys_advance(keys.get(), 1, &host));
  });
  CHECK(program->values<u8>(101) == std::vector<u8>(101));

  for (u64 stream = 0; stream < 2; ++stream) {
    program->submit();
    std::vector<u8> expected = plain_values<u8>(weighted({1, 5, 2}), 99, {8, stream});
    expected.insert(expected.begin(), 0);
    expected.push_back(0);
    CHECK(program->values<u8>(101) == expected);
  }
  require_ok(variate_vulkan_collect(vulkan.get()));
}

TEST_CASE("vulkan host: what cannot be recorded is refused") {
  const auto program = VulkanProgram::open();
  if (!program) {
    return;
  }
  Described described{.data = program->buffer(), .shape = {4}};
  auto vulkan = adopt(*program, described.place);
  const auto uniform = make_distribution("uniform");
  const auto why = [&](Described tensor, const variate_host& host) {
    const DLTensor out = tensor.get();
    return refusal(variate_fill(uniform.get(), &out, {}, nullptr, &host));
  };
  CHECK(why(described, {}) == Contains("lend a command buffer"));
  program->record([&](const variate_host& host) {
    const DLDevice place = described.place;
    void* buffer = program->buffer();
    CHECK(why({buffer, {1025}, {}, 0, DType::f32, place}, host) == Contains("outside a VkBuffer"));
    CHECK(why({buffer, {2}, {-1}, 0, DType::f32, place}, host) == Contains("outside a VkBuffer"));
    CHECK(why({buffer, {2}, {}, 2, DType::f32, place}, host) == Contains("align"));
    CHECK(why({buffer, {2}, {}, 0, DType::f64, place}, host) == Contains("f64"));

    float scale = 1;
    Described on_cpu{&scale, {}};
    const DLTensor high = on_cpu.get();
    require_ok(variate_set_tensor(uniform.get(), "high", &high));
    CHECK(why(described, host) == Contains("high is on cpu"));
    require_ok(variate_set_real(uniform.get(), "high", 1));
  });
  program->submit();
  CHECK(program->values<u8>(VulkanProgram::buffer_bytes) ==
        std::vector<u8>(VulkanProgram::buffer_bytes));

  const auto keys = make(variate_keys_create, variate_keys_destroy, described.place, variate_key{});
  vulkan.reset();
  variate_key key{};
  CHECK(why(described, {}) == Contains("adopt it"));
  CHECK(refusal(variate_keys_read(keys.get(), &key, 1, nullptr)) == Contains("given back"));
}

TEST_CASE("vulkan host: a device without the features is refused") {
  if (const auto program = VulkanProgram::open(false)) {
    const variate_vulkan_host host = program->host();
    variate_vulkan* vulkan = nullptr;
    DLDevice place{};
    CHECK(refusal(variate_vulkan_adopt(&host, &vulkan, &place)) == Contains("shaderInt64"));
  }
}

TEST_CASE("vulkan host: a queue family that the device lacks is refused") {
  if (const auto program = VulkanProgram::open()) {
    variate_vulkan_host host = program->host();
    host.queue_family = 99;
    variate_vulkan* vulkan = nullptr;
    DLDevice place{};
    CHECK(refusal(variate_vulkan_adopt(&host, &vulkan, &place)) == Contains("family 99 cannot"));
  }
}

TEST_CASE("vulkan host: kernels of one's own are recorded in order, and may then be dropped") {
  const auto program = VulkanProgram::open();
  if (!program) {
    return;
  }
  const variate_vulkan_host host = program->host();
  const VulkanGuest vulkan({host.physical_device, host.device, host.create_info, host.queue});
  const AnyBuffer x = vulkan.borrow(program->buffer(), 4, DType::u32, 1);
  program->record([&](const variate_host& lent) {
    const Guest guest(vulkan.device(), {.commands = lent.commands});
    for (const u32 digit : {1, 2, 3}) {
      const Kernel append("append", [&](InOut<u32> number) {
        if_(global_index() == 0, [&] { number[0] = number[0] * 10 + digit; });
      });
      vulkan.device().launch(append, 1, x);
    }
  });
  program->submit();
  CHECK(program->values<u32>(3) == std::vector<u32>{0, 123, 0});
  CHECK_THROWS_WITH_AS(vulkan.device().synchronize(), Contains("your fence"), InputError);
}

}  // namespace
}  // namespace variate::test
