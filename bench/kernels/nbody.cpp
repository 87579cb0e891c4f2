// Each body's velocity after one step under the gravity of all others.
void nbody(ndarray<const double, 2> position, ndarray<const double> mass,
           ndarray<const double, 2> velocity, double dt, ndarray<double, 2> next) {
  constexpr double softening = 1e-3;
  for (auto i : prange(mass.size())) {
    double ax = 0, ay = 0, az = 0;
    for (int64_t j = 0; j < mass.size(); ++j) {
      const double dx = position(j, 0) - position(i, 0);
      const double dy = position(j, 1) - position(i, 1);
      const double dz = position(j, 2) - position(i, 2);
      const double squared = dx * dx + dy * dy + dz * dz + softening;
      const double pull = mass[j] / (squared * sqrt(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    next(i, 0) = velocity(i, 0) + dt * ax;
    next(i, 1) = velocity(i, 1) + dt * ay;
    next(i, 2) = velocity(i, 2) + dt * az;
  }
}
