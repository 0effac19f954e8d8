// Four times a second, prints what the kernel says of each pod whose cgroup is linked as /run/lab/cgroup-NAME:
//   UPTIME_S NAME WORK MEMORY_CURRENT MEMORY_HIGH MEMORY_MAX HIGH_EVENTS OOM_KILLS
// "max" and a missing number are -1. A pod whose cgroup is gone has no line. The lab judges by this, and not by Spillway's samples.
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#define LINKS "/run/lab/cgroup-"
// The number after that key in the file whose path is those two parts.
static long number(const char *head, const char *tail, const char *key) {
  char path[256], text[512] = {0}; long value;
  snprintf(path, sizeof path, "%s%s", head, tail);
  int fd = open(path, O_RDONLY);
  char *at = read(fd, text, sizeof text - 1) > 0 ? strstr(text, key) : 0;
  close(fd);
  return at && sscanf(at + strlen(key), "%ld", &value) == 1 ? value : -1;
}
int main(void) {
  mlockall(MCL_CURRENT | MCL_FUTURE);
  for (glob_t links;; globfree(&links), fflush(stdout), usleep(250000)) {
    glob(LINKS "*", 0, 0, &links);
    struct timespec t; clock_gettime(CLOCK_BOOTTIME, &t);
    for (size_t i = 0; i < links.gl_pathc; i++) {
      char *pod = links.gl_pathv[i], *name = pod + strlen(LINKS);
      long work = number("/run/lab/progress-", name, ""), high = number(pod, "/memory.high", ""), max = number(pod, "/memory.max", ""),
           events = number(pod, "/memory.events.local", "high "), kills = number(pod, "/memory.events", "oom_kill "),
           current = number(pod, "/memory.current", ""); // last, so that it vouches for the others
      if (current >= 0) printf("%.3f %s %ld %ld %ld %ld %ld %ld\n", t.tv_sec + t.tv_nsec / 1e9, name, work, current, high, max, events, kills);
    }
  }
}
