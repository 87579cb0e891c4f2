// Divides each row by its root mean square, and then scales it.
template <class T>
void rms_norm(ndarray<const T, 2> x, ndarray<const T> weight, ndarray<T, 2> y) {
  const int64_t n = x.shape(1);
  for (auto i : prange(x.shape(0))) {
    T squares = 0;
    for (int64_t j = 0; j < n; ++j) squares += x(i, j) * x(i, j);
    const T scale = 1 / std::sqrt(squares / n + T(1e-5));
    for (int64_t j = 0; j < n; ++j) y(i, j) = x(i, j) * scale * weight[j];
  }
}
