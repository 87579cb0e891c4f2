// The C spelling of <cmath>.

#pragma once

#include <cmath>
