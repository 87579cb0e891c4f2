// How often each byte occurs.
void histogram(ndarray<const uint8_t> bytes, ndarray<int> counts) {
  int bins[256] = {};
  for (auto i : prange(bytes.size())) ++bins[bytes[i]];
  for (int bin = 0; bin < 256; ++bin) counts[bin] = bins[bin];
}
