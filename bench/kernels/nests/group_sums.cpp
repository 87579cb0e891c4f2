// The sum of the values in each group.
void group_sums(ndarray<const int> groups, ndarray<const float> values, ndarray<float> sums) {
  for (int64_t group = 0; group < sums.size(); ++group) sums[group] = 0;
  for (auto i : prange(values.size())) atomicAdd(&sums[groups[i]], values[i]);
}
