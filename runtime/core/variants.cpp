#include "variate/runtime/core/variants.hpp"

#include <algorithm>
#include <ranges>

#include "variate/runtime/compile/bundle/in_use.hpp"
#include "variate/runtime/compile/pass_dump.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::runtime {
namespace {

using codegen::Guess;

constexpr std::size_t most_guesses = 63;
constexpr u64 small_bit = u64{1} << most_guesses;
/// Beyond this many, ever new arguments would cost more in compiles than they gain.
constexpr std::size_t most_variants = 16;

u64 number_of(const Argument& argument) {
  return argument.owner != nullptr ? argument.size : argument.bits;
}

bool holds(const Guess& guess, const Argument& argument) {
  switch (guess.kind) {
    case Guess::Kind::aligned: return (address_of(argument) & (guess.number - 1)) == 0;
    case Guess::Kind::multiple: return (number_of(argument) & (guess.number - 1)) == 0;
    case Guess::Kind::unit: break;
  }
  return argument.bits == 1;
}

/// Each later form of a kernel is numbered, so that its dump does not overwrite an earlier one.
std::string dump_name(const Backend& backend, std::size_t earlier_forms) {
  return backend.info().name + (earlier_forms == 0 ? "" : "_" + std::to_string(earlier_forms + 1));
}

}  // namespace

bool may_specialize(const Backend& backend) {
  return backend.takes_variants() && !is_bundle_in_use();
}

void Variants::Variant::launch(u64 workgroups, std::span<const Argument> arguments) const {
  if (divisors.empty()) {
    executable->launch(workgroups, arguments);
    return;
  }
  // The vector is reused, so that a warm launch allocates nothing.
  auto& all = per_thread<Variants, std::vector<Argument>>();
  all.assign(arguments.begin(), arguments.end());
  for (const codegen::LaunchValue& divisor : divisors) {
    const u64 bits = divisor.evaluate([&](std::size_t k) { return number_of(arguments[k]); });
    const codegen::Reciprocal reciprocal(divisor.dtype, bits);
    for (const u64 number : {reciprocal.multiplier, reciprocal.shift}) {
      all.push_back({.dtype = unsigned_like(divisor.dtype), .bits = number});
    }
  }
  executable->launch(workgroups, all);
}

Variants::Variants(std::shared_ptr<Backend> backend, const ir::Program& program)
    : backend_(std::move(backend)),
      program_(program),
      is_gpu_(backend_->info().kind == DeviceKind::gpu) {
  if (program.specializes) {
    guesses_ = codegen::guesses_for(program, is_gpu_);
    guesses_.resize(std::min(guesses_.size(), most_guesses));
  }
}

void Variants::prepare() {
  general();
  if (specializes()) {
    variant_for(likeliest());
  }
  is_prepared_ = true;
}

const Variants::Variant& Variants::choose(u64 workgroups, std::span<const Argument> arguments) {
  if (!specializes()) {
    return general();
  }
  const FactBits bits = facts_of(workgroups, arguments);
  if (variants_.contains(bits) || (!is_prepared_ && variants_.size() < most_variants)) {
    return variant_for(bits);
  }
  // More facts make a greater number, so this finds one of the fastest that will do.
  for (const auto& [facts, variant] : variants_ | std::views::reverse) {
    if ((facts & ~bits) == 0) {
      return variant;
    }
  }
  return general();
}

bool Variants::specializes() const {
  return program_.specializes && may_specialize(*backend_);
}

Variants::FactBits Variants::facts_of(u64 workgroups, std::span<const Argument> arguments) const {
  bool is_small = is_gpu_ && workgroups * program_.workgroup_size < codegen::small_limit;
  for (std::size_t k = 0; is_small && k < arguments.size(); ++k) {
    const ir::Parameter& parameter = program_.parameters[k];
    const bool is_extent = parameter.is_buffer() || parameter.role == ir::Role::extent;
    is_small = !is_extent || number_of(arguments[k]) < codegen::small_limit;
  }
  FactBits bits = is_small ? small_bit : 0;
  for (std::size_t k = 0; k < guesses_.size(); ++k) {
    bits |= FactBits{holds(guesses_[k], arguments[guesses_[k].parameter])} << k;
  }
  return bits;
}

Variants::FactBits Variants::likeliest() const {
  FactBits bits = is_gpu_ ? small_bit : 0;
  for (std::size_t k = 0; k < guesses_.size(); ++k) {
    bits |= FactBits{program_.parameters[guesses_[k].parameter].role != ir::Role::stride} << k;
  }
  return bits;
}

const Variants::Variant& Variants::general() {
  if (!general_.executable) {
    const PassDump dump(program_, dump_name(*backend_, variants_.size()));
    general_.executable.reset(backend_->load(program_).release());
  }
  return general_;
}

const Variants::Variant& Variants::variant_for(FactBits bits) {
  if (const auto known = variants_.find(bits); known != variants_.end()) {
    return known->second;
  }
  codegen::Facts facts{.is_small = (bits & small_bit) != 0, .is_gpu = is_gpu_};
  for (std::size_t k = 0; k < guesses_.size(); ++k) {
    if ((bits >> k & 1) != 0) {
      facts.guesses.push_back(guesses_[k]);
    }
  }
  const std::size_t earlier_forms = variants_.size() + (general_.executable ? 1 : 0);
  const PassDump dump(program_, dump_name(*backend_, earlier_forms));
  codegen::SpecializedProgram specialized = codegen::specialize(program_, facts);
  Variant variant{.divisors = std::move(specialized.divisors)};
  variant.executable.reset(backend_->load(specialized.program).release());
  return variants_.emplace(bits, std::move(variant)).first->second;
}

}  // namespace variate::runtime
