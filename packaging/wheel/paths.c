// Tells the wheel's GIO and Fontconfig where their files are, wherever it has been installed. They
// read these variables in place of their usual ones, which belong to the system's copies.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

static void setPath(const char* variable, const char* folder, const char* rest) {
  char* path = NULL;
  if (asprintf(&path, "%s/%s", folder, rest) < 0) return;
  setenv(variable, path, 1);  // NOLINT(concurrency-mt-unsafe)
  free(path);
}

__attribute__((constructor)) static void setPaths(void) {
  Dl_info self;
  char* file = dladdr((void*)setPaths, &self) ? realpath(self.dli_fname, NULL) : NULL;
  if (file == NULL) return;
  const char* folder = dirname(file);  // NOLINT(concurrency-mt-unsafe)
  setPath("VDT_MODULE_DIR", folder, "gio/modules");
  setPath("VDTTCONFIG_FILE", folder, "../share/fonts/fonts.conf");
  free(file);
}
