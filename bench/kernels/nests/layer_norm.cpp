// Gives each row a mean of 0 and a variance of 1, and then scales and shifts it.
float mean_of(ndarray<const float> row) {
  float sum = 0;
  for (int64_t j = 0; j < row.size(); ++j) sum += row[j];
  return sum / row.size();
}

float variance_of(ndarray<const float> row, float mean) {
  float sum = 0;
  for (int64_t j = 0; j < row.size(); ++j) sum += (row[j] - mean) * (row[j] - mean);
  return sum / row.size();
}

void layer_norm(ndarray<const float, 2> x, ndarray<const float> weight, ndarray<const float> bias,
                ndarray<float, 2> y) {
  for (int64_t i = 0; i < x.shape(0); ++i) {
    const float mean = mean_of(x[i]);
    const float scale = 1 / sqrtf(variance_of(x[i], mean) + 1e-5f);
    for (int64_t j = 0; j < x.shape(1); ++j)
      y(i, j) = (x(i, j) - mean) * scale * weight[j] + bias[j];
  }
}
