#include "frontend/frontend.h"

#include <clang/Sema/Sema.h>

#include "frontend/host_functions.h"
#include "frontend/loops/restructure/restructure.h"
#include "frontend/loops/rewrite.h"
#include "frontend/mistakes.h"
#include "frontend/prelude.h"
#include "frontend/signature.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;

std::vector<LoopNote> notes_on(const LoopPlan& plan, const Schedules& schedules) {
  std::map<SourceLocation, std::optional<int>> ids;
  for (const auto& [id, instances] : llvm::enumerate(plan.parallel)) {
    if (schedules.of(id).is_in_place) continue;
    for (const CountedLoop& loop : instances[0].loops) ids[loop.loop->getBeginLoc()] = id;
  }
  std::vector<LoopNote> notes;
  for (const auto& [loop, verdict] : plan.report) {
    LoopNote& note = notes.emplace_back(verdict, ids[loop]);
    if (const auto schedule = schedules.notes.find(loop); schedule != schedules.notes.end())
      note.verdict.message += "; " + schedule->second;
  }
  return notes;
}

// See <jitrun/views.h>.
bool may_make_strided_views(ASTContext& context) {
  const DeclContext* scope = context.getTranslationUnitDecl();
  const auto find = [&](const char* name) {
    return scope->lookup(&context.Idents.get(name)).front();
  };
  for (const char* name : {"jitrun", "detail"}) scope = cast<NamespaceDecl>(find(name));
  return !cast<FunctionTemplateDecl>(find("may_make_strided_view"))->specializations().empty();
}

class Translator {
 public:
  Translator(const Request& request, const Dialect& dialect, const Specialization& specialization)
      : request_(request),
        specialization_(specialization),
        headers_(header_preamble(request, specialization.arguments, false)),
        unit_{request, dialect, headers_ + macro_preamble(request.settings),
              request.source.texts[0].text,
              bound_probe(specialization.entry, specialization.arguments)} {}

  std::vector<LoopNote> plan() && {
    needs_parallel_loop_ = false;
    return std::move(*this).run().loops;
  }

  Program run() && {
    std::vector<Diagnostic> warnings = read();
    std::vector<Diagnostic> of_loops = program_.warnings;

    // Two compilers will read a cuda function, and must not preprocess it differently.
    const bool has_directives = unit_.main.find('#') != std::string::npos;
    if (!rewritten_ || (unit_.dialect.pairs_with_nvrtc && has_directives)) make_flat();
    while (restructured_) restructure();
    if (!changes_.empty()) report_changes(of_loops);
    llvm::append_range(warnings, of_loops);

    if (!rewritten_) reject(request_, "a parallel loop's header cannot hold a #pragma");
    program_.warnings = std::move(warnings);
    program_.preamble = std::move(unit_.preamble);
    program_.probe = std::move(unit_.appendix);
    program_.text = *std::move(rewritten_);
    return std::move(program_);
  }

 private:
  std::vector<Diagnostic> read() {
    return parse(unit_, [&](Sema& sema) { analyze(sema); });
  }

  void make_flat() {
    unit_.main = flatten({request_, unit_.dialect, unit_.preamble, unit_.main});
    if (!request_.settings.system_headers) unit_.preamble = headers_;
    is_flat_ = true;
    read();
  }

  void restructure() {
    for (const std::string_view header : restructured_->headers) {
      for (std::string* preamble : {&headers_, &unit_.preamble})
        preamble->insert(0, fmt::format("#include <{}>\n", header));
    }
    unit_.main = std::move(restructured_->text);
    llvm::append_range(changes_, restructured_->notes);
    read();
    if (!rewritten_ && !is_flat_) make_flat();
  }

  // The warnings are those of the user's own text, but a loop that was warned of may now be
  // parallel.
  void report_changes(std::vector<Diagnostic>& warnings) {
    std::erase_if(warnings, [&](const Diagnostic& old) {
      return llvm::none_of(program_.warnings, [&](const Diagnostic& now) {
        return now.line == old.line && now.message == old.message;
      });
    });
    for (const Diagnostic& change : llvm::reverse(changes_)) {
      const auto is_later = [&](auto& note) { return position(note.verdict) >= position(change); };
      program_.loops.insert(llvm::find_if(program_.loops, is_later), {change});
    }
  }

  void analyze(Sema& sema) {
    const Target target = request_.settings.target;
    const FunctionDecl& function = read_callee(sema, request_);
    program_.entry =
        read_entry_point(function, specialization_.entry, specialization_.arguments.size());
    const PointsTo points_to(function, overlapping_parameters());
    program_.host_functions = find_host_functions(points_to, traits(target).is_device);
    program_.warnings = find_mistakes(points_to.functions(), request_.settings);

    program_.unit_stride =
        specialization_.unit_stride && !may_make_strided_views(sema.getASTContext());
    LoopFacts facts(points_to, program_.unit_stride);
    const LoopPlan plan = plan_loops(facts, target, request_.machine);
    program_.entry.is_serial = plan.is_serial();
    Schedules schedules = schedule_loops(plan, facts, request_.settings, unit_.main);
    schedules.tests_strides = specialization_.unit_stride && !program_.unit_stride;
    keep_notes(notes_on(plan, schedules));
    if (plan.is_serial() && traits(target).is_device && needs_parallel_loop_) {
      throw Rejection(explain_no_parallel_loop(plan, request_.anchor, target, Severity::error));
    }
    if (plan.is_serial() && traits(target).spreads_plain_loops) {
      llvm::append_range(program_.warnings, explain_no_parallel_loop(plan, request_.anchor, target,
                                                                     Severity::warning));
    }
    llvm::append_range(program_.warnings, plan.warnings);
    const bool nvrtc_reads_bools =
        unit_.dialect.pairs_with_nvrtc &&
        llvm::any_of(specialization_.arguments, [](const ParameterInfo& param) {
          return param.kind != Parameter::Kind::value && param.element == ElementType(DType::bool_);
        });
    rewritten_ = rewrite_loops(
        plan, schedules,
        nvrtc_reads_bools ? find_bool_reads(points_to.functions()) : std::vector<BoolRead>(),
        unit_.main);
    if (traits(target).spreads_plain_loops && why_no_schedules(request_.settings) == nullptr)
      restructured_ =
          restructure_loops(plan, facts, request_.settings, unit_.main, changes_.empty());
    // It must see every name, and a macro may hide some.
    const bool has_macros = !is_flat_ && !request_.settings.defines.empty();
    const bool is_stuck = restructured_ && (restructured_->needs_flat_text || has_macros);
    if (is_stuck) restructured_.reset();
    if ((schedules.needs_flat_text || is_stuck) && !is_flat_) rewritten_.reset();

    std::vector<bool> alone = specialization_.overlapping;
    for (auto&& argument : alone) argument = !argument && !points_to.has_foreign_pointers();
    program_.arguments_overlap = llvm::is_contained(specialization_.overlapping, true);
    program_.appendix =
        fmt::format("const bool jitrun::detail::unit_stride = {};{}", program_.unit_stride,
                    entry_thunk(program_.entry, alone, schedules.tests_strides));
    if (specialization_.has_pointer) {
      const Effects& effects = facts.effects(*function.getBody(), function);
      const Settings& settings = request_.settings;
      const bool needs_services = !plan.is_serial() || plan.has_serial_prange || effects.may_fail ||
                                  effects.is_incomplete() || settings.boundscheck ||
                                  settings.racecheck || settings.check_division;
      program_.appendix += pointer_thunk(program_.entry, !needs_services);
    }
  }

  // A struct of arrays overlaps if any of its members does.
  std::vector<bool> overlapping_parameters() const {
    std::vector<bool> overlapping;
    std::ptrdiff_t open_braces = 0;
    for (const auto& [k, argument] : llvm::enumerate(program_.entry.signature)) {
      if (open_braces == 0) overlapping.push_back(false);
      if (specialization_.overlapping[k]) overlapping.back() = true;
      open_braces += std::ranges::count(argument.before, '{') - std::ssize(argument.after);
    }
    return overlapping;
  }

  // A second pass reads flattened text, whose columns are not the user's.
  void keep_notes(std::vector<LoopNote> notes) {
    if (changes_.empty() && notes.size() == program_.loops.size()) {
      for (auto [note, first] : llvm::zip(notes, program_.loops))
        note.verdict.column = first.verdict.column;
    }
    program_.loops = std::move(notes);
  }

  const Request& request_;
  const Specialization& specialization_;
  std::string headers_;
  TranslationUnit unit_;
  Program program_;
  std::optional<std::string> rewritten_;
  std::optional<Restructured> restructured_;
  std::vector<Diagnostic> changes_;  // The notes of all rounds of that.
  bool is_flat_ = false;
  bool needs_parallel_loop_ = true;
};

}  // namespace

std::string list_loops(std::span<const LoopNote> loops, const Files& files) {
  std::string text;
  for (const auto& [loop, id] : loops) {
    text += fmt::format("{}:{}:{}: {}\n", files.display_name(loop.file), loop.line, loop.column,
                        loop.message);
  }
  return text.empty() ? "There are no loops.\n" : text;
}

Manifest describe(const Request& request, const Dialect& dialect, const std::string& entry) {
  Manifest manifest;
  parse({request, dialect, header_preamble(request, {}, false) + macro_preamble(request.settings),
         request.source.texts[0].text, open_probe(entry)},
        [&](Sema& sema) { manifest.overloads = read_overloads(sema, request); });
  return manifest;
}

Program translate(const Request& request, const Dialect& dialect, const Specialization& function) {
  return Translator(request, dialect, function).run();
}

std::vector<LoopNote> plan(const Request& request, const Dialect& dialect,
                           const Specialization& function) {
  return Translator(request, dialect, function).plan();
}

}  // namespace jitrun::frontend
