#include "variate/distributions/fill/walks/places.hpp"

namespace variate::sampling {

runtime::CursorNames cursor_names(const Signature& signature, const Description& description) {
  runtime::CursorNames names = {"index", "out", signature.moves(key_cursor) ? "keys" : ""};
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    if (signature.moves(first_param_cursor + k)) {
      names[first_param_cursor + k] = description.params[k].name;
    }
  }
  return names;
}

Places declare_places(ArgumentList& arguments, const Signature& signature,
                      const Description& description) {
  return {arguments,
          {signature.rank, cursor_names(signature, description)},
          [](const Launch& at) -> const Layout& { return at.box; }};
}

}  // namespace variate::sampling
