// The C spelling of <cfloat>.

#pragma once

#include <cfloat>
