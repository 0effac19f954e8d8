// Guest workloads. Each counts its work in /run/lab/progress-$NAME, the ground truth for "who suffered".
//   load leak START_MIB DELAY_S MIB_PER_S MAX_MIB   anonymous memory that grows
//   load serve ANON_MIB FILE FILE_MIB               random reads of a mapped file, at most about 2000 a second
//   load scan FILE MIB_PER_S                        reads a file from start to end, again and again
//   load pause
// Nothing is allocated until /run/lab/pinned exists, and nothing grows until /run/lab/go does. STUBBORN=1 ignores SIGTERM.
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#define MIB (1L << 20)
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
static void until(double t) { t -= now(); if (t > 0) usleep(t * 1e6); }
static void quit(int sig) { _exit(0); }
static void hold(long mib) {
  if (!mib) return;
  char *p = mmap(0, mib * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (long i = 0; i < mib * MIB; i += 4096) p[i] = 1;
}
static void count(long n) {
  static int fd = -2; char s[128];
  if (fd == -2) { snprintf(s, sizeof s, "/run/lab/progress-%s", getenv("NAME") ?: "load"); fd = open(s, O_WRONLY | O_CREAT, 0644); }
  if (fd >= 0) pwrite(fd, s, sprintf(s, "%ld\n", n), 0);
}
int main(int argc, char **v) {
  signal(SIGTERM, getenv("STUBBORN") ? SIG_IGN : quit);
  while (argc > 2 && access("/run/lab/pinned", F_OK)) usleep(200000);
  if (argc == 6 && !strcmp(v[1], "leak")) {
    long n = atol(v[2]); hold(n); count(n);
    while (access("/run/lab/go", F_OK)) usleep(200000);
    sleep(atoi(v[3]));
    for (double t = now(); n < atol(v[5]); until(t += 1 / atof(v[4]))) { hold(1); count(++n); }
  } else if (argc == 5 && !strcmp(v[1], "serve")) {
    long size = atol(v[4]) * MIB; hold(atol(v[2]));
    volatile char *f = mmap(0, size, PROT_READ, MAP_SHARED, open(v[3], O_RDONLY), 0);
    for (long i = 0; i < size; i += 4096) f[i];
    for (long n = 0;; count(n += 100)) {
      double t = now();
      for (int i = 0; i < 100; i++) f[random() % size];
      until(t + 0.05);
    }
  } else if (argc == 4 && !strcmp(v[1], "scan")) {
    static char buf[MIB]; int fd = open(v[2], O_RDONLY); count(0);
    while (access("/run/lab/go", F_OK)) usleep(200000);
    for (long n = 1;; count(n++)) {
      double t = now();
      if (read(fd, buf, MIB) < MIB) lseek(fd, 0, SEEK_SET);
      until(t + 1 / atof(v[3]));
    }
  }
  for (;;) pause();
}
