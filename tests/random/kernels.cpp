// Random `__global__` kernels whose results CUDA defines.
//
// Shared memory is written only between two barriers, so it may be read anywhere. A mask comes from
// a vote, so it names exactly the lanes that use it, and a value from any other lane is dropped.
#include <fmt/format.h>

#include "tests/random/draft.h"

namespace jitrun::test {
namespace {

using fmt::format;

constexpr int most_threads = 160;

constexpr const char* block_patterns[] = {
    "__syncthreads();",
    "$V = @T(__syncthreads_count($B) & 127);",
    "$V = __syncthreads_and($B || $B) != 0;",
    "if (__syncthreads_or($B && $B)) $P",
    "if ($b) $P",
    "if ($b) $P else $P",
    "for (int j@N = 0; j@N < 3; ++j@N) $Q",
    "for (int j@N = 0, end = $i & 3; j@N < end; ++j@N) $Q",
    "for (int j@N = 0; j@N < 4 && __syncthreads_or($B); ++j@N) $Q",
};

constexpr const char* whole_warp = "{\nconst unsigned m@N = __ballot_sync(~0u, true);\n$M\n}";
constexpr const char* part_of_warp =
    "if (const unsigned m@N = __ballot_sync(~0u, $B); m@N >> lane & 1) $M";

// `source` is the lane that CUDA's guide says is read.
std::string shuffle(const char* name, const char* argument, const char* source) {
  return format(
      "{{\nconst int by@N = {}, width@N = 32 >> ($C & $C & 3), base@N = lane & -width@N;\n"
      "const @T x@N = @T({}(@M, +$T, by@N, width@N));\n"
      "if (@M >> ({}) & 1) $V = x@N;\n}}",
      argument, name, source);
}

std::vector<Rule> warp_rules() {
  return {
      {shuffle("__shfl_sync", "$I & 63", "base@N + by@N % width@N")},
      {shuffle("__shfl_sync", "$i & 31", "base@N + by@N % width@N")},
      {shuffle("__shfl_up_sync", "$C", "lane - by@N < base@N ? lane : lane - by@N")},
      {shuffle("__shfl_down_sync", "$i & 15",
               "lane + by@N < base@N + width@N ? lane + by@N : lane")},
      {shuffle("__shfl_xor_sync", "$C", "(lane ^ by@N) < base@N + width@N ? lane ^ by@N : lane")},
      {"$V = @T(__ballot_sync(@M, $B) & @M);"},
      {"$V = __all_sync(@M, $B) != 0;"},
      {"$V = @T(__reduce_add_sync(@M, uint32_t($I)));"},
      {"$V = @T(__reduce_min_sync(@M, int32_t($I)));"},
      {"$V = @T(__match_any_sync(@M, int($I & 3)));"},
      {"{\nconst int from@N = $I & 31;\nmailbox[t] = $I;\n__syncwarp(@M);\n"
       "if (@M >> from@N & 1) $V = @T(mailbox[t - lane + from@N]);\n__syncwarp(@M);\n}"},
      {"if (const unsigned m@N = __ballot_sync(@M, $B) & @M; m@N >> lane & 1) $M"},
      {"{\nconst unsigned m@N = __match_any_sync(@M, $B ? 1 : 2);\n$M\n}"},
      {"if (__any_sync(@M, $B)) $P"},
      {"for (int j@N = 0; j@N < 4 && __any_sync(@M, $B); ++j@N) $Q"},
      {"for (unsigned j = 0, m@N = @M; j < 4; ++j) {\nm@N &= __ballot_sync(m@N, $B || $B);\n"
       "if (!(m@N >> lane & 1)) break;\n$M\n}"},
  };
}

// Returns its declaration, which also fills it.
Code add_shared_array(Draft& draft, bool is_dynamic) {
  const Type type = draft.dice.pick(types::numbers);
  const std::string name = draft.writer.fresh_name("shared");
  const Code declaration = draft.writer.statement(
      {format("{0}__shared__ @T {1}[{2}];\n{1}[t] = $T;\n__syncthreads();",
              is_dynamic ? "extern " : "", name, is_dynamic ? "" : std::to_string(most_threads)),
       type},
      draft.scope);
  if (is_dynamic)
    draft.program.dynamic_shared = format("__shared__ {} {}[{}];", type.name, name, most_threads);

  Scope& scope = draft.scope;
  for (const char* index : {"t", "columns - 1 - t", "(t + $C) % columns"}) {
    scope.values.push_back({format("{}[{}]", name, index), type});
  }
  scope.values.push_back({name + "[uint8_t($I) % columns]", type, true});

  std::vector<const char*> writes = {"{}[t] = x@N;", "{}[(t + $C) % columns] = x@N;",
                                     "if (t == $C - 1) {}[0] = x@N;",
                                     "if (x@N > $C) {}[columns - 1 - t] = x@N;"};
  if (type.is_integer() && type.size >= 4) writes.push_back("atomicAdd(&{}[t / $C], x@N);");
  for (const char* write : writes) {
    scope.collectives.push_back(
        {format("{{\nconst @T x@N = $T;\n__syncthreads();\n{}\n__syncthreads();\n}}",
                format(fmt::runtime(write), name)),
         type});
  }
  scope.collectives.push_back({format("publish({}, t, $T);", name), type});
  return declaration;
}

}  // namespace

Program random_kernel(std::uint64_t seed, Target target) {
  Draft draft(seed, target, /*is_kernel=*/true, warp_rules());
  Dice& dice = draft.dice;
  Program& program = draft.program;
  program.frame = "__global__ void run(#P) #B";
  Scope& scope = draft.scope;
  const bool is_flat = dice.percent(60);

  Code body{"{\n$*}"};
  body.parts.push_back(
      {format("const int t = {}, lane = t % 32;\nconst {} k = {} * columns + t;",
              is_flat ? "threadIdx.x"
                      : "threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)",
              dice.pick({"int", "int", "unsigned", "int64_t"}),
              is_flat ? "blockIdx.x" : "(blockIdx.x + gridDim.x * blockIdx.y)")});
  scope.values.push_back({"blockIdx.x", types::uint32, true});
  scope.values.push_back({dice.pick({"threadIdx.x", "threadIdx.y"}), types::uint32});
  if (dice.percent(50)) scope.jumps.push_back({"return;"});

  const bool has_barriers = dice.percent(70), has_warps = dice.percent(has_barriers ? 40 : 70);
  if (has_barriers) {
    program.helpers.parts.push_back(
        {format("template <class T>\n__device__ {}void publish(T* shared, int t, T x) {{\n"
                "__syncthreads();\nshared[t] = x;\n__syncthreads();\n}}",
                dice.pick({"", "__noinline__ "})),
         {},
         Code::Role::statement});
    body.parts.push_back(add_shared_array(draft, /*is_dynamic=*/dice.percent(30)));
    if (dice.percent(30)) body.parts.push_back(add_shared_array(draft, /*is_dynamic=*/false));
    for (const char* pattern : block_patterns) scope.collectives.push_back({pattern});
  }
  if (has_warps) {
    body.parts.push_back(
        {format("__shared__ int64_t mailbox[{}];", most_threads), {}, Code::Role::statement});
    scope.collectives.insert(scope.collectives.end(), 4, {whole_warp});
    scope.collectives.insert(scope.collectives.end(), 3, {part_of_warp});
  }
  body.parts.push_back({"$*", draft.body(dice.pick({3, 6, 6, 10, 16}))});
  program.body = body;

  program.shapes = {{2, 1},  {3, 7},  {1, 32},  {2, 33},
                    {3, 48}, {2, 64}, {1, 100}, {2, most_threads}};
  if (!is_flat) {
    program.shapes.resize(4);
    program.shapes.insert(program.shapes.end(),
                          {{{2, 2}, {16, 4}}, {{1, 3}, {5, 7}}, {2, {4, 4, 3}}, {1, {32, 3}}});
  }
  for (LaunchConfig& shape : program.shapes) shape.shared = most_threads * 8;
  return program;
}

}  // namespace jitrun::test
