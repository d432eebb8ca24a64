// Built twice, with hidden symbols and another SHIFT, as plugins and Python extensions are.

#include <variate/variate.hpp>

namespace {

struct Shift {
  static variate::Description describe() { return {.name = "shift"}; }
  variate::Value<float> operator()(const variate::AnyDraws& /*draws*/) const { return SHIFT; }
};

}  // namespace

/// Its own distribution's value, or -1 if a built-in one is not the library's.
extern "C" [[gnu::visibility("default")]] float sample() {
  using namespace variate;
  const Buffer<float> out = Device::open("reference").empty<float>(1);
  fill(out, Shift{}, Key{});
  const bool is_built_in =
      &Distribution(Laplace{}).family() == &find_distribution("laplace").family();
  return is_built_in ? out.read()[0] : -1;
}
