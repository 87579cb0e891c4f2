// What CUDA has and the CPU targets lack. Using one of these names is an error at the user's line.
#pragma once

#define JITRUN_LACKS(feature) __attribute__((unavailable("CPU targets do not support " feature)))

#define JITRUN_LACKS_FUNCTION(name, feature)   \
  template <class T = int, class... Arguments> \
  JITRUN_LACKS(feature)                        \
  T name(Arguments...);

using cudaTextureObject_t JITRUN_LACKS("textures") = unsigned long long;
using cudaSurfaceObject_t JITRUN_LACKS("surfaces") = unsigned long long;
enum cudaTextureReadMode {
  cudaReadModeElementType JITRUN_LACKS("textures"),
  cudaReadModeNormalizedFloat JITRUN_LACKS("textures"),
};

#define JITRUN_TEXTURE(name)                   \
  JITRUN_LACKS_FUNCTION(name, "textures")      \
  JITRUN_LACKS_FUNCTION(name##Lod, "textures") \
  JITRUN_LACKS_FUNCTION(name##Grad, "textures")
#define JITRUN_SURFACE(name)                    \
  JITRUN_LACKS_FUNCTION(name##read, "surfaces") \
  JITRUN_LACKS_FUNCTION(name##write, "surfaces")

JITRUN_LACKS_FUNCTION(tex1Dfetch, "textures")
JITRUN_LACKS_FUNCTION(tex2Dgather, "textures")
JITRUN_TEXTURE(tex1D)
JITRUN_TEXTURE(tex2D)
JITRUN_TEXTURE(tex3D)
JITRUN_TEXTURE(texCubemap)
JITRUN_TEXTURE(tex1DLayered)
JITRUN_TEXTURE(tex2DLayered)
JITRUN_TEXTURE(texCubemapLayered)
JITRUN_SURFACE(surf1D)
JITRUN_SURFACE(surf2D)
JITRUN_SURFACE(surf3D)
JITRUN_SURFACE(surfCubemap)
JITRUN_SURFACE(surf1DLayered)
JITRUN_SURFACE(surf2DLayered)
JITRUN_SURFACE(surfCubemapLayered)

#undef JITRUN_TEXTURE
#undef JITRUN_SURFACE

JITRUN_LACKS_FUNCTION(cudaDeviceSynchronize, "dynamic parallelism")
JITRUN_LACKS_FUNCTION(cudaLaunchDevice, "dynamic parallelism")
JITRUN_LACKS_FUNCTION(cudaGetParameterBuffer, "dynamic parallelism")

JITRUN_LACKS_FUNCTION(__barrier_sync, "named barriers")
JITRUN_LACKS_FUNCTION(__barrier_sync_count, "named barriers")

JITRUN_LACKS_FUNCTION(__cluster_dims, "clusters of blocks")
#define __cluster_dims__(...) \
  __attribute__((annotate("jitrun.cluster", sizeof __cluster_dims(__VA_ARGS__))))

JITRUN_LACKS_FUNCTION(__isGlobal, "address spaces")
JITRUN_LACKS_FUNCTION(__isShared, "address spaces")
JITRUN_LACKS_FUNCTION(__isConstant, "address spaces")
JITRUN_LACKS_FUNCTION(__isLocal, "address spaces")
JITRUN_LACKS_FUNCTION(__cvta_generic_to_global, "address spaces")
JITRUN_LACKS_FUNCTION(__cvta_generic_to_shared, "address spaces")
