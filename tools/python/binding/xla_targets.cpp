#include "tools/python/binding/xla_targets.hpp"

#include <cstring>
#include <string>
#include <utility>

#include "tools/c/host_array.hpp"
#include "tools/python/binding/elementwise_work.hpp"
#include "tools/python/binding/families.hpp"
#include "tools/python/binding/fills.hpp"
#include "tools/python/binding/xla_call.hpp"
#include "variate/distributions/export/catalogue_json.hpp"
#include "variate/distributions/fill/fill.hpp"
#include "variate/distributions/keys/key_arg.hpp"
#include "variate/distributions/keys/key_mixing.hpp"
#include "variate/distributions/model/tabulated.hpp"
#include "variate/distributions/samplers/catalogue.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/support/recently_used.hpp"

namespace variate::python::xla {
namespace {

/// Reads an attribute that is a row of 64-bit words.
class Words {
 public:
  explicit Words(std::string_view bytes) : rest_(bytes) {}

  u64 next() {
    u64 word = 0;
    if (rest_.size() < sizeof word) {
      throw InputError("a custom call's attribute is cut short; make it with variate.jax");
    }
    std::memcpy(&word, rest_.data(), sizeof word);
    rest_.remove_prefix(sizeof word);
    return word;
  }

  /// The number of axes, and then each one's length, after those of `leading`.
  Shape next_shape(Shape leading = {}) {
    for (u64 rank = next(); rank > 0; --rank) {
      leading.push_back(next());
    }
    return leading;
  }

  /// A dtype by its name, which must have three letters.
  DType next_dtype() {
    const std::string_view name = rest_.substr(0, 3);
    rest_.remove_prefix(name.size());
    return parse_dtype(name);
  }

  std::span<const std::byte> rest() const { return std::as_bytes(std::span(rest_)); }

 private:
  std::string_view rest_;
};

Param host_param(std::string_view dtype_and_array) {
  Words words(dtype_and_array);
  const DType dtype = words.next_dtype();
  const Shape shape = words.next_shape();
  const Array array = c::array_from_bytes(dtype, shape, words.rest());
  return shape.empty() ? Param(array[0]) : Param(array);
}

/// A law comes as its table for the output's dtype, so a stored program needs nothing else.
class FinishedTable final : public sampling::TableSource {
 public:
  explicit FinishedTable(Array words) : words_(std::move(words)) {}

  Array table(DType /*dtype*/) const override { return words_; }

 private:
  Array words_;
};

/// What is written in Python goes by its name and a number that only this process knows, as in
/// "frechet#70".
u64 own_number(std::string_view owner) {
  return std::stoull(std::string(owner.substr(owner.find('#') + 1)));
}

void check_owner(std::string_view owner, std::string_view name) {
  if (owner.substr(0, owner.find('#')) != name) {
    throw InputError(
        "a custom call of a Python function was made by another process; trace it anew");
  }
}

Distribution distribution_named(std::string_view name) {
  if (name.find('#') == std::string_view::npos) {
    return find_distribution(name);
  }
  const Family& family = family_at(own_number(name));
  check_owner(name, family.name());
  return Distribution(family);
}

/// The distribution with those parameters that came as attributes. Recent ones are cached, which
/// keeps their tables on the device.
Distribution host_part(const Call& call) {
  static auto& recent = *new RecentlyUsed<std::string, Distribution>(256);
  const std::string digest(call.attribute("digest"));
  if (std::optional<Distribution> known = recent.find(digest)) {
    return *known;
  }
  const std::string_view name = call.attribute("distribution");
  if (const auto bytes = call.find_attribute("param_law");
      bytes && name == sampling::tabulated_family().name()) {
    Distribution law(sampling::tabulated_family());
    law.set(0, Param::of_law(std::make_shared<const FinishedTable>(host_param(*bytes).array())));
    return recent.add(digest, law);
  }
  Distribution distribution = distribution_named(name);
  for (const ParamInfo& info : distribution.family().description.params) {
    if (const auto bytes = call.find_attribute("param_" + info.name)) {
      distribution.set(info.name, host_param(*bytes));
    }
  }
  return recent.add(digest, distribution);
}

/// Sets the parameters whose numbers change between calls. One operand has a word for each, and
/// the attribute has their places and then their dtypes.
void set_numbers(Distribution& distribution, const Call& call, std::size_t operand, Words words) {
  const bool is_on_cpu = call.device().info().kind == DeviceKind::cpu;
  u64 next = 0;
  for (const u64 place : words.next_shape()) {
    const DType dtype = words.next_dtype();
    if (size_of(dtype) != sizeof(u64)) {
      throw InputError("a custom call's number is not of 64 bits; make it with variate.jax");
    }
    const AnyBuffer word = call.wide_operand(operand, dtype).buffer().slice(next++, 1);
    if (is_on_cpu) {
      distribution.set(place, c::array_from_bytes(dtype, {}, {word.host_data(), sizeof(u64)})[0]);
    } else {
      distribution.set(place, AnyTensor(word, Shape()));
    }
  }
}

/// On a GPU this waits for XLA's stream.
Array read_on_host(const AnyTensor& tensor) {
  std::vector<std::byte> bytes(tensor.buffer().size_bytes());
  tensor.buffer().read_bytes(bytes);
  return c::array_from_bytes(tensor.dtype(), tensor.shape(), bytes);
}

void set_operand(Distribution& distribution, u64 place, const Call& call, std::size_t operand) {
  const ParamInfo& info = distribution.family().description.params.at(place);
  const auto wide = call.find_attribute("wide_" + info.name);
  const AnyTensor tensor =
      wide ? call.wide_operand(operand, parse_dtype(*wide)) : call.operand(operand);
  distribution.set(place, sampling::needs_host(info) ? Param(read_on_host(tensor)) : Param(tensor));
}

/// Adds what is known only at run time: a word for `first`, and then any for the shard's origin.
void add_position(FillOptions& options, const AnyTensor& position) {
  const Array words = read_on_host(position);
  if (words.size() != 1 && words.size() != 1 + options.shard.origin.size()) {
    throw InputError("a custom call's position does not fit its shard; make it with variate.jax");
  }
  options.first += static_cast<u64>(words[0]);
  for (u64 axis = 0; axis + 1 < words.size(); ++axis) {
    options.shard.origin[axis] += static_cast<u64>(words[axis + 1]);
  }
}

void run_fill(const Call& call) {
  const AnyTensor out = call.result();
  Words words(call.attribute("words"));
  Distribution distribution = host_part(call);
  std::size_t operand = 1;
  for (const u64 place : words.next_shape()) {
    set_operand(distribution, place, call, operand++);
  }
  if (const auto numbers = call.find_attribute("numbers")) {
    set_numbers(distribution, call, operand++, Words(*numbers));
  }
  FillOptions options{.engine = find_engine(call.attribute("engine")),
                      .math = call.attribute("math") == "fast" ? Math::fast : Math::exact};
  options.first = words.next();
  if (const u64 rank = words.next(); rank > 0) {
    // vmap adds leading axes, which the shard covers entirely.
    const Shape mapped = out.shape().first(out.shape().size() - std::min(rank, out.shape().size()));
    options.shard.shape = words.next_shape(mapped);
    options.shard.origin = words.next_shape(Shape(std::vector<u64>(mapped.size())));
  }
  if (call.find_attribute("position")) {
    add_position(options, call.wide_operand(operand));
  }
  const DeviceKeys keys(call.wide_operand(0));
  // A second result, before any log probabilities, asks for markers. It is a status that no one
  // reads.
  const bool has_log_prob = call.find_attribute("log_prob").has_value();
  if (has_log_prob) {
    options.log_prob = call.result(call.result_count() - 1);
  }
  if (call.result_count() > (has_log_prob ? 2U : 1U) && out.buffer().size() > 0) {
    options.status = variate::Buffer<u32>(call.result(1).buffer()).slice(0, 1);
  }
  if (!options.status && !is_float(out.dtype()) && call.device().info().kind == DeviceKind::cpu) {
    fill_or_throw(keys, out, distribution, options);
  } else {
    fill(out, distribution, keys, options);
  }
}

/// An elementwise function, and what is done with its results.
void run_map(const Call& call) {
  const auto& [function, algorithm] = kept_for_xla(own_number(call.attribute("function")));
  check_owner(call.attribute("function"), function.name());
  std::vector<AnyTensor> outputs;
  outputs.reserve(call.result_count());
  for (std::size_t k = 0; k < call.result_count(); ++k) {
    outputs.push_back(call.result(k));
  }
  Words words(call.attribute("words"));
  // vmap adds leading axes, which the shard covers entirely.
  const Shape& result = outputs.front().shape();
  const Shape mapped = result.first(result.size() - std::min<u64>(words.next(), result.size()));
  ElementCall work{.key = {}, .inputs = {}, .shape = words.next_shape(mapped)};
  work.mapped_axes = mapped.size();
  work.first = words.next();
  if (words.next() != 0) {
    work.shard.shape = words.next_shape(mapped);
    work.shard.origin = words.next_shape(Shape(std::vector<u64>(mapped.size())));
  }
  std::size_t operand = 0;
  if (words.next() != 0) {
    work.key = DeviceKeys(call.wide_operand(operand++));
  }
  while (!words.rest().empty()) {
    if (words.next() == 0) {
      work.inputs.emplace_back(call.operand(operand++));
    } else {
      const DType dtype = all_dtypes.at(words.next());
      work.inputs.emplace_back(runtime::Argument{.dtype = dtype, .bits = words.next()});
    }
  }
  std::move(work).run(function, algorithm, outputs);
}

void trace_derivation() {
  const auto keys = In<u64>::declare("keys");
  const auto data = In<u64>::declare("data");
  const auto derived = Out<u64>::declare("derived");
  const auto is_split = Value<bool>::declare("is_split");
  const Value<u64> i = global_index();
  if_(i < data.size(), [&] {
    const KeyArg key{keys[2 * i], keys[2 * i + 1]};
    const auto store = [&](u64 purpose) {
      const KeyArg result = mixing::derive(key, data[i], purpose);
      derived[2 * i] = result.seed;
      derived[2 * i + 1] = result.stream;
    };
    if_(is_split, [&] { store(mixing::for_split); }, [&] { store(mixing::for_fold_in); });
  });
}

/// `fold_in`, or one key of a `split`, for each key and word of data.
void run_derivation(const Call& call) {
  static const Kernel kernel("derive_keys", [] { trace_derivation(); });
  const AnyBuffer keys = call.wide_operand(0).buffer();
  const AnyBuffer data = call.wide_operand(1).buffer();
  const AnyBuffer derived = call.wide_result().buffer();
  if (keys.size() != 2 * data.size() || derived.size() != keys.size()) {
    throw InputError("a custom call needs a key for each word; make it with variate.jax");
  }
  call.device().launch(kernel, data.size(), keys, data, derived,
                       call.attribute("purpose") == "split");
}

template <Platform platform, void (*work)(const Call&)>
Error* handler(CallFrame* frame) {
  return handle(*frame, platform, work);
}

}  // namespace

std::span<const Target> targets() {
  // A name holds the version of its attributes, since JAX stores compiled programs.
  static constexpr std::array all = {
      Target{"variate_fill_v1", "cpu", handler<Platform::cpu, run_fill>},
      Target{"variate_fill_v1", "CUDA", handler<Platform::cuda, run_fill>},
      Target{"variate_map_v1", "cpu", handler<Platform::cpu, run_map>},
      Target{"variate_map_v1", "CUDA", handler<Platform::cuda, run_map>},
      Target{"variate_derive_v1", "cpu", handler<Platform::cpu, run_derivation>},
      Target{"variate_derive_v1", "CUDA", handler<Platform::cuda, run_derivation>},
  };
  return all;
}

}  // namespace variate::python::xla
