#include "variate/ir/front/value.hpp"

int sign_of(variate::Value<float> x) {
  if (x < 0) {
    return -1;
  }
  return 1;
}
