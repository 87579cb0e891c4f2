#include "frontend/clang/file_system.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include "frontend/clang/session.h"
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

std::optional<std::string_view> FileSystem::find(const std::string& path) {
  if (path.starts_with(header_folder) && path.size() > header_folder.size()) {
    const std::string_view name = std::string_view(path).substr(header_folder.size() + 1);
    if (name.starts_with(toolkit_folder)) return find_stand_in(name.substr(toolkit_folder.size()));
    const EmbeddedHeader* header = find_header(name);
    // Those in NVIDIA's folders lead to headers that only NVRTC reads.
    return header != nullptr && !is_shim(*header) ? std::optional<std::string_view>(header->text)
                                                  : std::nullopt;
  }
  const bool internal = path.starts_with(internal_folder);
  const std::string* original = files_ == nullptr || internal ? nullptr : files_->read(path);
  if (!internal) consulted_[path] = original;
  const auto added = added_.find(Files::identity(path));
  if (added != added_.end() && (internal || original != nullptr)) return added->second;
  return original != nullptr ? std::optional<std::string_view>(*original) : std::nullopt;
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
  for (const auto& [path, text] : consulted_) {
    all.push_back({path, text != nullptr ? digest(*text) : ""});
  }
  return all;
}

}  // namespace jitrun::frontend
