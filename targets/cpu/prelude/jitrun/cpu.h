// The prelude of the cpu and parallel targets: parallel_for over the runtime's threads.
//
// Every function here is instantiated, emitted and inlined for each loop, which is a good part of
// a compile. So there are few, and a loop without reductions meets none of theirs.
#pragma once

#define __JITRUN_CPU__ 1

#include <jitrun/entry.h>
#include <jitrun/loop.h>
#include <jitrun/watch.h>

/// How many lanes `sweep` should run on, for a space of this size. The compiler replaces it.
extern "C" [[gnu::const]] long __jitrun_choose_lanes(int id, void* sweep, long count,
                                                     long row) noexcept;

namespace jitrun::detail {

// For a floating-point reduction, each iteration adds into a fresh accumulator (SetAside), which is
// then added to the running total (Rejoin). Only that last operation may be reordered. That is
// enough to vectorise, and leaves the user's own arithmetic as written.
struct SetAside {
  template <class Op, class T>
  JITRUN_INLINE void operator()(Op, T& running, T& own) const {
    running = own;
    own = Op::start(own);
  }
};
struct Rejoin {
  template <class Op, class T>
  JITRUN_INLINE void operator()(Op, T& running, T& own) const {
    own = Op::apply(running, own);
  }
};
struct Restart {
  template <class Op, class T>
  JITRUN_INLINE void operator()(Op, T& outer, T& own) const {
    own = Op::start(outer);
  }
};
struct MergeOut {
  template <class Op, class T>
  JITRUN_INLINE void operator()(Op, T& outer, T& own) const {
    outer = Op::apply(outer, own);
  }
};

template <class F, class B>
JITRUN_INLINE void around_iteration(B& binding, B& running) {
  if constexpr (B::reduces) binding.zip_rounding(running.value(), F());
}

template <class F, class B>
JITRUN_INLINE void with_copy(B& binding, B& other) {
  if constexpr (B::reduces) binding.zip(other.value(), F());
}

template <class B>
JITRUN_INLINE void merge_out(B& binding) {
  if constexpr (B::reduces) binding.zip(*binding.outer, MergeOut());
}

template <int Position, class B>
struct Held {
  B binding;
};

template <class Positions, Positions... Position>
struct CpuJobs {
  template <class Space, class Body, class... B>
  struct Job {
    static constexpr bool reduces = (B::reduces || ...);
    struct Partial : Held<Position, B>... {};

    Space space;
    Body body;
    int64_t lanes;

    // The one function that holds the body, which is thus optimised once, and under __restrict.
    // The compiler makes it call a widened copy of itself when `lanes` is not 1.
    [[gnu::noinline]] static void sweep([[maybe_unused]] int64_t lanes, Job& __restrict job,
                                        int64_t first, int64_t last, Partial& __restrict partial,
                                        typename B::Element* __restrict... data) {
      if constexpr (reduces) {
        accumulate(job, first, last, partial, partial.Held<Position, B>::binding...,
                   partial.Held<Position, B>::binding..., data...);
      } else {
        job.space.each(first, last, job.body, partial.Held<Position, B>::binding.bind(data)...);
      }
    }

    // Each binding is a local of its own, so that a reduced array, which needs memory, does not
    // drag the others out of registers.
    JITRUN_INLINE static void accumulate(Job& job, int64_t first, int64_t last, Partial& partial,
                                         B... binding, B... running, typename B::Element*... data) {
      const bool is_alone = __jitrun_lanes() == 1;
      if (!is_alone) (with_copy<Restart>(binding, binding), ...);
      auto iteration = [&](auto... index) JITRUN_INLINE {
        (around_iteration<SetAside>(binding, running), ...);
        [[clang::always_inline]] job.body(index..., binding.bind(data)...);
        (around_iteration<Rejoin>(binding, running), ...);
      };
      job.space.each(first, last, iteration);
      if (is_alone) {
        partial = {{binding}...};
      } else {
        join(partial, {{binding}...});
      }
    }

    // A gang makes this call for one lane after another.
    [[gnu::noinline]] static void join(Partial& partial, Partial&& own) {
      (with_copy<MergeOut>(own.Held<Position, B>::binding, partial.Held<Position, B>::binding),
       ...);
    }

    // `first` and `last` count gangs, not iterations, so that the runtime never splits a gang.
    static void run(void* erased, long first, long last, void* state) {
      Job& job = *static_cast<Job*>(erased);
      Partial& partial = *static_cast<Partial*>(state);
      const int64_t end = last * job.lanes < job.space.count ? last * job.lanes : job.space.count;
      sweep(job.lanes, job, first * job.lanes, end, partial,
            partial.Held<Position, B>::binding.data()...);
    }

    static void merge(void* state) {
      (merge_out(static_cast<Partial*>(state)->Held<Position, B>::binding), ...);
    }
  };
};

/// `Cost` is about the operations in one iteration, or 0 if there is no telling.
template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
JITRUN_INLINE void parallel_for(const Space& space, bool in_order, Body body, const B&... binding) {
  using Job =
      typename __make_integer_seq<CpuJobs, int, sizeof...(B)>::template Job<Space, Body, B...>;
  constexpr long work_per_piece = 1 << 16;  // A few microseconds: what waking a thread costs.
  constexpr long grain = Cost == 0 ? 1 : work_per_piece / Cost + 1;

  const int64_t lanes =
      in_order ? 1 : __jitrun_choose_lanes(Id, (void*)Job::sweep, space.count, space.row());
  const int64_t gangs = (space.count + lanes - 1) / lanes;
  Job job{space, body, lanes};
  typename Job::Partial seed{{binding}...};
  __jitrun_enter_loop(in_order);
  if (space.count <= grain) {
    Job::run(&job, 0, gangs, &seed);
    __jitrun_leave_loop();
    if constexpr (Job::reduces) Job::merge(&seed);
    return;
  }
  static abi::LoopHistory history;
  abi::CpuLoop loop{.job = &job,
                    .count = gangs,
                    .grain = in_order ? gangs : (grain + lanes - 1) / lanes,
                    .seed = &seed,
                    .partial_size = Job::reduces ? sizeof seed : 0,
                    .partial_alignment = alignof(decltype(seed)),
                    .run = Job::run,
                    .merge = nullptr,
                    .history = &history};
  if constexpr (Job::reduces) loop.merge = Job::merge;
  jitrun_services->run_on_cpu(&loop);
  __jitrun_leave_loop();
}

}  // namespace jitrun::detail
