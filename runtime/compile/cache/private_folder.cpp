#include "variate/runtime/compile/cache/private_folder.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
  void operator()(DIR* stream) const { closedir(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

[[noreturn]] void fail(std::string_view action, const std::string& path, int error) {
  throw Error(
      fmt::format("cannot {} {}: {}", action, path, std::generic_category().message(error)));
}

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

Stream open_stream(int folder, const std::string& name, int flags, const char* mode) {
  // Without O_NONBLOCK, opening a pipe that has an entry's name would wait for ever.
  const int file = openat(folder, name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  if (file < 0) {
    return nullptr;
  }
  Stream stream(fdopen(file, mode));
  if (!stream) {
    close(file);
  }
  return stream;
}

timespec now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time;
}

std::chrono::nanoseconds between(const timespec& from, const timespec& to) {
  return std::chrono::seconds(to.tv_sec - from.tv_sec) +
         std::chrono::nanoseconds(to.tv_nsec - from.tv_nsec);
}

/// Records a use in the modification time: many file systems keep no access time. This fails on a
/// read-only disk, where nothing is evicted either.
void touch(std::FILE* stream) {
  const std::array times = {now(), now()};
  futimens(fileno(stream), times.data());
}

}  // namespace

PrivateFolder::PrivateFolder(std::string path, int descriptor)
    : path_(std::move(path)), descriptor_(descriptor) {}

PrivateFolder::PrivateFolder(PrivateFolder&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

PrivateFolder::~PrivateFolder() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

std::optional<PrivateFolder> PrivateFolder::open(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) {
    if (errno == ENOENT) {
      return std::nullopt;
    }
    fail("open", path, errno);
  }
  PrivateFolder folder(path, descriptor);
  struct stat status{};
  if (fstat(descriptor, &status) != 0) {
    fail("open", path, errno);
  }
  if (status.st_uid != geteuid()) {
    throw Error(fmt::format("the folder {} belongs to another user", path));
  }
  if (!is_private(status)) {
    throw Error(fmt::format("other users can write to {} (chmod go-w stops that)", path));
  }
  return folder;
}

PrivateFolder PrivateFolder::create(const std::string& path) {
  std::filesystem::path prefix;
  for (const std::filesystem::path& part : std::filesystem::path(path)) {
    prefix /= part;
    if (access(prefix.c_str(), F_OK) != 0 && mkdir(prefix.c_str(), 0700) != 0 && errno != EEXIST) {
      fail("make the folder", path, errno);
    }
  }
  std::optional<PrivateFolder> folder = open(path);
  if (!folder) {
    fail("open", path, ENOENT);
  }
  return std::move(*folder);
}

std::optional<std::string> PrivateFolder::read(const std::string& name,
                                               std::uint64_t max_bytes) const {
  const Stream stream = open_stream(descriptor_, name, O_RDONLY, "rb");
  struct stat status{};
  if (!stream || fstat(fileno(stream.get()), &status) != 0) {
    return std::nullopt;
  }
  const auto size = static_cast<std::uint64_t>(status.st_size);
  if (!S_ISREG(status.st_mode) || !is_private(status) || size > max_bytes) {
    return std::nullopt;
  }
  std::string bytes(size, '\0');
  if (std::fread(bytes.data(), 1, size, stream.get()) != size) {
    return std::nullopt;
  }
  touch(stream.get());
  return bytes;
}

void PrivateFolder::write(const std::string& name, const std::string& draft,
                          std::string_view bytes) const {
  Stream stream = open_stream(descriptor_, draft, O_WRONLY | O_CREAT | O_EXCL, "wb");
  if (!stream) {
    fail("write to", path_, errno);
  }
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), stream.get()) == bytes.size() &&
                       std::fflush(stream.get()) == 0;
  if (written) {
    touch(stream.get());
  }
  if (!written || std::fclose(stream.release()) != 0 ||
      renameat(descriptor_, draft.c_str(), descriptor_, name.c_str()) != 0) {
    const int error = errno;
    unlinkat(descriptor_, draft.c_str(), 0);
    fail("write to", path_, error);
  }
}

void PrivateFolder::remove(const std::string& name) const {
  if (unlinkat(descriptor_, name.c_str(), 0) != 0 && errno != ENOENT) {
    fail("remove a file from", path_, errno);
  }
}

std::vector<PrivateFolder::File> PrivateFolder::files() const {
  const int own = openat(descriptor_, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, CloseStream> listing(own < 0 ? nullptr : fdopendir(own));
  if (!listing) {
    fail("list", path_, errno);
  }
  const timespec present = now();
  std::vector<File> files;
  while (const dirent* entry = readdir(listing.get())) {
    struct stat status{};
    const bool exists = fstatat(descriptor_, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (exists && S_ISREG(status.st_mode)) {
      files.push_back({.name = entry->d_name,
                       .bytes = static_cast<std::uint64_t>(status.st_size),
                       .age = between(status.st_mtim, present)});
    }
  }
  return files;
}

}  // namespace variate::runtime
