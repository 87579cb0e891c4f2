#include "runtime/dispatch/recording.h"

namespace jitrun {
namespace {

bundle::RecordedCall as_recorded(const Registration& self, const Use& use) {
  std::vector<Arg> all(use.args.begin(), use.args.end());
  if (use.out != nullptr) all.push_back(*use.out);
  bundle::RecordedCall call{use.step, self.entry.name,
                            bundle::sketch(all, !self.settings.specialize.empty())};
  if (use.out == nullptr) return call;
  call.out = std::move(call.arguments.back());
  call.arguments.pop_back();
  return call;
}

}  // namespace

void note(const Registration& self, const Use* use) {
  if (!self.runtime->note) return;
  const ForkGuard guard;
  const Files& files = self.source->files();
  bundle::RecordedSource source{
      files.working_folder(),    files.display_name(files.main()),
      *files.read(files.main()), *self.options,
      files.in_memory(),         bundle::headers_on_disk(files, self.source->info().dependencies)};
  source.headers.erase(files.main());
  if (use != nullptr) source.calls.push_back(as_recorded(self, *use));
  self.runtime->note(std::move(source));
}

}  // namespace jitrun
