#include "runtime/bundle/replay.h"

#include "runtime/dispatch/module_impl.h"
#include "runtime/options/table.h"

namespace jitrun::bundle {
namespace {

std::vector<Arg> stand_ins(const std::vector<Sketch>& sketches) {
  std::vector<Arg> args;
  std::ranges::transform(sketches, std::back_inserter(args), stand_in);
  return args;
}

// The program met such an error too, or else the shapes are made up.
void ignoring_bad_arguments(const Access::FunctionImpl& function, const auto& compile) {
  try {
    compile();
  } catch (const ArgumentError& error) {
    function.self.runtime->log.write(LogLevel::debug, "not bundled: {}", error.what());
  }
}

// `args` ends with the output if `has_out`. Otherwise they may be a call's, or compile()'s samples.
void rehearse(Access::FunctionImpl& function, const std::vector<Arg>& args, bool has_out) {
  ignoring_bad_arguments(function, [&] {
    function.rehearse(std::span(args).first(args.size() - (has_out ? 1 : 0)),
                      has_out ? std::optional(args.back()) : std::nullopt);
  });
  if (!has_out) ignoring_bad_arguments(function, [&] { function.compile(args); });
}

// An array form's loops follow its arguments' shapes: axes of extent 1 vanish, and a long reduction
// takes more passes. Examples and tests have small arrays, so other extents are tried too.
void compile_call(Access::FunctionImpl& function, const RecordedCall& call) {
  std::vector<Sketch> sketches = call.arguments;
  if (call.out) sketches.push_back(*call.out);
  rehearse(function, stand_ins(sketches), call.out.has_value());
  if (function.self.settings.form.decoration == Decoration::jit) return;
  for (const std::vector<Sketch>& other : other_shapes(sketches))
    rehearse(function, stand_ins(other), call.out.has_value());
}

void repeat(Access::FunctionImpl& function, const RecordedCall& call) {
  if (call.step == Step::signatures) function.signatures();
  if (call.step == Step::compile) compile_call(function, call);
  if (call.step == Step::pointer) {
    function.address(stand_ins(call.arguments),
                     call.out ? Access::type(stand_in(*call.out)) : ElementType());
  }
}

}  // namespace

void replay(const RecordedSource& source, const std::shared_ptr<Access::RuntimeImpl>& runtime,
            const std::function<bool(Target)>& is_wanted) {
  const auto whole = std::make_shared<Access::ModuleImpl>(
      runtime,
      std::make_shared<const Files>(source.working_folder, source.path, source.text, source.headers,
                                    source.files),
      source.options);
  const Module module = Access::module(whole);
  for (const RecordedCall& call : source.calls) {
    if (call.step == Step::variables) {
      if (is_wanted(whole->library().target())) module.variables();
      continue;
    }
    try {
      module.function(call.entry);
    } catch (const OptionError& error) {  // The source has been edited since.
      runtime->log.write(LogLevel::warning, "warning: not bundled: {}", error.what());
      continue;
    }
    const Function handle = module.function(call.entry);
    for (const Target target : all_targets) {
      const bool is_automatic = handle.target() == Target::automatic;
      if ((target != handle.target() && !is_automatic) || !is_wanted(target)) continue;
      try {
        repeat(Access::impl(handle).on(target), call);
      } catch (const Error& error) {
        if (!is_automatic || !traits(target).is_device) throw;
        runtime->log.write(LogLevel::warning, "warning: not bundled for cuda: {}", error.what());
      }
    }
  }
}

}  // namespace jitrun::bundle
