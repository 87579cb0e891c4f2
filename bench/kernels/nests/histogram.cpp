// How often each byte occurs.
void histogram(ndarray<const uint8_t> bytes, ndarray<int> counts) {
  for (int64_t bin = 0; bin < counts.size(); ++bin) counts[bin] = 0;
  for (auto i : prange(bytes.size())) atomicAdd(&counts[bytes[i]], 1);
}
