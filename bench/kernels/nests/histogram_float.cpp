// The total weight of each byte.
void histogram_float(ndarray<const uint8_t> bytes, ndarray<const float> weights,
                     ndarray<float> totals) {
  for (int64_t bin = 0; bin < totals.size(); ++bin) totals[bin] = 0;
  for (auto i : prange(bytes.size())) atomicAdd(&totals[bytes[i]], weights[i]);
}
