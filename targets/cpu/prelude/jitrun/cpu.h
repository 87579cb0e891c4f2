// The prelude of the cpu and parallel targets: parallel_for over the runtime's threads.
//
// Every function here is instantiated, emitted and inlined for each loop, which is a good part of
// a compile. So there are few, and a loop without reductions meets none of theirs.
#pragma once

#define __JITRUN_CPU__ 1

#include <jitrun/cpu_gather.h>
#include <jitrun/cpu_tiles.h>
#include <jitrun/entry.h>
#include <jitrun/inner_loop.h>
#include <jitrun/unit_strides.h>
#include <jitrun/watch.h>

/// How many lanes `sweep` should run on, for a space of this size. The compiler replaces it. With
/// `sums_are_short`, it is asked only where the inner reductions are too short for lanes.
extern "C" [[gnu::const]] long __jitrun_choose_lanes(int id, void* sweep, long count, long row,
                                                     bool sums_are_short) noexcept;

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
  if constexpr (B::reduces) binding.merge_out();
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
    static constexpr bool gathers = (B::gathers || ...);
    struct Partial : Held<Position, B>... {};

    Space space;
    Body body;
    int64_t lanes = 1;
    PrivateCopies* copies = nullptr;

    // The one function that holds the body, which is thus optimised once, and under __restrict.
    // The compiler makes it call a widened copy of itself when `lanes` is not 1.
    // With `InCopies`, the gathered arrays' `data` are this thread's private copies.
    template <bool InCopies>
    [[gnu::noinline]] static void sweep([[maybe_unused]] int64_t lanes, Job& __restrict job,
                                        int64_t first, int64_t last, Partial& __restrict partial,
                                        typename B::Element* __restrict... data) {
      if constexpr (InCopies) ((data = B::gathers ? unshared(data) : data), ...);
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
    template <bool InCopies>
    static void run(void* erased, long first, long last, void* state, int thread) {
      Job& job = *static_cast<Job*>(erased);
      Partial& partial = *static_cast<Partial*>(state);
      const int64_t end = last * job.lanes < job.space.count ? last * job.lanes : job.space.count;
      if constexpr (InCopies) {
        char* const copy = job.copies->take(thread, partial.Held<Position, B>::binding...);
        sweep<true>(job.lanes, job, first * job.lanes, end, partial,
                    data_in(copy, partial.Held<Position, B>::binding)...);
      } else {
        sweep<false>(job.lanes, job, first * job.lanes, end, partial,
                     partial.Held<Position, B>::binding.data()...);
      }
    }

    static void merge(void* state) {
      (merge_out(static_cast<Partial*>(state)->Held<Position, B>::binding), ...);
    }
  };
};

/// A prange that stays in place is one pass over memory, so it is a single piece: a long one
/// notices a stop request before and after.
JITRUN_INLINE inline void check_stop_if_long(int64_t count) {
  if (count > 1 << 14) jitrun_services->check_stop();
}

// From this many iterations on, an inner loop makes better use of the lanes than the outer.
inline constexpr double fewest_trips_for_lanes = 8;

template <int Id, int Cost, bool InCopies, class Job>
JITRUN_INLINE void run_job(Job& job, bool in_order, typename Job::Partial seed) {
  using Space = decltype(job.space);
  Space& space = job.space;
  constexpr long work_per_piece = 1 << 16;  // A few microseconds: what waking a thread costs.
  long grain = Cost == 0 ? 1 : work_per_piece / Cost + 1;
  bool is_alone = in_order;
  if constexpr (Space::has_inner_loops)
    is_alone |= space.inner_loops.trips >= fewest_trips_for_lanes;
  if constexpr (Space::lanes_across != 0) {
    grain = max(grain, min(space.row() * space.patch_rows, space.count / 64));
  }

  const int64_t lanes = job.lanes =
      is_alone ? 1
               : __jitrun_choose_lanes(Id, (void*)Job::template sweep<InCopies>, space.count,
                                       space.row(), Space::has_inner_loops);
  const int64_t gangs = (space.count + lanes - 1) / lanes;
  __jitrun_enter_loop(in_order);
  if (space.count <= grain) {
    Job::template run<InCopies>(&job, 0, gangs, &seed, 0);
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
                    .run = Job::template run<InCopies>,
                    .merge = nullptr,
                    .history = &history};
  if constexpr (Job::reduces) loop.merge = Job::merge;
  jitrun_services->run_on_cpu(&loop);
  __jitrun_leave_loop();
}

/// `Cost` is about the operations in one iteration, or 0 if there is no telling.
template <int Id, int Cost, bool Streams, class Space, class Body, class... B>
JITRUN_INLINE void parallel_for(const Space& space, bool in_order, Body body, B... binding) {
  using Job =
      typename __make_integer_seq<CpuJobs, int, sizeof...(B)>::template Job<Space, Body, B...>;
  if constexpr (Space::lanes_across != 0) {
    if (in_order || space.is_thin())
      return parallel_for<Id, Cost, Streams>(space.in_rows(), in_order, body, binding...);
  }
  Job job{space, body};
  if constexpr (Job::gathers) {
    const long bytes = lay_out_copy(binding...);
    if (const int threads = jitrun_services->threads();
        !in_order && PrivateCopies::pay(space.count, bytes, threads)) {
      PrivateCopies copies(bytes, threads);
      job.copies = &copies;
      run_job<Id, Cost, true>(job, false, {{binding}...});
      return copies.apply(binding...);
    }
  }
  run_job<Id, Cost, false>(job, in_order, {{binding}...});
}

}  // namespace jitrun::detail
