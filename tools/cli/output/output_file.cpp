#include "tools/cli/output/output_file.hpp"

#include <charconv>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "tools/cli/output/wording.hpp"
#include "variate/ir/support/error.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate::cli {
namespace {

std::atomic<TemporaryPath*> newest = nullptr;

namespace fs = std::filesystem;
using Kind = Destination::Kind;

[[noreturn]] void refuse(const std::string& path, std::string_view reason) {
  throw InputError(fmt::format("cannot write {}: {}", in_quotes(path), reason));
}

std::string folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// Whether the path is like /dev/fd/3.
bool names_a_descriptor(const fs::path& path) {
  std::error_code ignored;
  const fs::path folder = fs::canonical(folder_of(path), ignored);
  return !folder.empty() && folder == fs::canonical("/proc/self/fd", ignored);
}

/// Unlike fs::canonical, it follows a link whose target does not exist yet, and stops at a
/// descriptor.
fs::path follow_links(fs::path path) {
  std::error_code ignored;
  while (fs::is_symlink(path, ignored) && !names_a_descriptor(path)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

/// Replacing the file behind a descriptor, or opening it anew, would undo a shell's `>>`.
Destination inherited_descriptor(const std::string& path, std::string_view number) {
  int descriptor = -1;
  const bool is_number =
      std::from_chars(number.begin(), number.end(), descriptor).ptr == number.end();
  const int flags = is_number ? fcntl(descriptor, F_GETFL) : -1;
  if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
    refuse(path, "it is not open for writing; redirect it with >, or name a file");
  }
  return {.label = in_quotes(path), .descriptor = descriptor};
}

bool is_standard_output(const struct stat& file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
}

Destination replaced_file(const std::string& path, const fs::path& target) {
  const std::string folder = folder_of(target);
  if (access(folder.c_str(), W_OK | X_OK) != 0) {
    const char* problem =
        errno == ENOENT ? "does not exist; make it first" : "is not writable; choose another";
    refuse(path, fmt::format("the folder {} {}", in_quotes(folder), problem));
  }
  return {Kind::replaced, in_quotes(path), target};
}

}  // namespace

TemporaryPath::TemporaryPath(std::string path) : path_(std::move(path)), older_(newest.load()) {
  newest = this;
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGABRT}) {
    // A signal that is ignored, as under nohup, stays ignored.
    if (std::signal(number, remove_all_and_die) == SIG_IGN) {
      std::signal(number, SIG_IGN);
    }
  }
}

TemporaryPath::~TemporaryPath() {
  remove();
  std::atomic<TemporaryPath*>* link = &newest;
  while (*link != this) {
    link = &link->load()->older_;
  }
  *link = older_.load();
}

void TemporaryPath::remove_all_and_die(int signal_number) {
  for (const TemporaryPath* each = newest; each != nullptr; each = each->older_) {
    each->remove();
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void TemporaryPath::remove() const {
  if (unlink(path()) != 0) {
    rmdir(path());
  }
}

std::string temporary_name(const std::string& folder) {
  return fmt::format("{}/.variate-{}-{:08x}.tmp", folder, getpid(), std::random_device()());
}

Destination find_destination(const std::string& path) {
  if (path == "-") {
    return {};
  }
  if (path.empty()) {
    refuse(path, "name a file, or - for standard output");
  }
  struct stat file{};
  const bool exists = stat(path.c_str(), &file) == 0;
  if (!exists && errno != ENOENT) {
    refuse(path, std::strerror(errno));
  }
  if (S_ISDIR(file.st_mode)) {
    refuse(path, "it is a folder; name a file in it");
  }
  const fs::path target = follow_links(path);
  if (names_a_descriptor(target)) {
    return inherited_descriptor(path, target.filename().string());
  }
  if (!exists) {
    return replaced_file(path, target);
  }
  if (access(path.c_str(), W_OK) != 0) {
    refuse(path, "it is read-only; remove it first, or choose another name");
  }
  if (!S_ISREG(file.st_mode)) {
    return {Kind::in_place, in_quotes(path), path};
  }
  return is_standard_output(file) ? Destination{} : replaced_file(path, target);
}

OutputFile::OutputFile(Destination destination) : destination_(std::move(destination)) {
  switch (destination_.kind) {
    case Kind::inherited: descriptor_ = dup(destination_.descriptor); break;
    case Kind::in_place: descriptor_ = open(destination_.path.c_str(), O_WRONLY); break;
    case Kind::replaced: open_replacement(); break;
  }
  if (descriptor_ < 0) {
    fail();
  }
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

void OutputFile::open_replacement() {
  struct stat old{};
  const bool has_old = stat(destination_.path.c_str(), &old) == 0;
  temporary_.emplace(temporary_name(folder_of(destination_.path)));
  descriptor_ = open(temporary_->path(), O_WRONLY | O_CREAT | O_EXCL, has_old ? 0600 : 0666);
  if (descriptor_ >= 0 && has_old) {
    // Only root may give a file away, and some file systems have neither owners nor modes.
    std::ignore = fchown(descriptor_, geteuid() == 0 ? old.st_uid : geteuid(), old.st_gid);
    std::ignore = fchmod(descriptor_, old.st_mode & ACCESSPERMS);
  }
}

void OutputFile::require_room(std::uint64_t bytes) const {
  struct statvfs disk{};
  if (!temporary_ || fstatvfs(descriptor_, &disk) != 0 || disk.f_blocks == 0) {
    return;
  }
  const double room = static_cast<double>(disk.f_bfree) * static_cast<double>(disk.f_frsize);
  if (static_cast<double>(bytes) > room) {
    throw Error(fmt::format("cannot write {}: it needs {} and the disk has {} free",
                            destination_.label, bytes_text(static_cast<double>(bytes)),
                            bytes_text(room)));
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
      bytes_written_ += count;
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void OutputFile::finish() {
  // A network file system may report a full disk only here.
  if (descriptor_ >= 0 && close(std::exchange(descriptor_, -1)) != 0) {
    fail();
  }
}

void OutputFile::commit() {
  finish();
  if (temporary_ && rename(temporary_->path(), destination_.path.c_str()) != 0) {
    fail();
  }
  temporary_.reset();
}

void OutputFile::fail() const {
  const int cause = errno;
  if (cause == EPIPE) {
    throw ClosedPipe();
  }
  throw Error(fmt::format("cannot write {}: {}", destination_.label, std::strerror(cause)));
}

void write_file(const Destination& destination, std::string_view bytes) {
  OutputFile output(destination);
  output.write(bytes);
  output.commit();
}

void print(std::string_view text) {
  write_file({}, text);
}

void tell(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace variate::cli
