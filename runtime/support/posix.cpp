#include "runtime/support/posix.h"

#include <jitrun/error.hpp>

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cerrno>
#include <system_error>

#include "runtime/support/text.h"

namespace jitrun {
namespace {

// The ELF notes hold the linker's hash of the whole file, where it was asked for one.
std::string build_id_note(const Descriptor& file) {
  Elf64_Ehdr header{};
  if (::pread(file.get(), &header, sizeof header, 0) != sizeof header) return {};
  for (Elf64_Half k = 0; k < header.e_phnum; ++k) {
    Elf64_Phdr segment{};
    const auto at = static_cast<off_t>(header.e_phoff + (k * sizeof segment));
    if (::pread(file.get(), &segment, sizeof segment, at) != sizeof segment) break;
    if (segment.p_type != PT_NOTE || segment.p_filesz > 4096) continue;
    std::string notes(segment.p_filesz, '\0');
    if (::pread(file.get(), notes.data(), notes.size(), static_cast<off_t>(segment.p_offset)) < 0) {
      break;
    }
    using std::string_view_literals::operator""sv;
    if (notes.find("\3\0\0\0GNU\0"sv) != std::string::npos) return notes;  // NT_GNU_BUILD_ID
  }
  return {};
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ < 0) return;
  const int saved = errno;
  ::close(fd_);
  errno = saved;
}

std::string Descriptor::path() const { return fmt::format("/proc/self/fd/{}", fd_); }

std::optional<std::string> read_all(const Descriptor& file) {
  std::string bytes;
  char buffer[1 << 14];
  for (;;) {
    const ssize_t count = ::read(file.get(), buffer, sizeof buffer);
    if (count == 0) return bytes;
    if (count > 0) {
      bytes.append(buffer, count);
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
}

std::optional<std::string> read_regular_file(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode)) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    return std::nullopt;
  }
  return read_all(file);
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool replace_file(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code absent;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, absent);
  if (std::filesystem::is_other(real, absent)) return errno = EINVAL, false;
  const std::string draft = fmt::format("{}.{}.partial", real.string(), ::gettid());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file && write_all(file, bytes) && ::rename(draft.c_str(), real.c_str()) == 0) return true;
  const int cause = errno;
  ::unlink(draft.c_str());
  return errno = cause, false;
}

Descriptor memory_file(const char* label, std::string_view bytes) {
  Descriptor file(::memfd_create(label, MFD_CLOEXEC));
  if (!file || !write_all(file, bytes)) {
    raise<TargetError>("cannot hold machine code in a memory file: {}", last_error());
  }
  return file;
}

std::string last_error() { return std::generic_category().message(errno); }

std::filesystem::path library_of(const void* address) {
  Dl_info info{};
  if (::dladdr(address, &info) == 0) return {};
  std::error_code ignored;
  return std::filesystem::weakly_canonical(info.dli_fname, ignored);
}

std::optional<std::string> library_identity(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return std::nullopt;
  if (std::string note = build_id_note(file); !note.empty()) return note;
  return fmt::format("{} bytes at {}", status.st_size, status.st_mtime);
}

}  // namespace jitrun
