#include "frontend/loops/schedule/schedule.h"

#include "frontend/loops/schedule/gathering.h"
#include "frontend/loops/schedule/in_place.h"
#include "frontend/loops/schedule/spreading.h"
#include "frontend/loops/schedule/tiles.h"
#include "runtime/support/text.h"

namespace jitrun::frontend {
namespace {

using namespace clang;
using Instances = std::vector<ParallelNest>;

// A nest in a template has one text, so it gets a schedule only if all its instances want the same.
template <class Plan>
auto unanimous(const Instances& instances, Plan plan) {
  const auto first = plan(instances[0]);
  const auto agrees = [&](const ParallelNest& nest) { return plan(nest) == first; };
  return llvm::all_of(llvm::drop_begin(instances), agrees) ? first : decltype(first){};
}

class Scheduler {
 public:
  Scheduler(const LoopPlan& plan, LoopFacts& facts, const Settings& settings, std::string_view main)
      : nests_(plan.parallel), facts_(facts), settings_(settings), main_(main) {
    for (const Instances& instances : nests_) frozen_.insert(text_of(instances[0].function()));
  }

  Schedules run() && {
    do {
      for (std::size_t id = 0; id < nests_.size(); ++id) spreadings_[id] = plan_spreading(id);
    } while (!reconcile());
    for (std::size_t id = 0; id < nests_.size(); ++id) schedule(id);
    return std::move(result_);
  }

 private:
  // One for each instance.
  std::vector<Spreading> plan_spreading(std::size_t id) {
    if (unspread_.contains(id)) return {};
    std::vector<Spreading> plans;
    MainText main(facts_.context, main_);
    for (const ParallelNest& nest : nests_[id]) {
      const Traffic traffic(nest, facts_);
      const SpreadingTask task{nest, traffic, facts_, settings_, main, frozen_};
      plans.push_back(traits(settings_.target).has_warps ? plan_teams(task) : plan_lanes(task));
    }
    const auto agrees = [&](const Spreading& plan) {
      return plan.inner_loops == plans[0].inner_loops && plan.edits == plans[0].edits;
    };
    result_.needs_flat_text |= main.has_failed();
    if (main.has_failed() || !llvm::all_of(plans, agrees)) plans.clear();
    return plans;
  }

  // A helper has one text, for all its callers and instantiations. Returns whether they all want
  // the same of it. If not, it is frozen.
  bool reconcile() {
    std::map<SourceLocation, std::vector<Replacement>> wanted;
    Functions edited;
    std::set<SourceLocation> disputed, called_alone;
    for (const Spreading& plan : all_spreadings()) {
      for (const auto& [helper, edits] : plan.helper_edits) {
        edited.insert(helper);
        if (wanted.try_emplace(text_of(*helper), edits).first->second != edits)
          disputed.insert(text_of(*helper));
      }
      for (const FunctionDecl* function : plan.called_alone)
        called_alone.insert(text_of(*function));
    }
    for (const FunctionDecl* function : facts_.points_to.functions()) {
      const SourceLocation text = function->hasBody() ? text_of(*function) : SourceLocation();
      if (wanted.contains(text) && (!edited.contains(function) || called_alone.contains(text)))
        disputed.insert(text);
    }
    bool agreed = disputed.empty();
    frozen_.merge(disputed);
    for (const auto& [id, plans] : spreadings_) {
      if (called_alone.contains(text_of(nests_[id][0].function())))
        agreed &= !unspread_.insert(id).second;
    }
    return agreed;
  }

  std::vector<std::reference_wrapper<const Spreading>> all_spreadings() const {
    std::vector<std::reference_wrapper<const Spreading>> all;
    for (const auto& [id, plans] : spreadings_) all.insert(all.end(), plans.begin(), plans.end());
    return all;
  }

  void schedule(std::size_t id) {
    const Instances& instances = nests_[id];
    Schedule& schedule = result_.by_nest[id];
    schedule.is_in_place = !traits(settings_.target).spreads_plain_loops && facts_.unit_stride &&
                           llvm::all_of(instances, may_stay_in_place);
    if (schedule.is_in_place) return;
    std::vector<std::string> notes;

    MainText main(facts_.context, main_);
    std::string why_no_tiles;
    schedule.tiles = unanimous(instances, [&](const ParallelNest& nest) {
      auto outcome = plan_tiles(nest, static_cast<int>(id), facts_, settings_, main);
      why_no_tiles = std::move(outcome.reason);
      return std::move(outcome.code);
    });
    result_.needs_flat_text |= main.has_failed();
    if (main.has_failed()) schedule.tiles.clear();
    if (!schedule.tiles.empty()) notes.emplace_back("in tiles, unless it is small");
    if (!why_no_tiles.empty()) notes.push_back("no tiles, because " + why_no_tiles);

    if (!spreadings_[id].empty()) adopt(spreadings_[id], schedule);
    if (!schedule.inner_loops.empty() && traits(settings_.target).has_warps)
      notes.emplace_back("a team of threads for each iteration, sized at launch");

    schedule.gathered = unanimous(
        instances, [&](const ParallelNest& nest) { return find_gathered_arrays(nest, facts_); });
    for (const auto& [array, op] : schedule.gathered)
      notes.push_back(fmt::format("atomic updates of {} gathered, if it is small", array));

    if (traits(settings_.target).has_warps && schedule.gathered.empty()) {
      schedule.reread = unanimous(instances, [&](const ParallelNest& nest) {
        return find_reread_rows(nest, Traffic(nest, facts_));
      });
    }
    for (const std::string& array : schedule.reread)
      notes.push_back(fmt::format("rows of {} staged in shared memory, if they are short", array));

    schedule.lanes_across = unanimous(instances, [&](const ParallelNest& nest) {
      return choose_lanes_across(nest, Traffic(nest, facts_));
    });
    if (schedule.lanes_across != 0) notes.emplace_back("in square patches, as it crosses rows");
    if (!notes.empty())
      result_.notes[instances[0].loops[0].loop->getBeginLoc()] = join(notes, "; ");
  }

  void adopt(const std::vector<Spreading>& plans, Schedule& schedule) {
    schedule.inner_loops = plans[0].inner_loops;
    llvm::append_range(result_.edits, plans[0].edits);
    for (const Spreading& plan : plans) {
      for (const auto& [helper, edits] : plan.helper_edits) {
        if (adopted_.insert(text_of(*helper)).second) llvm::append_range(result_.edits, edits);
      }
      for (const auto& [loop, reason] : plan.reasons) {
        if (reason && !reason->empty()) {
          result_.notes.try_emplace(loop->getBeginLoc(), "in order, because " + *reason);
        } else if (!reason) {
          result_.notes[loop->getBeginLoc()] = traits(settings_.target).has_warps
                                                   ? "dealt out to the team"
                                                   : "its reductions may be reordered";
        }
      }
    }
  }

  const std::vector<Instances>& nests_;
  LoopFacts& facts_;
  const Settings& settings_;
  std::string_view main_;
  std::map<std::size_t, std::vector<Spreading>> spreadings_;
  std::set<SourceLocation> frozen_;
  std::set<std::size_t> unspread_;  // The nests that some team's threads reach on their own.
  std::set<SourceLocation> adopted_;
  Schedules result_;
};

}  // namespace

const char* why_no_schedules(const Settings& settings) {
  if (settings.boundscheck || settings.racecheck) return "checks are on";
  if (settings.debug) return "debug is on";
  return settings.opt < 2 ? "opt is below 2" : nullptr;
}

Schedules schedule_loops(const LoopPlan& plan, LoopFacts& facts, const Settings& settings,
                         std::string_view main) {
  const char* const hindrance = why_no_schedules(settings);
  if (hindrance == nullptr) return Scheduler(plan, facts, settings, main).run();
  Schedules none;
  for (const Instances& instances : plan.parallel) {
    for (const TracedLoop& inner : Traffic(instances[0], facts).inner_loops())
      none.notes[inner.loop->getBeginLoc()] = fmt::format("in order, because {}", hindrance);
  }
  return none;
}

}  // namespace jitrun::frontend
