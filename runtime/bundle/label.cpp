#include "variate/runtime/bundle/label.hpp"

namespace variate::runtime {
namespace {

constexpr std::string_view opening = "Label in bundles: ";

}  // namespace

std::string label_note(std::string_view label) {
  return std::string(opening).append(label);
}

std::string_view label_of(const ir::Program& program) {
  for (const std::string_view note : program.notes) {
    if (note.starts_with(opening)) {
      return note.substr(opening.size());
    }
  }
  return {};
}

}  // namespace variate::runtime
