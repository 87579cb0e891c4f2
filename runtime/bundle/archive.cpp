#include "runtime/bundle/archive.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <charconv>

#include "runtime/cache/key.h"
#include "runtime/support/text.h"

namespace jitrun::bundle {
namespace {

constexpr std::string_view magic = "jitrun bundle ";
constexpr std::string_view format_version = "1";
constexpr std::size_t bytes_read_at_once = 16 << 10;

[[noreturn]] void refuse_as_damaged() { throw Unreadable("is damaged"); }

// Takes the text before the next space off `line`.
std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return word;
}

std::size_t take_size(std::string_view& line) {
  const std::string_view word = take_word(line);
  std::size_t size = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), size);
  if (error != std::errc() || end != word.end()) refuse_as_damaged();
  return size;
}

}  // namespace

std::string encode_archive(const Parts& parts) {
  std::string index, body;
  for (const auto& [name, bytes] : parts) {
    index += fmt::format("{} {} {}\n", bytes.size(), digest(bytes), name);
    body += bytes;
  }
  return fmt::format("{}{} {} {}\n{}{}", magic, format_version, index.size(), digest(index), index,
                     body);
}

bool is_archive(std::string_view bytes) { return bytes.starts_with(magic); }

Archive::Archive(const std::filesystem::path& path)
    : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!file_ || ::fstat(file_.get(), &status) != 0)
    raise<Unreadable>("cannot be read ({})", last_error());
  size_ = S_ISREG(status.st_mode) ? status.st_size : 0;

  start_ = read(0, std::min(size_, bytes_read_at_once));
  if (!is_archive(start_)) throw Unreadable("is not a bundle, or is damaged");
  std::string_view header = std::string_view(start_).substr(0, start_.find('\n'));
  const std::size_t header_size = header.size() + 1;
  header.remove_prefix(magic.size());
  if (take_word(header) != format_version)
    throw Unreadable("is in the format of a later release, or is damaged");
  const std::size_t index_size = take_size(header);
  const std::string index = read_checked({header_size, index_size, std::string(header)});

  end_of_parts_ = header_size + index_size;
  for (std::string_view line : split(index, '\n')) {
    const std::size_t size = take_size(line);
    const std::string_view checksum = take_word(line);
    index_.emplace(line, Extent{end_of_parts_, size, std::string(checksum)});
    end_of_parts_ += size;
  }
}

std::string Archive::read(std::size_t offset, std::size_t size) const {
  if (offset > size_ || size > size_ - offset) throw Unreadable("is damaged: its end is missing");
  if (offset + size <= start_.size()) return start_.substr(offset, size);
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count =
        ::pread(file_.get(), &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (count == 0) refuse_as_damaged();
    if (count < 0 && errno != EINTR) raise<Unreadable>("cannot be read ({})", last_error());
    done += std::max<ssize_t>(count, 0);
  }
  return bytes;
}

std::string Archive::read_checked(const Extent& extent) const {
  std::string bytes = read(extent.offset, extent.size);
  if (digest(bytes) != extent.checksum) throw Unreadable("is damaged: a checksum is wrong");
  return bytes;
}

std::optional<std::string> Archive::find(std::string_view name) const {
  const auto found = index_.find(name);
  return found != index_.end() ? std::optional(read_checked(found->second)) : std::nullopt;
}

std::string Archive::at(std::string_view name) const {
  auto part = find(name);
  if (!part) refuse_as_damaged();
  return *std::move(part);
}

std::vector<std::string> Archive::names_in(std::string_view folder) const {
  std::vector<std::string> names;
  for (const auto& [name, extent] : index_) {
    if (name.starts_with(folder)) names.push_back(name);
  }
  return names;
}

void Archive::verify() const {
  for (const auto& [name, extent] : index_) read_checked(extent);
  if (end_of_parts_ != size_) throw Unreadable("is damaged: it goes on past its end");
}

}  // namespace jitrun::bundle
