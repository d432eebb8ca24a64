#include "tools/cli/array_file.hpp"

#include <memory>

#include <fmt/core.h>
#include <iconv.h>

#include "tools/cli/input_file.hpp"
#include "tools/cli/npy_reader.hpp"
#include "tools/cli/text_reader.hpp"
#include "variate/ir/error.hpp"
#include "variate/ir/suggest.hpp"

namespace variate::cli {
namespace {

constexpr std::size_t piece_size = 1 << 16;
constexpr std::size_t most_text_mebibytes = 256;

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string utf8_of_utf16(std::string bytes) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"),
                                                          iconv_close);
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  if (iconv(converter.get(), &from, &unread, &to, &room) != 0) {
    throw InputError("it starts as UTF-16 and does not go on so; save it again, as UTF-8");
  }
  text.resize(text.size() - room);
  return text;
}

void require_text(std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) {
    throw InputError("it is neither .npy nor text; save it with numpy.save, or as CSV in UTF-8");
  }
}

/// All of the file, of which `start` is read already, with no byte-order mark.
std::string read_text(InputFile& file, std::string start) {
  std::string text = std::move(start);
  const bool is_wide = is_utf16(text);
  for (std::string piece; !(piece = file.read(piece_size)).empty();) {
    // Early, since a device of binary data may never end.
    require_text(is_wide ? "" : piece);
    text += piece;
    if (text.size() > most_text_mebibytes << 20) {
      throw InputError(fmt::format("it is more than {} MiB of text; save it with numpy.save",
                                   most_text_mebibytes));
    }
  }
  if (is_wide) {
    text = utf8_of_utf16(std::move(text));
  }
  require_text(text);
  constexpr std::string_view mark = "\xef\xbb\xbf";
  std::size_t marked = 0;
  while (text.compare(marked, mark.size(), mark) == 0) {
    marked += mark.size();
  }
  text.erase(0, marked);
  return text;
}

Array read_any(InputFile& file) {
  std::string start = file.read(npy_magic.size());
  if (start == npy_magic) {
    return read_npy(file);
  }
  if (start.starts_with("PK\3\4")) {
    throw InputError("it is a zip archive, as .npz and .xlsx are; save one array as .npy or CSV");
  }
  if (start.starts_with("\x1f\x8b")) {
    throw InputError("it is compressed; unpack it with gunzip first");
  }
  return parse_text_array(read_text(file, std::move(start)));
}

}  // namespace

Array read_array(const std::string& path) {
  try {
    InputFile file(path);
    return read_any(file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", in_quotes(path), error.what()));
  }
}

}  // namespace variate::cli
