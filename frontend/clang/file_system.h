// The only files that Clang can see: ours, and the user's as their registration first read them.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>
#include <map>

#include "runtime/contract/compiler.h"

namespace jitrun::frontend {

inline constexpr std::string_view header_folder = "/jitrun/include";

class FileSystem final : public llvm::vfs::FileSystem {
 public:
  /// With no `files`, there are our own headers and whatever is added.
  explicit FileSystem(const Files* files, bool has_system_headers = false)
      : files_(files), has_system_headers_(has_system_headers) {}

  /// `text` must outlive this, and be followed by a NUL.
  void add(const std::string& path, std::string_view text) { added_[path] = text; }
  /// Every file of the user's or the system's that was read, or looked for.
  std::vector<Dependency> dependencies() const;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine&, std::error_code&) override {
    return {};
  }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine&) override { return {}; }
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return std::string(); }

 private:
  std::optional<std::string_view> find(const std::string& path);

  std::optional<std::string_view> find_embedded(std::string_view name) const;
  std::optional<std::string_view> read(const std::string& path, bool is_system);

  const Files* files_;
  bool has_system_headers_;
  std::map<std::string, std::string_view> added_;
  struct Consulted {
    const std::string* text = nullptr;
    bool is_system = true;
  };
  std::map<std::string, Consulted> consulted_;
};

}  // namespace jitrun::frontend
