#include "variate/runtime/support/library_search.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include <dlfcn.h>

namespace variate::runtime {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> chosen_or(const char* name, std::vector<std::string> files) {
  const std::string chosen = variable(name);
  return chosen.empty() ? std::move(files) : std::vector{chosen};
}

std::vector<std::string> already_loaded(std::vector<std::string> names) {
  std::erase_if(names, [](const std::string& name) {
    void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
    return handle == nullptr || dlclose(handle) != 0;
  });
  return names;
}

Folders usual_folders() {
  Folders folders = {""};
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const fs::path prefix = variable(name); !prefix.empty()) {
      folders.push_back(prefix / "lib");
    }
  }
  // A conda environment's Python is often run with nothing activated. Only a program in a bin/
  // folder counts, since the parent of any other folder might be writable by anyone.
  std::error_code ignored;
  const fs::path programs = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  if (programs.filename() == "bin") {
    folders.push_back(programs.parent_path() / "lib");
  }
  return folders;
}

Folders package_folders() {
  Folders folders;
  if (Dl_info own{}; dladdr(reinterpret_cast<void*>(&package_folders), &own) != 0) {
    const fs::path above = fs::path(own.dli_fname).parent_path().parent_path();
    if (above.string().ends_with("-packages")) {
      folders.push_back(above);
    }
  }
  for (const fs::path& folder : usual_folders()) {
    for (const fs::path& python : subfolders(folder, "python3")) {
      folders.push_back(python / "site-packages");
    }
  }
  return folders;
}

Folders subfolders(const fs::path& folder, std::string_view start) {
  Folders found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with(start)) {
      found.push_back(entry->path());
    }
  }
  std::ranges::sort(found, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) > 0;
  });
  return found;
}

std::vector<std::string> files_in(const Folders& folders, const std::vector<std::string>& names) {
  std::vector<std::string> files;
  for (const fs::path& folder : folders) {
    for (const std::string& name : names) {
      files.push_back(folder / name);
    }
  }
  return files;
}

}  // namespace variate::runtime
