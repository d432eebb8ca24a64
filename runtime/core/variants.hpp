#pragma once

#include <map>

#include "variate/codegen/specialize/specialize.hpp"
#include "variate/runtime/core/backend.hpp"
#include "variate/runtime/support/exit.hpp"

namespace variate::runtime {

/// Whether kernels may now be specialised on a launch. A bundle holds only their general forms.
bool may_specialize(const Backend& backend);

/// One kernel on one device: its general form, and the variants that are specialised on what has
/// been true of its arguments. Each is compiled when it is first needed. It is not thread-safe.
class Variants {
 public:
  struct Variant {
    /// Adds the arguments that specialising has given it, and launches.
    void launch(u64 workgroups, std::span<const Argument> arguments) const;

    std::unique_ptr<Executable, DeleteUnlessExiting> executable;
    std::vector<codegen::LaunchValue> divisors = {};
  };

  /// The program must outlive this.
  Variants(std::shared_ptr<Backend> backend, const ir::Program& program);

  /// Loads the general form and the likeliest variant. From then on `choose` compiles nothing.
  void prepare();
  const Variant& choose(u64 workgroups, std::span<const Argument> arguments);

 private:
  /// A bit for each guess that holds, and one for a small launch.
  using FactBits = u64;

  bool specializes() const;
  FactBits facts_of(u64 workgroups, std::span<const Argument> arguments) const;
  FactBits likeliest() const;
  const Variant& general();
  const Variant& variant_for(FactBits bits);

  std::shared_ptr<Backend> backend_;
  const ir::Program& program_;
  bool is_gpu_;
  std::vector<codegen::Guess> guesses_;
  Variant general_;
  std::map<FactBits, Variant> variants_;
  bool is_prepared_ = false;
};

}  // namespace variate::runtime
