// The examples and notes that end each command's help.
#pragma once

namespace jitrun::cli::help {

constexpr const char* overview = R"(Examples:
  jitrun run kernel.cpp a=rand:1000 --target parallel    Is it right?
  jitrun bench kernel.cpp a=rand:10000000                Where is it fastest?
  jitrun inspect kernel.cpp --show loops                 Why?

'jitrun help COMMAND' gives a command's flags and examples.)";

constexpr const char* run = R"(A VALUE is one of:
  a number      2.5, true, 1+2j
  a list        1,2,3
  a generator   zeros:1024x1536, ones:1000, arange:100, rand:1000, rand:1000:float32
  like:NAME     zeros in the shape of another argument: like:image, like:image:float32
  a file        a.npy, data.npz:x, photo.png, t.csv, t.tsv, t.txt; t.csv:price is one column

Examples:
  jitrun run increment.cpp a=ones:10000000 --target parallel
  jitrun run mean.cpp x=sales.csv:price --json
  jitrun run blur.cpp image=photo.png out=like:image --save out=blurred.png
  jitrun run blur.cpp image=data.npz:in out=like:image --expect out=data.npz:right --rtol 1e-4
  jitrun run saxpy.cu n=1000 a=2 x=rand:1000 y=ones:1000 --grid 4 --block 256
  echo 'int twice(int n) { return 2 * n; }' | jitrun run - n=21)";

constexpr const char* check =
    R"(With no values and no --entry, it checks every kernel that is not a template.

Examples:
  jitrun check kernels.cpp
  jitrun check kernels.cpp --entry dot x=zeros:1:float32 y=zeros:1:float32
  jitrun check saxpy.cu --target cuda -o arch=sm_90      (needs no GPU))";

constexpr const char* bench =
    R"(Values are as for 'jitrun run'. Each target, size, block and -D value is one row. Results are
compared with those of the first row, or with --expect. Times are medians.

Examples:
  jitrun bench increment.cpp a=ones:10000000
  jitrun bench dot.cpp x=rand:N y=rand:N --sweep N=1e3..1e8 --target parallel,cuda
  jitrun bench saxpy.cu n=1000000 a=2 x=rand:1e6 y=ones:1e6 --n 1e6 --block 64,128,256
  jitrun bench tiled.cu a=rand:512x512 b=zeros:512x512 -D TILE=8,16,32 --n 512,512 --block TILE,TILE)";

constexpr const char* inspect = R"(Views:
  loops       each loop: whether it is parallel and, if not, why
  signature   the parameters and the result, with every type decided
  ir, asm     optimised LLVM IR; machine code
  cuda, ptx   on cuda: the source that NVRTC reads; the PTX that it writes
  resources   on cuda: registers, spills, shared memory and occupancy

Examples:
  jitrun inspect increment.cpp --show loops --target parallel
  jitrun inspect dot.cpp x=zeros:1:float32 y=zeros:1:float32 --show asm
  jitrun inspect saxpy.cu --show resources --target cuda -o arch=sm_90      (needs no GPU))";

constexpr const char* bundle =
    R"(Values are as for 'jitrun check': only their types and ranks count. A program uses the bundle
through RuntimeOptions::bundles or JITRUN_BUNDLES, and then needs no compiler.

Examples:
  jitrun bundle blur.cpp image=zeros:1x1:float32 --target parallel,cuda --output app.jrb
  JITRUN_RECORD=calls.json ./app_tests && jitrun bundle calls.json --output app.jrb
  jitrun bundle blur.jrb sort.jrb calls.json --cpu x86-64-v3 --arch sm_90 --output app.jrb
  jitrun bundle old.jrb --output new.jrb
  jitrun bundle app.jrb --list)";

constexpr const char* doctor = R"(Examples:
  jitrun doctor
  CUDA_HOME=/usr/local/cuda-13.0 jitrun doctor --json)";

constexpr const char* options = R"(Example:
  jitrun run dot.cpp x=rand:1000 y=rand:1000 -o fastmath=true -o parallel.threads=4)";

constexpr const char* cache = R"(Examples:
  jitrun cache list
  jitrun cache prune --max-mb 100)";

}  // namespace jitrun::cli::help
