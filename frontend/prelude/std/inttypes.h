// The C spelling of <cinttypes>.

#pragma once

#include <cinttypes>
