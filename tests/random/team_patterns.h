// Patterns for an outer loop over i, with inner loops over j.
//
//   #s  a value from -6 to 6            #L  a new name
//   #e  a value from -36 to 36          #W  an element of the row that the inner loop may write
//   #k  a key, from a wider range       #V  the element after that one
//   #K  one key, however often named    #Y  an element that is the outer iteration's own
//   #c  a condition                     #O  the same, of an array that nothing else uses
//   #j  the inner index, or 0           #H  one of eight bins that all iterations share
//
// Whatever is stored in #W, #V or #Y is from -6 to 6.
#pragma once

namespace jitrun::test::team_patterns {

/// A variable that a loop updates.
struct Accumulator {
  const char* declaration;
  const char* update;
  const char* result = "#L";  ///< A whole number.
  const char* second_result = nullptr;
};

/// These are allowed in a prange.
inline constexpr Accumulator reductions[] = {
    {"#T #L = 0;", "#L += #e;"},
    {"#T #L = 0;", "#L += #s * #s;"},
    {"#T #L = #s;", "#L = #L - #e;"},
    {"#T #L = #s;", "if (#c) #L += #e;\nelse #L -= #s;"},
    {"double #L = 1;", "#L += #k;"},
    {"int #L = 0;", "if (#c) ++#L;"},
    {"uint8_t #L = 200;", "#L += uint8_t(int(#k));"},
    {"uint32_t #L = 3;", "#L *= uint32_t(int(#k)) | 1;"},
    {"#T #L = 2;", "#L *= #c ? #T(-1) : #T(1);"},
    {"uint32_t #L = 5;", "#L ^= uint32_t(int(#k)) * 40503u;"},
    {"uint32_t #L = 1;", "#L |= uint32_t(int(#k) % (columns / 8 + 1) == 0) << (#j & 31);"},
    {"uint32_t #L = ~2u;", "#L &= ~(uint32_t(int(#k) % (columns / 8 + 1) == 0) << (#j & 31));"},
    {"bool #L = false;", "#L |= #j == (i * 7919 + 3) % (2 * columns + 1);"},
    {"#T #L = -99999;", "#L = max(#L, #k);"},
    {"#T #L = #s;", "#L = min(#L, #k);"},
    {"#T #L = 99999;", "#L = std::min(#L, #k);"},
    {"double #L = -INFINITY;", "#L = fmax(#L, double(#k));", "fmax(#L, -1e6)"},
    {"int64_t #L = columns;", "if (#c) #L = min(#L, int64_t(#j));"},
    {"struct { #T sum; int count; } #L{1, 2};", "#L.sum += #e;\n#L.count += #c;", "#L.sum",
     "#L.count"},
    {"Pair<#T> #L{99999, -99999};",
     "#L.first = min(#L.first, #K);\n#L.second = max(#L.second, #K);", "#L.first", "#L.second"},
    {"jitrun::argmax<#T> #L;", "#L.update(#k, #j);", "#L.index", "#L.index < 0 ? 0 : #L.value"},
    {"jitrun::argmin<#T> #L;", "if (#c) #L.update(#k, #j);", "#L.index"},
    {"int #L[4] = {1};", "++#L[int(#k) & 3];", "#L[i & 3]", "#L[0] - #L[3]"},
};

/// What people write for a reduction in a plain loop.
inline constexpr Accumulator idioms[] = {
    {"#T #L = -99999;\nint #L_at = -1;", "if (#K > #L) {\n#L = #K;\n#L_at = #j;\n}", "#L_at", "#L"},
    {"#T #L = -99999;\nint #L_at = -1;", "if (#K >= #L) {\n#L_at = #j;\n#L = #K;\n}", "#L_at",
     "#L"},
    {"#T #L = 0;\nint64_t #L_at = 0;",
     "const #T #L_new = #k;\nif (#L_new < #L) {\n#L = #L_new;\n#L_at = #j;\n}", "#L_at", "#L"},
    {"#T #L = 99999, #L_with = 0;", "if (#L > #K) {\n#L = #K;\n#L_with = #e;\n}", "#L_with", "#L"},
    {"#T #L = -99999;\nint #L_at = -1;", "if (#c && #K > #L) {\n#L = #K;\n#L_at = #j;\n}", "#L_at"},
    {"#T #L = -99999;", "#L = #K > #L ? #K : #L;"},
    {"#T #L = #s;", "#L = #L < #K ? #L : #K;"},
    {"#T #L = 99999;", "if (#K <= #L) #L = #K;"},
    {"#O = 0;", "#O += #e;", "#O"},
    {"#O = 1;", "#O = #O - #s;", "#O"},
    {"#O = 0;\n#T #L = 0;", "#L += #s;\n#O -= #e;", "#O", "#L"},
    {"", "#O = max(#O, #k);", "#O"},
    {"#T #L = 0;\n#T* const #L_place = &#L;", "*#L_place += #e;"},
    {"#T #L = 1;\n#T& #L_too = #L;", "#L_too += #s;\n#L -= #s;"},
};

/// Each makes an iteration depend on earlier ones, though many look like a reduction.
inline constexpr Accumulator recurrences[] = {
    {"#T #L = 0;", "#L += #e;\n#W = wrapped<#T>(#L);"},
    {"#T #L = 0;", "#V = wrapped<#T>(#W + #s);\n#L += #s;"},
    {"#T #L = 0;", "#W = wrapped<#T>(#V + #s);\n#L += #s;"},
    {"uint32_t #L = 1;", "#L = #L * 31 + uint32_t(int(#k));"},
    {"#T #L = 0;", "#L = #e - #L;"},
    {"#T #L = 0;", "#L = max(#L + #s, #T(0));"},
    {"#T #L = 0;", "if (#L < 20) #L += #s;"},
    {"uint32_t #L = 1;", "#L += uint32_t(int(#s));\n#L ^= uint32_t(#j);"},
    {"#T #L = 0;", "if (int(#k) % 64 == 3) break;\n#L += #e;"},
    {"int #L = -1;", "if (#c) {\n#L = #j;\nbreak;\n}"},
    {"int #L = -1;", "if (#c) #L = #j;"},
    {"#T #L = 7;", "#L = #e;"},
    {"#T #L = 0, #L_before = 0;", "#L += #L_before * #s;\n#L_before = #s;"},
    {"#T #L = -99999;\nint #L_records = 0;", "if (#K > #L) {\n#L = #K;\n++#L_records;\n}",
     "#L_records", "#L"},
    {"#T #L = -99999;", "if (#K > #L) #L = #K - 2;"},
    {"#T #L = -99999;", "if (#K > #L) {\n#L = #K;\n#W = #s;\n}"},
    {"#T #L = -99999;\nint #L_at = -1;", "if (#K > #L) #L = #K;\nelse #L_at = #j;", "#L_at", "#L"},
    {"#T #L = -99999, #L_next = -99999;",
     "if (#K > #L) {\n#L_next = #L;\n#L = #K;\n} else if (#K > #L_next) {\n#L_next = #K;\n}",
     "#L_next", "#L"},
    {"#T #L = -99999;", "#L = max(#L, #k);\n#W = wrapped<#T>(#L);"},
    {"#T #L[2] = {};\n#T* #L_place = #L;", "*#L_place += #s;\nif (#c) #L_place = #L + (#j & 1);",
     "#L[0]", "#L[1]"},
    {"", "#Y = wrapped<#T>(2 * #Y + #s);", "#Y"},
};

/// Reductions of the outer loop. One may be updated a million times.
inline constexpr Accumulator totals[] = {
    {"#T #L = 1;", "#L += #s;"},
    {"double #L = 0;", "#L -= #e;"},
    {"int64_t #L = 0;", "++#L;"},
    {"uint32_t #L = 1;", "#L *= uint32_t(int(#k)) | 1;"},
    {"uint32_t #L = 0;", "#L ^= uint32_t(int(#k) + i);"},
    {"#T #L = -99999;", "#L = max(#L, #k);"},
    {"Pair<int64_t> #L{1, 2};", "#L.second += int(#e);", "#L.second"},
    {"jitrun::argmax<#T> #L;", "#L.update(#k, i * columns + #j);", "#L.index"},
    {"int #L[8] = {};", "#L[int(#k) & 7] += 1;", "#L[1] + 3 * #L[6]"},
};

/// Statements of an inner loop.
inline constexpr const char* element_stores[] = {
    "#W = #s;",
    "#W = wrapped<#T>(#e + #s);",
    "#W = wrapped<#T>(#W * 2 + #s);",
    "#W = -#W;",
    "if (#c) #W = #s;",
    "#T& #L = #W;\n#L = wrapped<#T>(#L + 1);",
    "#T #L[2] = {#s, #s};\n#L[#j & 1] = 1;\n#W = wrapped<#T>(#L[0] - #L[1]);",
};

/// Statements between the inner loops. #X is an element of a row that those may write.
inline constexpr const char* scalar_stores[] = {
    "#O = #e;",
    "#O += #s;",
    "#O += 1;\n#O *= 2;",
    "#Y = #s;",
    "#Y = wrapped<#T>(#Y + #s);",
    "if (#c) #Y = -#Y;",
    "#X = #s;",
    "#X = wrapped<#T>(#e + 1);",
    "std::swap(#Y, #X);",
    "store(&#Y, #s);",
    "#T #L = #s;\n#T* const #L_place = #c ? &#L : &#Y;\n*#L_place = #s;\n#O = #L;",
};

/// Each declares #L, from -6 to 6, between the inner loops.
inline constexpr const char* scalars[] = {
    "const #T #L = wrapped<#T>(#e);",
    "const #T #L = #Y;\n#Y = wrapped<#T>(#L + 1);",
    "#O += #s;\nconst #T #L = wrapped<#T>(#O);",
    "#T #L = #s;\nif (#c) #L = #s;",
    "#T #L = 0;\nassign(#L, #s);",
    "#T #L_all[3] = {#s, #s, #s};\n#L_all[i % 3] = 2;\nconst #T #L = #L_all[int(#k) & 1];",
};

/// Each runs its body up to three times, with the counter #L.
inline constexpr const char* serial_loops[] = {
    "for (int #L = 0; #L < 2; ++#L) {\n$*}",
    "for (int #L = 0; #L < i % 4; ++#L) {\n$*}",
    "for (int #L = 0; #L < 3; ++#L) {\n$*if (#c) break;\n}",
    "for (int #L = 0; #L < 3; ++#L) {\nif (#c) continue;\n$*}",
    "int #L = 0;\nwhile (++#L < 4 && #c) {\n$*}",
    "int #L = 0;\ndo {\n$*} while (++#L < 3 && #Y > 0);",
};

}  // namespace jitrun::test::team_patterns
