// A query over columns that may hold nulls:
//
//   SELECT key, SUM(value), COUNT(*) FROM rows WHERE key IS NOT NULL AND value > least
//   GROUP BY key ORDER BY key
//
// The size of its result depends on the data, so the function makes it and returns it.

template <class T>
struct Column {
  ndarray<const T> values;
  ndarray<const bool> valid;
};

struct Groups {
  jitrun::array<int64_t> keys;
  jitrun::array<double> sums;
  jitrun::array<int64_t> counts;
};

// A running sum that starts anew with each key.
struct Run {
  int64_t key;
  double sum;
};

jitrun::array<int64_t> numbers_below(int64_t count) {
  auto numbers = jitrun::empty<int64_t>(count);
  for (auto i : prange(count)) numbers[i] = i;
  return numbers;
}

[[jit]] Groups group_by(Column<int64_t> key, Column<double> value, double least) {
  const auto rows = jitrun::select(numbers_below(key.values.size()), [=](int64_t row) {
    return key.valid[row] && value.valid[row] && value.values[row] > least;
  });
  const int64_t count = rows.size();
  auto keys = jitrun::empty<int64_t>(count);
  auto runs = jitrun::empty<Run>(count);
  for (auto i : prange(count)) {
    keys[i] = key.values[rows[i]];
    runs[i] = {keys[i], value.values[rows[i]]};
  }
  jitrun::sort_by_key(keys, runs);
  jitrun::inclusive_scan(
      runs, runs, [](Run a, Run b) { return Run{b.key, a.key == b.key ? a.sum + b.sum : b.sum}; });

  const auto lasts = jitrun::select(
      numbers_below(count), [=](int64_t i) { return i + 1 == count || keys[i] != keys[i + 1]; });
  const Groups groups{jitrun::empty<int64_t>(lasts.size()), jitrun::empty<double>(lasts.size()),
                      jitrun::empty<int64_t>(lasts.size())};
  for (auto g : prange(lasts.size())) {
    groups.keys[g] = keys[lasts[g]];
    groups.sums[g] = runs[lasts[g]].sum;
    groups.counts[g] = lasts[g] - (g == 0 ? -1 : lasts[g - 1]);
  }
  return groups;
}
