#include "tools/python/binding/calls.hpp"

#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/dropout.hpp"
#include "tools/python/binding/fills.hpp"
#include "tools/python/binding/pytorch.hpp"

namespace variate::python {
namespace {

template <OutputKind kind>
nb::object fill_array(std::size_t family, nb::handle key, const nb::tuple& params, nb::handle out,
                      const nb::tuple& given_options, nb::handle status, nb::handle log_prob) {
  pytorch::check_vmap();
  if (pytorch::has_no_values(out)) {
    const nb::object check = nb::module_::import_("variate._sampling").attr("check_arguments");
    call_python(check, family, key, params, out, given_options);
    return nb::borrow(out);
  }
  Loans loans;
  const AnyTensor tensor = loans.to_write(out, "out");
  const bool is_on_cpu = loans.device().info().kind == DeviceKind::cpu;
  const Distribution distribution =
      to_distribution(family_at(family), params, loans, is_on_cpu && !status.is_none());
  const AnyKey keys = to_key(key, loans);
  FillOptions options = to_options(given_options);
  if (!status.is_none()) {
    options.status = to_status(status, loans);
  }
  if (!log_prob.is_none()) {
    options.log_prob = loans.to_write(log_prob, "log_prob");
  }
  loans.run([&] { fill_output(kind, keys, tensor, distribution, options); });
  return nb::borrow(out);
}

/// Keys in an array on the host are copied to another device. All others are left as they are.
AnyKey uploaded(const AnyKey& key, const Device& device) {
  const auto* keys = std::get_if<DeviceKeys>(&key);
  if (keys == nullptr || keys->words().device().info().kind == DeviceKind::gpu ||
      keys->words().device() == device) {
    return key;
  }
  Shape shape = keys->shape();
  shape.push_back(2);
  return DeviceKeys(AnyTensor(DeviceKeys(device, keys->read()).words(), shape));
}

/// Fills on the named device, and copies the values to `out` on the host.
void fill_through(nb::handle device_name, std::size_t family, nb::handle key,
                  const nb::tuple& params, nb::handle out, const nb::tuple& given_options) {
  pytorch::check_vmap();
  Loans host;
  const AnyTensor copy = host.to_copy_to(out, "out");
  Loans loans(Device::open(to_text(device_name, "device")));
  const Distribution distribution = to_distribution(family_at(family), params, loans);
  const AnyKey given_keys = to_key(key, loans, true);
  const FillOptions options = to_options(given_options);
  loans.run([&] {
    const AnyKey keys = uploaded(given_keys, loans.device());
    const AnyBuffer values = loans.device().empty(copy.dtype(), element_count(copy.shape()));
    fill_by(keys, AnyTensor(values, copy.shape()), distribution, options);
    values.read_bytes({copy.buffer().host_data(), copy.buffer().size_bytes()});
  });
}

void raise_status(std::size_t family, nb::handle status) {
  if (pytorch::has_no_values(status)) {
    return;
  }
  Loans loans;
  const Buffer<u32> word = to_status(status, loans);
  loans.run([&] { check_status(word, Distribution(family_at(family))); });
}

void advance(nb::handle words, nb::handle streams) {
  if (pytorch::has_no_values(words)) {
    return;
  }
  Loans loans;
  const DeviceKeys keys(loans.to_write(words, "keys"));
  const u64 count = to_word(streams, "streams");
  loans.run([&] { keys.advance(count); });
}

void fold_keys(nb::handle keys, nb::handle positions, nb::handle out) {
  if (pytorch::has_no_values(out)) {
    return;
  }
  Loans loans;
  const DeviceKeys folded(loans.to_write(out, "out"));
  const AnyTensor data = loans.to_read(positions, "positions");
  const AnyKey given = to_key(keys, loans);
  const Key* one = std::get_if<Key>(&given);
  loans.run([&] {
    (one != nullptr ? DeviceKeys(loans.device(), *one) : std::get<DeviceKeys>(given))
        .fold_in(data, folded);
  });
}

void drop_out(nb::handle x, nb::handle y, double keep, nb::handle key) {
  Loans loans;
  const AnyTensor to = loans.to_write(y, "the output");
  const AnyTensor from = loans.to_read(x, "the input");
  const AnyKey keys = to_key(key, loans);
  loans.run([&] { dropout(from, to, keep, keys); });
}

}  // namespace

void define_calls(nb::module_& module) {
  // None must reach our own checks, which name the argument.
  const auto any = nb::arg().none();
  module.def("fill", fill_array<OutputKind::callers>, any, any, any, any, any, any, any);
  module.def("fill_fresh", fill_array<OutputKind::fresh>, any, any, any, any, any, any, any);
  module.def("fill_through", fill_through, any, any, any, any, any, any);
  module.def("check_status", raise_status, any, any);
  module.def("advance", advance, any, any);
  module.def("fold_keys", fold_keys, any, any, any);
  module.def("dropout", drop_out);
}

}  // namespace variate::python
