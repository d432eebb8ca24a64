#pragma once

#include <functional>
#include <string>
#include <vector>

namespace variate::runtime {

/// The address of a library's function. It converts to any function pointer.
struct Symbol {
  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }

  void* address;
};

/// A library loaded at run time. Its symbols stay out of the global scope, so they never replace
/// those of the host's own copy. It is never unloaded: compilers and drivers leave threads and exit
/// handlers behind. Hold one in a function's static variable to load it on first use.
class SharedLibrary {
 public:
  /// Returns why a library is unsuitable, as in "is version 29", or an empty string if it is fine.
  using Objection = std::function<std::string(const SharedLibrary&)>;

  /// Loads the first of `candidates`, which are names or paths, that can be loaded and is suitable.
  /// If there is none, it throws an Error that names `title` ("NVRTC") and ends with the advice
  /// `cure` ("install the CUDA toolkit"), or with other advice if memory ran out.
  SharedLibrary(std::string title, const std::vector<std::string>& candidates, std::string cure,
                const Objection& objection = {});

  /// The function of that name. Throws an Error if the library lacks it.
  Symbol operator[](const std::string& name) const;

  /// The same, for a call that has no pointer to take the type from.
  template <class Function>
  Function* get(const std::string& name) const {
    return (*this)[name];
  }

  /// The function of that name, or null.
  template <class Function>
  Function* find(const std::string& name) const {
    return Symbol{address_or_null(name)};
  }

  /// The file that was loaded.
  const std::string& path() const { return path_; }

 private:
  void* address_or_null(const std::string& name) const;

  std::string title_;
  std::string cure_;
  std::string path_;
  void* handle_ = nullptr;
};

/// Returns the advice `cure` for a driver that was not found. If memory is limited, it first says
/// to raise the limit, since a loader silently skips a driver that it cannot map.
std::string after_raising_memory(const std::string& cure);

}  // namespace variate::runtime
