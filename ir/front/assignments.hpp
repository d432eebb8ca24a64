#pragma once

#include "variate/ir/front/operations.hpp"

namespace variate {

/// Gives `+=` and its kin to a `Place` that can be read and assigned an `Arg`.
template <class Place, class Arg>
class Assignments {
  friend Place;
  Assignments() = default;

  void update(ir::Op op, const Located& x) const {
    const auto& place = static_cast<const Place&>(*this);
    const auto old = place.read(x.where);
    place.write(ir::apply(op, {old.any(), x.value}, x.where), x.where);
  }

 public:
  void operator+=(const Arg& x) { update(ir::Op::add, x); }
  void operator-=(const Arg& x) { update(ir::Op::sub, x); }
  void operator*=(const Arg& x) { update(ir::Op::mul, x); }
  void operator/=(const Arg& x) { update(ir::Op::div, x); }
  void operator%=(const Arg& x) { update(ir::Op::rem, x); }
  void operator&=(const Arg& x) { update(ir::Op::bit_and, x); }
  void operator|=(const Arg& x) { update(ir::Op::bit_or, x); }
  void operator^=(const Arg& x) { update(ir::Op::bit_xor, x); }
  void operator<<=(const Arg& x) { update(ir::Op::shl, x); }
  void operator>>=(const Arg& x) { update(ir::Op::shr, x); }
};

}  // namespace variate
