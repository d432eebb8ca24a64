#include "variate/distributions/model/draws.hpp"

#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "variate/distributions/engines/engine.hpp"
#include "variate/distributions/params/param.hpp"
#include "variate/ir/build/builder.hpp"
#include "variate/ir/front/control.hpp"

namespace variate {
namespace {

[[noreturn]] void refuse_mixture(std::string_view fault) {
  throw InputError(
      fmt::format("the sampler {}; declare one RandomStream rng(draws), and take every part from "
                  "rng.next<Real>(distribution)",
                  fault));
}

/// Erases from `others` the conditions that `condition` implies: itself, and each side of an `&&`.
void erase_implied(const ir::Builder& builder, ir::ValueId condition, std::set<u64>& others) {
  others.erase(builder.fingerprint(condition));
  if (const ir::Instruction& definition = builder.function()[condition];
      definition.op == ir::Op::bit_and) {
    erase_implied(builder, definition.operands[0], others);
    erase_implied(builder, definition.operands[1], others);
  }
}

}  // namespace

struct AnyDraws::Ledger {
  /// Who is reading: 0 for the user's sampler, and a new number for each built-in that it calls.
  int reader = 0;
  int last_reader = 0;
  std::map<int, int> reader_of_word;
  bool has_stream = false;
  /// The fingerprints of the conditions under which the built-ins accept.
  std::set<u64> acceptances;
};

AnyDraws::Loan::Loan(const AnyDraws& draws)
    : draws_(draws),
      outer_reader_(std::exchange(draws.ledger_->reader, ++draws.ledger_->last_reader)) {}

AnyDraws::Loan::Loan(const AnyDraws& draws, const Param& method) : Loan(draws) {
  if (sampling::asks_for_table(method)) {
    throw InputError(
        "a sampler cannot hand its draws to method=table; draw that from a RandomStream, or use "
        "method=direct");
  }
}

AnyDraws::Loan::~Loan() {
  draws_.ledger_->reader = outer_reader_;
}

Attempt AnyDraws::Loan::settle(const Attempt& attempt) const {
  const SourceLine here = SourceLine::here();
  const ir::Builder& builder = ir::Builder::current(here);
  if (attempt.accepted.comptime() != true) {
    draws_.ledger_->acceptances.insert(
        builder.fingerprint(builder.resolve(attempt.accepted.any(), here)));
  }
  return attempt;
}

AnyDraws::AnyDraws(DType dtype, const Engine& engine, bool is_retry,
                   std::function<Value<u32>(int)> words, std::optional<Owner> owner)
    : dtype_(dtype),
      engine_(&engine),
      is_retry_(is_retry),
      words_(std::move(words)),
      owner_(std::move(owner)),
      ledger_(std::make_shared<Ledger>()) {}

bool AnyDraws::is_quasi() const {
  return engine_->is_quasi();
}

Value<u32> AnyDraws::word32(int number) const {
  check(number);
  // A quasi-random coordinate is a 64-bit fraction, so its 32-bit form is the upper half.
  return read(is_quasi() ? 1 : number);
}

Value<u64> AnyDraws::word64(int number) const {
  check(number);
  return join_halves(read(2 * number), read(2 * number + 1));
}

void AnyDraws::rarely(Value<bool> condition, const std::function<void()>& body) const {
  if (note_) {
    note_(condition);
  } else {
    if_(condition, body);
  }
}

AnyDraws AnyDraws::fast_path(std::function<void(Value<bool>)> note) const {
  AnyDraws draws = *this;
  draws.note_ = std::move(note);
  draws.ledger_ = std::make_shared<Ledger>();
  return draws;
}

void AnyDraws::check_result(const Attempt& result) const {
  const SourceLine here = SourceLine::here();
  const ir::Builder& builder = ir::Builder::current(here);
  std::set<u64> unheeded = ledger_->acceptances;
  erase_implied(builder, builder.resolve(result.accepted.any(), here), unheeded);
  if (!unheeded.empty()) {
    refuse_mixture(
        "may accept where a built-in that it calls has rejected, which would bias its values");
  }
}

void AnyDraws::forget_acceptances() const {
  ledger_->acceptances.clear();
}

Value<u32> AnyDraws::read(int number) const {
  if (ledger_->has_stream) {
    refuse_mixture("reads a word of its draws that its RandomStream has too");
  }
  if (ledger_->reader_of_word.emplace(number, ledger_->reader).first->second != ledger_->reader) {
    refuse_mixture(
        "gives a built-in a word that another part reads too, so the parts would be correlated");
  }
  return words_(number);
}

std::vector<Value<u32>> AnyDraws::take_all() const {
  if (std::exchange(ledger_->has_stream, true) || !ledger_->reader_of_word.empty()) {
    refuse_mixture("makes a RandomStream of draws that are in use already");
  }
  std::vector<Value<u32>> words;
  words.reserve(owner().own_words);
  for (int number = 0; number < owner().own_words; ++number) {
    words.push_back(words_(number));
  }
  return words;
}

void AnyDraws::check(int number) const {
  if (number < 0) {
    throw InputError(fmt::format("a sampler asks for the draw {}; count draws from 0", number));
  }
  if (number > 0 && is_quasi()) {
    sampling::refuse_quasi(*engine_);
  }
}

const AnyDraws::Owner& AnyDraws::owner() const {
  if (!owner_) {
    sampling::refuse_quasi(*engine_);
  }
  return *owner_;
}

bool sampling::asks_for_table(const Param& method) {
  return method.is_number() && method.number() == 1;
}

void sampling::refuse_quasi(const Engine& engine) {
  throw InputError(
      fmt::format("{} gives each value one coordinate, so it feeds inverse CDFs alone: a sampler "
                  "that rejects or takes more words would undo its evenness; use another engine, "
                  "or method=table where there is one",
                  engine.name));
}

}  // namespace variate
