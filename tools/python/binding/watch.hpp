#pragma once

#include <cstddef>
#include <deque>

#include <nanobind/nanobind.h>

namespace variate::python {

/// What a trace has read of Python's state: globals, closures, and what those hold. It is
/// `_core.Watch`, which `_lang/watching.py` fills. It needs the GIL.
class Watch {
 public:
  /// Whether anything has changed since it was added.
  bool is_stale() const;

  /// An entry of a dict, which may be absent.
  void add_item(const nanobind::dict& owner, nanobind::handle key);
  void add_attribute(nanobind::handle owner, nanobind::handle name);
  void add_cell(nanobind::handle cell);
  /// The number of a dict's entries.
  void add_size(const nanobind::dict& owner);
  void add_list(const nanobind::list& owner);
  /// A function of no arguments, whose result is compared by value.
  void add_probe(nanobind::handle probe);

  /// Forgets what has changed from entry `first` on. A trace's own effects do not outdate it.
  void forget_changed(std::size_t first);
  std::size_t size() const { return entries_.size(); }

  /// For Python's collector of cycles.
  int traverse(visitproc visit, void* arg) const;
  void clear() { entries_.clear(); }

 private:
  enum class Kind : unsigned char { item, attribute, cell, size, list, probe };

  struct Entry {
    Kind kind;
    nanobind::object owner;
    nanobind::object key = {};
    /// Null for what was absent.
    nanobind::object seen = {};

    nanobind::object read() const;
    bool has_changed() const;
  };

  void add(Entry entry);

  /// A deque, since reading an entry may run Python, and so let another thread add one.
  std::deque<Entry> entries_;
};

void define_watch(nanobind::module_& module);

}  // namespace variate::python
