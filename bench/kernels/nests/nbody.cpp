// Each body's acceleration under the gravity of all others.
void nbody(ndarray<const float, 2> position, ndarray<const float> mass, float softening,
           ndarray<float, 2> acceleration) {
  for (auto i : prange(mass.size())) {
    float ax = 0, ay = 0, az = 0;
    for (int64_t j = 0; j < mass.size(); ++j) {
      const float dx = position(j, 0) - position(i, 0);
      const float dy = position(j, 1) - position(i, 1);
      const float dz = position(j, 2) - position(i, 2);
      const float squared = dx * dx + dy * dy + dz * dz + softening;
      const float pull = mass[j] / (squared * sqrtf(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    acceleration(i, 0) = ax;
    acceleration(i, 1) = ay;
    acceleration(i, 2) = az;
  }
}
