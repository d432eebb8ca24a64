#pragma once

#include <type_traits>

#include "variate/ir/front/operations.hpp"

namespace variate {

/// Internal: gives the compound assignments to a class that can be read and assigned an `Arg`.
/// `Place` is the kind of reference to it that they take.
template <class Place, class Arg>
class Assignments {
  static void update(std::remove_reference_t<Place>& place, ir::Op op, const Located& x) {
    const auto old = place.read(x.where);
    place.write(ir::apply(op, {old.any(), x.value}, x.where), x.where);
  }

  friend void operator+=(Place place, const Arg& x) { update(place, ir::Op::add, x); }
  friend void operator-=(Place place, const Arg& x) { update(place, ir::Op::sub, x); }
  friend void operator*=(Place place, const Arg& x) { update(place, ir::Op::mul, x); }
  friend void operator/=(Place place, const Arg& x) { update(place, ir::Op::div, x); }
  friend void operator%=(Place place, const Arg& x) { update(place, ir::Op::rem, x); }
  friend void operator&=(Place place, const Arg& x) { update(place, ir::Op::bit_and, x); }
  friend void operator|=(Place place, const Arg& x) { update(place, ir::Op::bit_or, x); }
  friend void operator^=(Place place, const Arg& x) { update(place, ir::Op::bit_xor, x); }
  friend void operator<<=(Place place, const Arg& x) { update(place, ir::Op::shl, x); }
  friend void operator>>=(Place place, const Arg& x) { update(place, ir::Op::shr, x); }
};

}  // namespace variate
