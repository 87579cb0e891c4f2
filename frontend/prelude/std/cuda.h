// Accepted so that CUDA source compiles unchanged. Its device side is built in, and host code never
// runs.

#pragma once
