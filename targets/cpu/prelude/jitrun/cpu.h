// The prelude of the cpu and parallel targets: parallel_for over the runtime's threads.
//
// Every function here is instantiated, emitted and inlined for each loop, which is a good part of
// a compile. So there are few, and a loop without reductions meets none of theirs.
#pragma once

#define __JITRUN_CPU__ 1

#include <jitrun/entry.h>
#include <jitrun/loop.h>

namespace jitrun::detail {

// Each iteration adds into a fresh number, which then joins the running one. Only that last
// operation is marked as free to reorder: enough to vectorise, with the user's arithmetic intact.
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

    // The one function that holds the body, which is thus optimised once, and under __restrict.
    [[gnu::noinline]] static void sweep(Job* __restrict job, int64_t first, int64_t last,
                                        Partial* __restrict partial,
                                        typename B::Element* __restrict... data) {
      if constexpr (reduces) {
        accumulate(*job, first, last, *partial, partial->Held<Position, B>::binding...,
                   partial->Held<Position, B>::binding..., data...);
      } else {
        job->space.each(first, last, job->body, partial->Held<Position, B>::binding.bind(data)...);
      }
    }

    // Each binding is a local of its own, so that a reduced array, which needs memory, does not
    // drag the others out of registers.
    JITRUN_INLINE static void accumulate(Job& job, int64_t first, int64_t last, Partial& partial,
                                         B... binding, B... running, typename B::Element*... data) {
      auto iteration = [&](auto... index) JITRUN_INLINE {
        (around_iteration<SetAside>(binding, running), ...);
        [[clang::always_inline]] job.body(index..., binding.bind(data)...);
        (around_iteration<Rejoin>(binding, running), ...);
      };
      job.space.each(first, last, iteration);
      partial = {{binding}...};
    }

    static void run(void* job, long first, long last, void* state) {
      auto* partial = static_cast<Partial*>(state);
      sweep(static_cast<Job*>(job), first, last, partial,
            partial->Held<Position, B>::binding.data()...);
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

  Job job{space, body};
  typename Job::Partial seed{{binding}...};
  if (space.count <= grain) {
    Job::run(&job, 0, space.count, &seed);
    if constexpr (Job::reduces) Job::merge(&seed);
    return;
  }
  static abi::LoopHistory history;
  abi::CpuLoop loop{.job = &job,
                    .count = space.count,
                    .grain = in_order ? space.count : grain,
                    .seed = &seed,
                    .partial_size = Job::reduces ? sizeof seed : 0,
                    .partial_alignment = alignof(decltype(seed)),
                    .run = Job::run,
                    .merge = nullptr,
                    .history = &history};
  if constexpr (Job::reduces) loop.merge = Job::merge;
  jitrun_services->run_on_cpu(&loop);
}

}  // namespace jitrun::detail
