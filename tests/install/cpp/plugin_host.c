/* Loads each plugin in turn, and unloads it, so that the next may take its place in memory. */

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int k = 1; k < argc; ++k) {
    void* plugin = dlopen(argv[k], RTLD_NOW);
    if (plugin == NULL) {
      puts(dlerror());
      return 1;
    }
    float (*sample)(void) = (float (*)(void))dlsym(plugin, "sample");
    printf("%g ", sample());
    dlclose(plugin);
  }
  return 0;
}
