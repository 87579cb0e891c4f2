// The C spelling of <climits>.

#pragma once

#include <climits>
