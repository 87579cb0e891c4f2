// Marks the symbols that libjitrun exports.
#pragma once

#define JITRUN_API __attribute__((visibility("default")))
#define JITRUN_HIDDEN __attribute__((visibility("hidden")))
