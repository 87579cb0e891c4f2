// std::complex. The expected values of the functions come from Python's cmath.

#include <cmath>
#include <complex>
#include <type_traits>

using namespace std;

#define CHECK(...) \
  if (!(__VA_ARGS__)) return __LINE__

static_assert(sizeof(complex<float>) == 8 && alignof(complex<float>) == 4);
static_assert(sizeof(complex<double>) == 16 && alignof(complex<double>) == 8);
static_assert(is_trivially_copyable_v<complex<double>>);
static_assert(is_convertible_v<complex<float>, complex<double>>);
static_assert(!is_convertible_v<complex<double>, complex<float>>);
static_assert((1.0 + 2i) * (3.0 - 1i) == 5.0 + 5i && norm(3.f + 4.if) == 25);

template <class T>
bool near(complex<T> actual, complex<double> expected) {
  const double tolerance = sizeof(T) == 4 ? 1e-5 : 1e-13;
  return abs(complex<double>(actual) - expected) <= tolerance * abs(expected);
}

template <class T>
int check_functions() {
  const complex<T> z(-1.5, 0.75);
  CHECK(near(exp(z), {0.16326185449063912, 0.15209416568738365}));
  CHECK(near(log(z), {0.5170368837652692, 2.677945044588987}));
  CHECK(near(log10(z), {0.2245462655597094, 1.1630167557051545}));
  CHECK(near(sqrt(z), {0.2975323370029233, 1.2603672050487593}));
  CHECK(near(sin(z), {-1.2914400857052224, 0.058168384501671194}));
  CHECK(near(cos(z), {0.09158227260398998, 0.8202568175066206}));
  CHECK(near(tan(z), {-0.10358061868779707, 1.5628689818694739}));
  CHECK(near(sinh(z), {-1.5579700760145927, 1.6034935732013755}));
  CHECK(near(cosh(z), {1.7212319305052317, -1.4513994075139918}));
  CHECK(near(tanh(z), {-0.9881121005704792, 0.09838781913967143}));
  CHECK(near(asin(z), {-1.0242880572034125, 1.1627920981631037}));
  CHECK(near(acos(z), {2.595084383998309, -1.1627920981631037}));
  CHECK(near(atan(z), {-1.05713696075397, 0.20793333596152302}));
  CHECK(near(asinh(z), {-1.2650750428933684, 0.4029108301465699}));
  CHECK(near(acosh(z), {1.1627920981631037, 2.595084383998309}));
  CHECK(near(atanh(z), {-0.5315996311919018, 1.2251278624101656}));
  CHECK(near(pow(z, z), {-0.054590489006346485, 0.028946153302027548}));
  CHECK(near(pow(z, T(2.5)), {3.337912030052142, 1.457421900263204}));
  CHECK(near(pow(T(2), z), {0.30684493701042936, 0.17563081913794534}));
  CHECK(near(pow(z, -3), {-0.037925925925925925, -0.2085925925925926}));
  CHECK(near(polar(abs(z), arg(z)), {-1.5, 0.75}));
  return 0;
}

int check() {
  using Complex = complex<double>;
  Complex z(3, 4);
  CHECK(conj(z) == Complex(3, -4) && -z != z && 1.0 - z == Complex(-2, -4) && z * 2.0 == z + z);
  CHECK(near(z / Complex(1, 2), {2.2, -0.4}) && near(25.0 / z, {3, -4}));
  z += 1;
  z *= complex<float>(0, 1);
  z /= 2;
  z -= 2i;
  CHECK(z == -2.0 && real(z) == -2 && imag(2.0) == 0);

  // Neither the range nor the precision is lost on the way.
  CHECK(near(Complex(1e300, 1e300) / Complex(2e300, 1e300), {0.6, 0.2}));
  CHECK(near(Complex(1e-300, 1e-300) / Complex(1e-300, 2e-300), {0.6, -0.2}));
  CHECK(near(sqrt(Complex(0, 1.62e308)), {9e153, 9e153}) && near(tanh(Complex(1000, 1)), 1));
  CHECK(fabs(log(Complex(1, 1e-10)).real() - 5e-21) < 1e-33);
  CHECK(isinf((Complex(1, 1) / Complex(0, 0)).real()) && exp(Complex(1000, 0)).imag() == 0);

  // The sign of zero picks the side of a branch cut.
  CHECK(sqrt(Complex(-4, 0.0)) == 2i && sqrt(Complex(-4, -0.0)) == -2i);
  CHECK(near(log(Complex(-1, -0.0)), {0, -M_PI}) && asin(Complex(2, -0.0)).imag() < 0);

  if (const int line = check_functions<float>()) return line;
  return check_functions<double>();
}
