// The most used part of <type_traits>, which other headers and kernels with no #include rely on.
// It is written with only the builtins that both compilers have.

#pragma once

#include <jitrun/constraints.h>
#include <jitrun/language.h>

namespace std {

template <class T, T Value>
struct integral_constant {
  using value_type = T;
  using type = integral_constant;
  static constexpr T value = Value;
  constexpr operator T() const noexcept { return Value; }
  constexpr T operator()() const noexcept { return Value; }
};

template <bool Value>
using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class...>
using void_t = void;

template <class T>
T&& declval() noexcept;

constexpr bool is_constant_evaluated() noexcept { return __builtin_is_constant_evaluated(); }

// clang-format off

// Choices.

template <class T> struct type_identity { using type = T; };
template <class T> using type_identity_t = typename type_identity<T>::type;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool If, class T = void> using enable_if_t = typename enable_if<If, T>::type;

template <bool, class T, class F> struct conditional { using type = T; };
template <class T, class F> struct conditional<false, T, F> { using type = F; };
template <bool If, class T, class F> using conditional_t = typename conditional<If, T, F>::type;

// Adding and removing qualifiers and declarators.

#define JITRUN_TRANSFORM(name, ...)                       \
  template <class T> struct name { using type = __VA_ARGS__; }; \
  template <class T> using name##_t = typename name<T>::type;

JITRUN_TRANSFORM(add_const, const T)
JITRUN_TRANSFORM(add_volatile, volatile T)
JITRUN_TRANSFORM(add_cv, const volatile T)

JITRUN_TRANSFORM(remove_const, T)
template <class T> struct remove_const<const T> { using type = T; };

JITRUN_TRANSFORM(remove_volatile, T)
template <class T> struct remove_volatile<volatile T> { using type = T; };

JITRUN_TRANSFORM(remove_reference, T)
template <class T> struct remove_reference<T&> { using type = T; };
template <class T> struct remove_reference<T&&> { using type = T; };

JITRUN_TRANSFORM(remove_cv, remove_const_t<remove_volatile_t<T>>)
JITRUN_TRANSFORM(remove_cvref, remove_cv_t<remove_reference_t<T>>)

JITRUN_TRANSFORM(remove_pointer, T)
template <class T> struct remove_pointer<T*> { using type = T; };
template <class T> struct remove_pointer<T* const> { using type = T; };
template <class T> struct remove_pointer<T* volatile> { using type = T; };
template <class T> struct remove_pointer<T* const volatile> { using type = T; };

JITRUN_TRANSFORM(remove_extent, T)
template <class T> struct remove_extent<T[]> { using type = T; };
template <class T, size_t N> struct remove_extent<T[N]> { using type = T; };

JITRUN_TRANSFORM(remove_all_extents, T)
template <class T> struct remove_all_extents<T[]> : remove_all_extents<T> {};
template <class T, size_t N> struct remove_all_extents<T[N]> : remove_all_extents<T> {};

JITRUN_TRANSFORM(add_pointer, remove_reference_t<T>*)

JITRUN_TRANSFORM(add_lvalue_reference, T)
template <class T> requires requires { typename void_t<T&>; }
struct add_lvalue_reference<T> { using type = T&; };

JITRUN_TRANSFORM(add_rvalue_reference, T)
template <class T> requires requires { typename void_t<T&>; }
struct add_rvalue_reference<T> { using type = T&&; };

JITRUN_TRANSFORM(underlying_type, __underlying_type(T))

// Tests. Each is a variable, which is the cheaper to instantiate, and a class made from it.

#define JITRUN_TEST(name, ...)                                     \
  template <class T> inline constexpr bool name##_v = __VA_ARGS__; \
  template <class T> struct name : bool_constant<name##_v<T>> {};

#define JITRUN_RELATION(name, ...)                                          \
  template <class T, class U> inline constexpr bool name##_v = __VA_ARGS__; \
  template <class T, class U> struct name : bool_constant<name##_v<T, U>> {};

#define JITRUN_CONSTRUCTION(name)                                                          \
  template <class T, class... Args> inline constexpr bool name##_v = __##name(T, Args...); \
  template <class T, class... Args> struct name : bool_constant<name##_v<T, Args...>> {};

JITRUN_RELATION(is_same, jitrun::detail::is_same<T, U>)
JITRUN_RELATION(is_base_of, __is_base_of(T, U))
JITRUN_RELATION(is_convertible, __is_convertible_to(T, U))
JITRUN_RELATION(is_assignable, __is_assignable(T, U))

JITRUN_CONSTRUCTION(is_constructible)
JITRUN_CONSTRUCTION(is_nothrow_constructible)
JITRUN_CONSTRUCTION(is_trivially_constructible)

JITRUN_TEST(is_const, !is_same_v<T, remove_const_t<T>>)
JITRUN_TEST(is_volatile, !is_same_v<T, remove_volatile_t<T>>)
JITRUN_TEST(is_pointer, !is_same_v<T, remove_pointer_t<T>>)
JITRUN_TEST(is_array, !is_same_v<T, remove_extent_t<T>>)
JITRUN_TEST(is_reference, !is_same_v<T, remove_reference_t<T>>)
JITRUN_TEST(is_lvalue_reference, is_reference_v<T> && is_same_v<T, add_lvalue_reference_t<T>>)
JITRUN_TEST(is_rvalue_reference, is_reference_v<T> && !is_lvalue_reference_v<T>)
JITRUN_TEST(is_function, !is_const_v<const T> && !is_reference_v<T>)
JITRUN_TEST(is_void, is_same_v<remove_cv_t<T>, void>)
JITRUN_TEST(is_null_pointer, is_same_v<remove_cv_t<T>, nullptr_t>)
JITRUN_TEST(is_enum, __is_enum(T))
JITRUN_TEST(is_class, __is_class(T))
JITRUN_TEST(is_union, __is_union(T))

JITRUN_TEST(is_arithmetic, jitrun::detail::Number<T> && !is_enum_v<T> && !is_reference_v<T>)
JITRUN_TEST(is_integral, is_arithmetic_v<T> && jitrun::detail::Integer<T>)
JITRUN_TEST(is_floating_point, is_arithmetic_v<T> && !is_integral_v<T>)
JITRUN_TEST(is_signed, is_arithmetic_v<T> && requires { requires (T(-1) < T(1)); })
JITRUN_TEST(is_unsigned, is_arithmetic_v<T> && !is_signed_v<T>)

JITRUN_TEST(is_fundamental, is_arithmetic_v<T> || is_void_v<T> || is_null_pointer_v<T>)
JITRUN_TEST(is_object, is_const_v<const T> && !is_void_v<T>)
JITRUN_TEST(is_scalar, is_object_v<T> && !is_array_v<T> && !is_class_v<T> && !is_union_v<T>)

JITRUN_TEST(is_aggregate, __is_aggregate(T))
JITRUN_TEST(is_empty, __is_empty(T))
JITRUN_TEST(is_standard_layout, __is_standard_layout(T))
JITRUN_TEST(is_trivial, __is_trivial(T))
JITRUN_TEST(is_trivially_copyable, __is_trivially_copyable(T))
JITRUN_TEST(is_destructible, __is_destructible(T))
JITRUN_TEST(is_trivially_destructible, __is_trivially_destructible(T))
JITRUN_TEST(is_default_constructible, __is_constructible(T))
JITRUN_TEST(is_copy_constructible, __is_constructible(T, add_lvalue_reference_t<const T>))
JITRUN_TEST(is_move_constructible, __is_constructible(T, add_rvalue_reference_t<T>))
JITRUN_TEST(is_copy_assignable,
            __is_assignable(add_lvalue_reference_t<T>, add_lvalue_reference_t<const T>))
JITRUN_TEST(is_move_assignable,
            __is_assignable(add_lvalue_reference_t<T>, add_rvalue_reference_t<T>))

JITRUN_TEST(negation, !bool(T::value))

template <class... Tests> struct conjunction : true_type {};
template <class First, class... Rest>
struct conjunction<First, Rest...>
    : conditional_t<bool(First::value), conjunction<Rest...>, First> {};
template <class... Tests> inline constexpr bool conjunction_v = conjunction<Tests...>::value;

template <class... Tests> struct disjunction : false_type {};
template <class First, class... Rest>
struct disjunction<First, Rest...>
    : conditional_t<bool(First::value), First, disjunction<Rest...>> {};
template <class... Tests> inline constexpr bool disjunction_v = disjunction<Tests...>::value;

// Array shapes.

template <class T> inline constexpr size_t rank_v = 0;
template <class T> inline constexpr size_t rank_v<T[]> = 1 + rank_v<T>;
template <class T, size_t N> inline constexpr size_t rank_v<T[N]> = 1 + rank_v<T>;
template <class T> struct rank : integral_constant<size_t, rank_v<T>> {};

template <class T, unsigned K = 0> inline constexpr size_t extent_v = 0;
template <class T, unsigned K>
inline constexpr size_t extent_v<T[], K> = K ? extent_v<T, K - 1> : 0;
template <class T, size_t N, unsigned K>
inline constexpr size_t extent_v<T[N], K> = K ? extent_v<T, K - 1> : N;
template <class T, unsigned K = 0> struct extent : integral_constant<size_t, extent_v<T, K>> {};

}  // namespace std

namespace jitrun::detail {

// The first candidate that has T's size. long long keeps its own rank, though long is as wide.
template <class T, class First, class... Rest>
struct SameWidth : std::conditional_t<sizeof(T) == sizeof(First), Identity<First>,
                                      SameWidth<T, Rest...>> {};
template <class T, class Last> struct SameWidth<T, Last> : Identity<Last> {};

template <class T>
inline constexpr bool is_long_long = is_same<T, long long> || is_same<T, unsigned long long>;

}  // namespace jitrun::detail

namespace std {

// Transformations that depend on the tests.

JITRUN_TRANSFORM(make_signed, typename jitrun::detail::SameWidth<T, int8_t, int16_t, int32_t,
    conditional_t<jitrun::detail::is_long_long<T>, long long, long>>::type)
template <class T> struct make_signed<const T> { using type = const make_signed_t<T>; };

JITRUN_TRANSFORM(make_unsigned, typename jitrun::detail::SameWidth<T, uint8_t, uint16_t, uint32_t,
    conditional_t<jitrun::detail::is_long_long<T>, unsigned long long, unsigned long>>::type)
template <class T> struct make_unsigned<const T> { using type = const make_unsigned_t<T>; };

JITRUN_TRANSFORM(decay, conditional_t<is_array_v<T> || is_function_v<T>,
                                      remove_extent_t<T>*, remove_cv_t<T>>)
template <class T> struct decay<T&> : decay<T> {};
template <class T> struct decay<T&&> : decay<T> {};

template <class... Ts> struct common_type {};
template <class... Ts> using common_type_t = typename common_type<Ts...>::type;
template <class T> struct common_type<T> : decay<T> {};
template <class T, class U> requires requires { false ? declval<T>() : declval<U>(); }
struct common_type<T, U> : decay<decltype(false ? declval<T>() : declval<U>())> {};
template <class T, class U, class V, class... Rest>
  requires requires { typename common_type_t<T, U>; }
struct common_type<T, U, V, Rest...> : common_type<common_type_t<T, U>, V, Rest...> {};

// Calls to functions and function objects, but not to pointers to members.

template <class F, class... Args>
inline constexpr bool is_invocable_v = requires { declval<F>()(declval<Args>()...); };
template <class F, class... Args>
struct is_invocable : bool_constant<is_invocable_v<F, Args...>> {};

template <class F, class... Args>
using invoke_result_t = decltype(declval<F>()(declval<Args>()...));
template <class F, class... Args> struct invoke_result {};
template <class F, class... Args> requires is_invocable_v<F, Args...>
struct invoke_result<F, Args...> { using type = invoke_result_t<F, Args...>; };

// clang-format on

#undef JITRUN_TRANSFORM
#undef JITRUN_TEST
#undef JITRUN_RELATION
#undef JITRUN_CONSTRUCTION

}  // namespace std
