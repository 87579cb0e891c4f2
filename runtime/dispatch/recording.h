// Notes the uses of the public API that needed something of the compiler, for a bundle to repeat.
#pragma once

#include "runtime/dispatch/function_impl.h"
#include "runtime/dispatch/lookup.h"

namespace jitrun {

struct Use {
  bundle::Step step = bundle::Step::function;
  std::span<const Arg> args{};
  const Arg* out = nullptr;
};

/// With no use, notes only that the source was registered.
void note(const Registration& self, const Use* use);

/// Does `work`, and notes it if it looked anything up, unless it then turned out not to compile.
template <class Work>
auto recorded(const Registration& self, const Use& use, Work work) {
  if (!self.runtime->note) return work();
  const auto note_if_needed = [&, before = lookups_so_far] {
    if (lookups_so_far != before) note(self, &use);
  };
  try {
    auto result = work();
    note_if_needed();
    return result;
  } catch (const CompileError&) {
    throw;
  } catch (const OptionError&) {
    throw;
  } catch (const TargetError&) {
    throw;
  } catch (const Error&) {
    note_if_needed();
    throw;
  }
}

}  // namespace jitrun
