// The expressions and the control flow of every random program. writer.h explains the holes.
//
// Signed arithmetic is either guarded or too narrow to overflow. Nothing depends on the sign or the
// payload of a NaN, or on which zero fmin picks, since IEEE 754 leaves those open.
#pragma once

namespace jitrun::test::patterns {

inline constexpr const char* integers[] = {
    "@T(@U($T) + @U($T))",
    "@T(@U($T) + @U($t))",
    "@T(@U($T) - @U($T))",
    "@T(@U($T) * @U($T))",
    "@T(@U($T) * $C + 1)",
    "@T($T & $T)",
    "@T($T | $T)",
    "@T($T ^ $T)",
    "@T(~$T)",
    "@T(@U($T) << ($I & @W))",
    "@T(@U($T) << $C)",
    "@T($T >> ($I & @W))",
    "@T($T >> $C)",
    "@T(@U($T) << $C | @U($0) >> (@W + 1 - $1))",
    "@T($T / $C)",
    "@T($T % $C)",
    "@T($T > 0 ? $T / $0 : 1)",
    "@T($t > 0 ? $T % $0 : 2)",
    "@T($T > 0 && $0 < 1000 ? $0 * 2000000 + 7 : 3)",
    "@T(int16_t($I) * int8_t($I) + uint16_t($I))",
    "@T(int64_t(int32_t($I)) * int32_t($I) >> $C)",
    "@T(abs(int16_t($I)))",
    "@T(min($T, $T))",
    "@T(max($T, $T))",
    "($B ? $T : $T)",
    "($B ? $t : $t)",
    "@T($I)",
    "@T($I)",
    "@T($L)",
    "@T($B)",
    "@T($F > -1e9f && $0 < 1e9f ? int32_t($0) : 0)",
    "@T($F >= 0 && $0 < 1.8e19f ? uint64_t($0) : 0)",
};

inline constexpr const char* floats[] = {
    "($T + $T)",
    "($T - $T)",
    "($T * $T)",
    "($T / $T)",
    "($T * $t + $T)",
    "(-$T)",
    "fabs($T)",
    "sqrt($T)",
    "floor($T)",
    "ceil($T)",
    "trunc($T)",
    "rint($T)",
    "round($T)",
    "fmod($T, $T)",
    "fma($T, $T, $T)",
    "@T($I)",
    "(fmin($T, $T) == 0 ? @T(0) : fmin($0, $1))",
    "(fmax($T, $T) == 0 ? @T(0) : fmax($0, $1))",
    "@T($F)",
    "($B ? $T : $T)",
    "@T($L)",
    "ldexp($T, int8_t($I))",
    "copysign($T, @T(int8_t($I)))",
};

inline constexpr const char* booleans[] = {
    "($X < $X)",     "($X >= $X)",       "($X > $C)",       "($X != $X)",    "($I <= $I)",
    "($F != $0)",    "(($I & 1) != 0)",  "(($I & 3) == 1)", "($I % 3 == 0)", "(($I & 31) == $C)",
    "($L < 4 * $C)", "(($L & 16) != 0)", "($L == $C)",      "($B && $B)",    "($B || $B)",
    "($b && $B)",    "($B != $B)",       "(!$B)",
};

// Most are consecutive in k, up to the point where a narrow type wraps.
inline constexpr const char* indices[] = {
    "k",
    "(k + $C)",
    "(k - $C)",
    "(k + int8_t($i))",
    "(k * $C)",
    "(k * uint8_t($i))",
    "(40 - k)",
    "(k / 2)",
    "(k ^ 1)",
    "(k | 4)",
    "(k & 15)",
    "(2 * k | 1)",
    "uint8_t(k + 245 + $C)",
    "int8_t(k + 118 + $C)",
    "uint16_t(k - $C)",
    "uint8_t(uint32_t(k) + uint32_t($i))",
    "(uint32_t(k) - $C)",
    "(uint32_t(k) + uint32_t($i))",
    "int32_t(uint32_t(k) + uint32_t($i))",
    "(uint64_t(k) + uint64_t($i))",
};

inline constexpr const char* assignments[] = {
    "$V = $T;",
    "$V = $T;",
    "$V = $t;",
    "$V = $B ? $0 : $T;",
    "{\n@T& r@N = $B ? $V : $V;\nr@N = $T;\n}",
};

// Each loads and stores the element #L under one condition, and leaves what it loaded in #M.
inline constexpr const char* exchanges[] = {
    "{\n@T old@N = $t;\nif ($B) {\nold@N = #L;\n#L = $t;\n}\n#M = old@N;\n}",
    "{\n@T old@N = $T;\nif ($B) {\nconst @T x@N = old@N;\nold@N = #L;\n#L = x@N;\n}\n#M = "
    "old@N;\n}",
    "{\n@T old@N = $t;\nif ($B) {\n#L = $T;\n} else {\nold@N = #L;\n#L = 0;\n}\n#M = old@N;\n}",
    "{\nconst bool take@N = $B;\nconst @T old@N = take@N ? #L : $t;\nif (take@N) #L = $T;\n#M = "
    "old@N;\n}",
    "if ($B) {\nconst @T old@N = #L;\n#L = #M;\n#M = old@N;\n}",
};

inline constexpr const char* branches[] = {
    "if ($B) $S",
    "if ($B) $S",
    "if ($B) $S else $S",
    "if ($B) $S else $S",
    "if ($b) $S else $S",
    "if ($B) $S else if ($B) $S else $S",
    "switch ($I & 3) {\ncase 0: $K break;\ncase 1: $K\ncase 2: $K break;\n}",
    "switch (uint8_t($I) % 7) {\ncase 1: case 4: $K break;\ndefault: $K\ncase 6: $K\n}",
};

inline constexpr const char* loops[] = {
    "for (int j@N = 0; j@N < $C; ++j@N) $R",
    "for (int j@N = 0, end = $i & 7; j@N < end; ++j@N) $R",
    "for (int j@N = 0, end = $I & 7; j@N < end; ++j@N) $R",
    "for (int j@N = 0; j@N < int($I & 7); ++j@N) $R",
    "for (int j@N = $I & 7; j@N < 6; j@N += 1 + ($I & 1)) $R",
    "for (int j@N = $I & 63; j@N != 0; j@N >>= 1) $R",
    "{\nint j@N = 0;\nwhile (++j@N < 7 && $B) $R\n$V = @T(j@N);\n}",
    "{\nint j@N = 0;\ndo $R while (++j@N < 5 && $B);\n$V = @T(j@N);\n}",
    "{\nint j@N = 0;\nfor (; j@N < $C; ++j@N) {\nif ($B) break;\n$R\n}\n$V = @T(j@N);\n}",
    "{\nfor (int j@N = 0; j@N < $C; ++j@N) $G\n$V = $T;\ndone@N:;\n}",
};

// A loop with two ways in.
inline constexpr const char* irreducible_loop =
    "{\nint j@N = 0;\nif ($B) goto in@N;\nfor (; j@N < int($I & 7); ++j@N) {\n$R\nin@N: $R\n}\n}";

}  // namespace jitrun::test::patterns
