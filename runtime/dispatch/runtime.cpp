#include "runtime/dispatch/module_impl.h"
#include "runtime/options/decoration.h"
#include "runtime/support/fork_guard.h"
#include "runtime/support/posix.h"
#include "runtime/support/text.h"

namespace jitrun {
namespace {

Options decorated(Options options, Decoration decoration, std::string_view layout = {}) {
  options.push_back(decoration_option(decoration, layout));
  return options;
}

Module load_text(const std::shared_ptr<Access::RuntimeImpl>& runtime,
                 const std::filesystem::path& path, std::string text, const Options& options) {
  std::error_code ignored;  // With no working folder, relative headers are simply not found.
  auto files = std::make_shared<const Files>(std::filesystem::current_path(ignored), path,
                                             std::move(text), runtime->headers());
  return Access::module(std::make_shared<Access::ModuleImpl>(runtime, std::move(files), options));
}

}  // namespace

Runtime::Runtime(const RuntimeOptions& options) : impl_(std::make_shared<Impl>(options)) {}

Function Runtime::jit(std::string_view source, const Options& options) const {
  return load(source, options).function();
}

Function Runtime::vectorize(std::string_view source, const Options& options) const {
  return jit(source, decorated(options, Decoration::vectorize));
}

Function Runtime::guvectorize(std::string_view source, std::string_view layout,
                              const Options& options) const {
  return jit(source, decorated(options, Decoration::guvectorize, layout));
}

Function Runtime::reduce(std::string_view source, const Options& options) const {
  return jit(source, decorated(options, Decoration::reduce));
}

Function Runtime::stencil(std::string_view source, const Options& options) const {
  return jit(source, decorated(options, Decoration::stencil));
}

Module Runtime::load(std::string_view source, const Options& options) const {
  const ForkGuard guard;
  return load_text(impl_, Files::unnamed, std::string(source), options);
}

Module Runtime::load_file(const std::filesystem::path& path, const Options& options) const {
  const ForkGuard guard;
  auto text = read_regular_file(path);
  if (text) return load_text(impl_, path, *std::move(text), options);
  const std::string cause = last_error();
  if (errno == ENOENT) text = impl_->bundles.source(path);
  if (text) return load_text(impl_, path, *std::move(text), options);
  // The file may be in a bundle that is unusable.
  const std::string problems = impl_->bundles.problems();
  if (!problems.empty())
    raise<TargetError>("cannot read {}: {}.{}", path.string(), cause, problems);
  raise<ArgumentError>("cannot read {}: {}", path.string(), cause);
}

void Runtime::add_header(std::string_view name, std::string text) const {
  const ForkGuard guard;
  impl_->add_header(Files::identity(name), std::move(text));
}

void Runtime::add_function(std::string_view name, void* address, const char* mangled_type,
                           std::initializer_list<std::size_t> struct_sizes) const {
  if (address == nullptr) throw ArgumentError("add_function: '" + std::string(name) + "' is null.");
  if (*mangled_type == '*') ++mangled_type;  // GCC's mark for a type of internal linkage.
  const ForkGuard guard;
  impl_->host_functions.add(std::string(name), {address, mangled_type, struct_sizes});
}

CacheInfo Runtime::cache_info() const { return impl_->store.info(); }
std::vector<CacheEntry> Runtime::cache_entries() const { return impl_->store.disk().entries(); }
void Runtime::clear_cache() const {
  const ForkGuard guard;
  impl_->store.clear();
}

void Runtime::prune_cache(std::optional<std::int64_t> max_bytes) const {
  const ForkGuard guard;
  const DiskCache& disk = impl_->store.disk();
  disk.prune(max_bytes.value_or(disk.max_bytes()));
}

std::string_view version() noexcept { return JITRUN_VERSION; }

const Runtime& default_runtime() {
  const ForkGuard guard;
  static const Runtime& runtime = *new Runtime;  // Never destroyed: other statics may use it.
  return runtime;
}

}  // namespace jitrun
