// A wgpu-native that was built without being told its version.

extern "C" unsigned wgpuGetVersion() {  // NOLINT(readability-identifier-naming): the name is wgpu's
  return 0;
}
