#include "cli/output_file.h"

#include <unistd.h>
#include <cerrno>

#include "cli/npy.h"

namespace jitrun::cli {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

OutputFile::OutputFile(const fs::path& path) : shown_(path), destination_(fs::absolute(path)) {
  if (path.extension() != ".npy") complain("this version of jitrun saves .npy files only");
  std::error_code error;
  for (int links = 0; links < 40 && fs::is_symlink(destination_, error); ++links) {
    destination_ = destination_.parent_path() / fs::read_symlink(destination_);
  }
  destination_ = fs::weakly_canonical(destination_, error);
  if (error) complain(error.message());
  const bool exists = fs::exists(destination_, error);
  if (exists && !fs::is_regular_file(destination_, error)) complain("it is not a regular file");
  if (::access((destination_.parent_path() / "").c_str(), W_OK) != 0 ||
      (exists && ::access(destination_.c_str(), W_OK) != 0)) {
    complain(last_error());
  }
}

OutputFile::~OutputFile() {
  if (!staged_.empty()) ::unlink(staged_.c_str());
}

void OutputFile::complain(std::string_view problem) const {
  refuse("cannot save {}: {}", shown_.string(), problem);
}

void OutputFile::stage(const Array& array) {
  staged_ = fmt::format("{}.{}.partial", destination_.string(), ::getpid());
  std::FILE* file = std::fopen(staged_.c_str(), "wbx");
  if (file == nullptr) complain(last_error());
  const bool written = write_npy(file, array);
  if (std::fclose(file) != 0 || !written) complain(last_error());
  std::error_code absent;
  const fs::file_status old = fs::status(destination_, absent);
  if (!absent) fs::permissions(staged_, old.permissions());
}

void OutputFile::publish() {
  if (std::rename(staged_.c_str(), destination_.c_str()) != 0) complain(last_error());
  staged_.clear();
}

}  // namespace jitrun::cli
