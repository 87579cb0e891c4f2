#include "frontend/clang/file_system.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include "frontend/clang/session.h"
#include "frontend/clang/system_headers.h"
#include "frontend/prelude.h"
#include "runtime/cache/key.h"

namespace jitrun::frontend {
namespace {

constexpr std::string_view toolkit_folder = "jitrun/toolkit/";

llvm::vfs::Status status_of(const std::string& path, std::optional<std::string_view> text) {
  using llvm::sys::fs::file_type;
  const llvm::sys::fs::UniqueID id(1, llvm::xxh3_64bits(Files::identity(path)));
  return {path,
          id,
          {},
          0,
          0,
          text.value_or("").size(),
          text ? file_type::regular_file : file_type::directory_file,
          llvm::sys::fs::all_read};
}

bool is_shim(const EmbeddedHeader& header) {
  const std::string_view name = header.name;
  return name.starts_with("cub/") || name.starts_with("cuda/std/");
}

class TextFile final : public llvm::vfs::File {
 public:
  TextFile(std::string path, std::string_view text) : path_(std::move(path)), text_(text) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_of(path_, text_); }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine&, int64_t, bool,
                                                               bool) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, path_);
  }
  std::error_code close() override { return {}; }

 private:
  std::string path_;
  std::string_view text_;
};

}  // namespace

std::optional<std::string_view> FileSystem::find_embedded(std::string_view name) const {
  if (name.starts_with(toolkit_folder)) return find_stand_in(name.substr(toolkit_folder.size()));
  if (has_system_headers_) {
    if (is_standard_subset(name)) return std::nullopt;
    if (const auto text = system_prelude(name)) return text;
  }
  const EmbeddedHeader* header = find_header(name);
  // Those in NVIDIA's folders lead to headers that only NVRTC reads.
  if (header == nullptr || is_shim(*header)) return std::nullopt;
  return header->text;
}

std::optional<std::string_view> FileSystem::read(const std::string& path, bool is_system) {
  Consulted& file = consulted_[path];
  file.is_system &= is_system;
  const std::string* text = file.text = files_ != nullptr ? files_->read(path) : nullptr;
  return text != nullptr ? std::optional<std::string_view>(*text) : std::nullopt;
}

std::optional<std::string_view> FileSystem::find(const std::string& path) {
  const auto within = [&](std::string_view folder) {
    return path.starts_with(folder) && path.size() > folder.size();
  };
  if (within(header_folder)) return find_embedded(path.substr(header_folder.size() + 1));
  if (within(builtin_folder)) return find_builtin_header(path.substr(builtin_folder.size() + 1));
  if (within(system_folder)) return read(path.substr(system_folder.size()), true);
  const bool internal = path.starts_with(internal_folder);
  const auto original = internal ? std::nullopt : read(path, false);
  const auto added = added_.find(Files::identity(path));
  return added != added_.end() && (internal || original) ? added->second : original;
}

// Clang asks after a file's folder before the file, so whatever is no file passes for a folder.
llvm::ErrorOr<llvm::vfs::Status> FileSystem::status(const llvm::Twine& path) {
  const std::string name = path.str();
  return status_of(name, find(name));
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> FileSystem::openFileForRead(
    const llvm::Twine& path) {
  const std::string name = path.str();
  if (const auto text = find(name)) return std::make_unique<TextFile>(name, *text);
  return std::make_error_code(std::errc::no_such_file_or_directory);
}

std::vector<Dependency> FileSystem::dependencies() const {
  std::vector<Dependency> all;
  all.reserve(consulted_.size());
  for (const auto& [path, file] : consulted_) {
    all.push_back({path, file.text != nullptr ? digest(*file.text) : "", file.is_system});
  }
  return all;
}

}  // namespace jitrun::frontend
