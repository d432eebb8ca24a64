#pragma once

#include <functional>

#include "tests/runtime/conformance/dice.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::test {

/// Traces random statements into a kernel or a function: all that the IR has but memory.
class RandomCode {
 public:
  /// How much a value is likely to differ among invocations. Left to chance, nearly all would vary,
  /// and what back ends do with the others would go untested.
  enum class Spread { uniform, index, any };

  /// `access_memory` traces a random load or store. A function has none.
  RandomCode(Dice& dice, std::vector<DType> dtypes, std::function<void()> access_memory = {});

  void offer(AnyValue value, Spread spread);

  /// A value of that type, made from those that are known here.
  AnyValue pick(Type type, Spread most = Spread::any);
  Type random_type(DType dtype);
  Value<bool> condition();

  /// Traces that many statements, some of which hold more.
  void statements(int count);
  /// Traces `body` under a branch, with statements before it.
  void guarded(Value<bool> guard, const std::function<void()>& body);

  /// Traces `body` where a whole workgroup goes alike: in a branch or a loop on `word`, which must
  /// be the same for all of it.
  void together(Value<u32> word, const std::function<void()>& body);

  /// From here on an invocation may return, after it has done `farewell`.
  void allow_return(std::function<void()> farewell) { farewell_ = std::move(farewell); }

  /// Depends on about half of all that has been computed, which keeps it from being dead code.
  Value<u32> checksum() const;

 private:
  struct Known {
    AnyValue value;
    Spread spread;
  };

  struct Local {
    AnyValue handle;
    Spread spread;
    bool is_counter = false;
  };

  void statement();
  void region(int count, const std::function<void()>& last = {});
  void mix_into_checksum(AnyValue value);
  Spread random_spread();
  AnyValue pick_any_type(Spread most);
  AnyValue scalar_from(AnyValue value);

  void operation();
  void index_arithmetic();
  void wide_multiply();
  void aes_rounds();
  void conversion();
  void selection();
  void table_lookup();
  void function_call();
  void half_arithmetic();
  void early_return();
  void new_local();
  void read_local();
  void write_local();
  void branch();
  void bounded_loop();
  void stepped_loop();

  Dice& dice_;
  std::vector<DType> dtypes_;
  std::function<void()> access_memory_;
  std::function<void()> farewell_;
  std::vector<Known> known_;
  std::vector<Local> locals_;
  AnyValue checksum_;
  int depth_ = 0;
  int loop_depth_ = 0;
};

}  // namespace variate::test
