// Marks the symbols that libjitrun exports.
#pragma once

#define JITRUN_API __attribute__((visibility("default")))
