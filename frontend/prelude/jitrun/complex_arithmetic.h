// The class std::complex and its operators, with the host's layout.
//
// As in NumPy, multiplication does not try to recover an infinity from a NaN result.

#pragma once

namespace std {

template <class T>
class complex {
 public:
  using value_type = T;

  constexpr complex(T re = T(), T im = T()) : re_(re), im_(im) {}

  template <class U>
  constexpr explicit(sizeof(U) > sizeof(T)) complex(const complex<U>& z)
      : re_(T(z.real())), im_(T(z.imag())) {}

  constexpr T real() const { return re_; }
  constexpr T imag() const { return im_; }
  constexpr void real(T re) { re_ = re; }
  constexpr void imag(T im) { im_ = im; }

  template <class U>
  constexpr complex& operator=(const complex<U>& z) {
    return *this = complex(z);
  }

  constexpr complex& operator+=(T x) { return *this = *this + x; }
  constexpr complex& operator-=(T x) { return *this = *this - x; }
  constexpr complex& operator*=(T x) { return *this = *this * x; }
  constexpr complex& operator/=(T x) { return *this = *this / x; }

  template <class U>
  constexpr complex& operator+=(const complex<U>& z) {
    return *this = *this + complex(z);
  }
  template <class U>
  constexpr complex& operator-=(const complex<U>& z) {
    return *this = *this - complex(z);
  }
  template <class U>
  constexpr complex& operator*=(const complex<U>& z) {
    return *this = *this * complex(z);
  }
  template <class U>
  constexpr complex& operator/=(const complex<U>& z) {
    return *this = *this / complex(z);
  }

  // Being friends, not templates, these convert a scalar: `2 * z` works.
  friend constexpr complex operator+(complex z) { return z; }
  friend constexpr complex operator-(complex z) { return {-z.re_, -z.im_}; }

  friend constexpr complex operator+(complex z, T x) { return {z.re_ + x, z.im_}; }
  friend constexpr complex operator-(complex z, T x) { return {z.re_ - x, z.im_}; }
  friend constexpr complex operator*(complex z, T x) { return {z.re_ * x, z.im_ * x}; }
  friend constexpr complex operator/(complex z, T x) { return {z.re_ / x, z.im_ / x}; }

  friend constexpr complex operator+(T x, complex z) { return z + x; }
  friend constexpr complex operator-(T x, complex z) { return -z + x; }
  friend constexpr complex operator*(T x, complex z) { return z * x; }
  friend constexpr complex operator/(T x, complex z) { return complex(x) / z; }

  friend constexpr complex operator+(complex a, complex b) {
    return {a.re_ + b.re_, a.im_ + b.im_};
  }
  friend constexpr complex operator-(complex a, complex b) {
    return {a.re_ - b.re_, a.im_ - b.im_};
  }

  friend constexpr complex operator*(complex a, complex b) {
    return {a.re_ * b.re_ - a.im_ * b.im_, a.re_ * b.im_ + a.im_ * b.re_};
  }

  // Smith's method: dividing through by the larger part of b avoids squaring it, which overflows.
  friend constexpr complex operator/(complex a, complex b) {
    if (b.im_ == 0) return a / b.re_;
    if ((b.re_ < 0 ? -b.re_ : b.re_) < (b.im_ < 0 ? -b.im_ : b.im_)) {
      a = {a.im_, -a.re_};
      b = {b.im_, -b.re_};
    }
    const T ratio = b.im_ / b.re_;
    return complex(a.re_ + a.im_ * ratio, a.im_ - a.re_ * ratio) / (b.re_ + b.im_ * ratio);
  }

  friend constexpr bool operator==(complex a, complex b) {
    return a.re_ == b.re_ && a.im_ == b.im_;
  }
  friend constexpr bool operator==(complex z, T x) { return z.re_ == x && z.im_ == 0; }

 private:
  T re_;
  T im_;
};

}  // namespace std
