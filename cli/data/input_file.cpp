#include "cli/data/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <thread>

#include "cli/text.h"

namespace jitrun::cli {
namespace {

// One core clears and copies pages far more slowly than the page cache can supply them.
constexpr std::size_t most_threads = 8;
constexpr std::size_t piece = 32 << 20;

constexpr int ended_early = -1;

// Returns 0, an errno or ended_early.
int read_at(int descriptor, std::span<std::byte> bytes, std::size_t position) {
  while (!bytes.empty()) {
    const ssize_t count =
        ::pread(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(position));
    if (count <= 0) return count == 0 ? ended_early : errno;
    bytes = bytes.subspan(count);
    position += count;
  }
  return 0;
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : Input(path == "-" ? "standard input" : path),
      descriptor_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) complain(last_error());
}

InputFile::~InputFile() { ::close(descriptor_); }

std::size_t InputFile::left() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) complain(last_error());
  if (!S_ISREG(status.st_mode)) complain("it is not a regular file");
  return std::max<std::size_t>(status.st_size, position_) - position_;
}

void InputFile::read(std::span<std::byte> bytes) {
  std::atomic<std::size_t> next = 0;
  std::atomic<int> failure = 0;
  const auto work = [&] {
    for (std::size_t start = 0; (start = next.fetch_add(piece)) < bytes.size();) {
      const auto part = bytes.subspan(start, std::min(piece, bytes.size() - start));
      if (const int error = read_at(descriptor_, part, position_ + start)) failure = error;
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(bytes.size() / piece, most_threads) &&
         helpers.size() + 1 < std::thread::hardware_concurrency()) {
    helpers.emplace_back(work);
  }
  work();
  helpers.clear();
  if (failure == ended_early) complain("it is truncated");
  if (failure != 0) complain(std::generic_category().message(failure));
  position_ += bytes.size();
}

std::string InputFile::read_all() {
  std::string text;
  char buffer[1 << 16];
  while (const ssize_t count = ::read(descriptor_, buffer, sizeof buffer)) {
    if (count < 0) complain(last_error());
    text.append(buffer, count);
  }
  position_ += text.size();
  return text;
}

}  // namespace jitrun::cli
