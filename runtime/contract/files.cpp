#include "runtime/contract/files.h"

#include "runtime/support/posix.h"

namespace jitrun {
namespace {

namespace fs = std::filesystem;

std::string normalized(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

}  // namespace

Files::Files(fs::path working_folder, const fs::path& path, std::string text, Texts in_memory,
             const Texts& on_disk)
    : main_(path.filename()),
      shown_folder_(path.parent_path()),
      working_folder_(std::move(working_folder)),
      folder_(working_folder_ / shown_folder_ / "."),
      in_memory_(std::move(in_memory)),
      on_disk_(on_disk.begin(), on_disk.end()) {
  in_memory_[main_] = std::move(text);
  for (auto& [name, contents] : in_memory_) contents = normalized(std::move(contents));
}

std::string Files::identity(std::string_view path) {
  if (path.starts_with(memory_folder)) {
    path.remove_prefix(std::min(path.size(), memory_folder.size() + 1));
  }
  return fs::path(path).lexically_normal();
}

const std::string* Files::read(std::string_view path) const {
  const std::string name = identity(path);
  if (const auto held = in_memory_.find(name); held != in_memory_.end()) return &held->second;

  const std::scoped_lock lock(mutex_);
  if (path.starts_with(memory_folder)) {
    const auto supplied = on_disk_.find(std::string(path));
    return supplied != on_disk_.end() && supplied->second ? &*supplied->second : nullptr;
  }
  const auto [entry, is_new] = on_disk_.try_emplace(name);
  std::optional<std::string>& text = entry->second;
  if (is_new) {
    // The path as given, not its identity: ".." after a symbolic link is not a step back.
    if (auto bytes = read_regular_file(folder_ / path)) text = normalized(*std::move(bytes));
  }
  return text ? &*text : nullptr;
}

void Files::supply(std::string_view path, std::string text) const {
  const std::scoped_lock lock(mutex_);
  auto& held = on_disk_[path.starts_with(memory_folder) ? std::string(path) : identity(path)];
  if (!held) held = std::move(text);
}

std::string Files::display_name(const std::string& path) const {
  std::string name = identity(path.empty() ? main_ : path);
  if (name != main_ && in_memory_.contains(name)) return name;
  return (shown_folder_ / name).lexically_normal();
}

}  // namespace jitrun
