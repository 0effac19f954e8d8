// Guest workloads. Each counts its work in /run/lab/progress-$NAME, the ground truth for "who suffered".
//   load leak START_MIB DELAY_S MIB_PER_S MAX_MIB   anonymous memory that grows, in small pages
//   load saver MIB_PER_S MAX_MIB                    likewise. On SIGTERM it counts -2, builds 20 MiB, writes them to disk, and only then exits 0
//   load spike THREADS MIB small|huge               takes memory as fast as it can
//   load cache START_MIB MIB_PER_S MAX_MIB          memcached that warms to MAX_MIB, and is then overwritten at the same rate
//   load snapshots MIB MIB_PER_S PERIOD_S           Redis with a steady data set, which is overwritten while BGSAVE runs
//   load peaks PORT BASE_MIB PEAK_MIB START_TURN    Redis that takes a batch every 32 s, in 8 s, keeps it for 4 s and drops it; ten turns a second
//   load jobs MIB_PER_S MIB                         one process after another, each of which takes MIB and exits
//   load swing LOW_MIB HIGH_MIB MIB_PER_S           a heap that rises and is collected
//   load read FILE, load write FILE                 streams through the page cache, as fast as it can
//   load serve ANON_MIB FILE FILE_MIB               random reads of a mapped file, at most 2000 a second
//   load probe                                      takes 4 MiB and exits, as an exec probe's program would
// Nothing is allocated until /run/lab/pinned exists, and nothing grows until /run/lab/go does. Until then, a leak takes as many
// more MiB as /run/lab/ballast-$NAME comes to say. With no arguments, this is the pause container.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#define MIB (1L << 20)
#define VALUE_BYTES 1040000 // with a server's overhead, about a MiB
static char block[MIB];
static int server = -1, pages = MADV_NOHUGEPAGE;
static volatile sig_atomic_t stopping;

static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
static void until(double t) { t -= now(); if (t > 0) usleep(t * 1e6); }
// Waits for the next of so many turns a second. A fifth of a second, which a busy host can take from the guest, is made up. More is lost.
static void pace(double rate) {
  static double due;
  double earliest = now() - 0.2;
  due += 1 / rate;
  if (due < earliest) due = earliest;
  until(due);
}
static void count(long n) {
  static int fd = -2; char s[128];
  if (fd == -2) { snprintf(s, sizeof s, "/run/lab/progress-%s", getenv("NAME")); fd = open(s, O_WRONLY | O_CREAT, 0644); }
  pwrite(fd, s, sprintf(s, "%ld\n", n), 0);
}
// A load that cannot do its work ends its pod, whose first process may be a server.
static void must(int ok, const char *what) {
  if (ok) return;
  perror(what);
  if (server >= 0) kill(getppid(), SIGTERM);
  _exit(1);
}
static char *take(long mib) {
  if (!mib) return 0;
  char *p = mmap(0, mib * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  must(p != MAP_FAILED, "mmap");
  madvise(p, mib * MIB, pages);
  for (long i = 0; i < mib * MIB; i += 4096) p[i] = 1;
  return p;
}
static void take_ballast(void) {
  char name[128]; long mib;
  snprintf(name, sizeof name, "/run/lab/ballast-%s", getenv("NAME"));
  FILE *file = fopen(name, "r");
  if (!file) return;
  if (fscanf(file, "%ld", &mib) == 1) { take(mib); unlink(name); }
  fclose(file);
}
static void await_go(void) {
  for (count(0); !stopping && access("/run/lab/go", F_OK); usleep(50000)) take_ballast();
}
static void quit(int sig) { _exit(0); }
static void stop(int sig) { stopping = 1; }

// Becomes the server, so that it gets the kubelet's signals. The caller goes on in a child, connected to it.
static void start(int port, char **command) {
  pid_t client = fork();
  must(client >= 0, "fork");
  if (client) must(execv(command[0], command) == 0, command[0]);
  struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  while (connect(server = socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address)) { close(server); usleep(100000); }
}
// Sends the request that fills the first bytes of block, and returns the answer, which must start as expected.
static char *ask(long bytes, const char *expected) {
  static char answer[4096]; long n = 0, got;
  must(send(server, block, bytes, MSG_NOSIGNAL) == bytes, "send");
  do { must((got = read(server, answer + n, sizeof answer - 1 - n)) > 0, "read"); n += got; } while (answer[n - 1] != '\n');
  answer[n] = 0;
  must(!strncmp(answer, expected, strlen(expected)), answer);
  return answer;
}
// The server fills the value itself. An emulated guest cannot always send it fast enough.
static void redis_set(long key) {
  ask(sprintf(block, "EVAL \"redis.call('del', KEYS[1]) return redis.call('setrange', KEYS[1], %d, 'x')\" 1 %ld\r\n", VALUE_BYTES, key), ":");
}
static void memcached_set(long key) {
  long end = sprintf(block, "set %ld 0 0 %d\r\n", key, VALUE_BYTES) + VALUE_BYTES;
  ask(end + sprintf(block + end, "\r\n"), "STORED");
}

static void leak(long first, int delay, double rate, long most) {
  take(first);
  await_go();
  sleep(delay);
  for (long n = first; n < most && !stopping; pace(rate)) { take(1); count(++n); }
}
static void saver(double rate, long most) {
  signal(SIGTERM, stop);
  leak(0, 0, rate, most);
  while (!stopping) usleep(50000);
  count(-2);
  int fd = open("/tmp/state", O_WRONLY | O_CREAT, 0644);
  must(write(fd, take(20), 20 * MIB) == 20 * MIB && !fsync(fd), "saving");
  _exit(0);
}
static void spike(int threads, long mib, int huge) {
  if (huge) pages = MADV_HUGEPAGE;
  await_go();
  pthread_t thread;
  for (int n = 0; n < threads; n++) must(!pthread_create(&thread, 0, (void *(*)(void *))take, (void *)(mib / threads)), "a thread");
}
static void cache(long first, double rate, long most) {
  start(11211, (char *[]){"/bin/memcached", "-l", "127.0.0.1", "-u", "root", "-m", "4096", 0});
  for (long n = 0; n < first; n++) memcached_set(n);
  await_go();
  for (long n = 0;; pace(rate)) { memcached_set((first + n) % most); count(++n); }
}
// Redis refuses writes after a snapshot fails, which ends the pod.
static void snapshots(long mib, double rate, int period) {
  start(6379, (char *[]){"/bin/redis-server", "--bind", "127.0.0.1", "--save", "3600 1", "--rdbcompression", "no", "--rdbchecksum", "no", 0});
  for (long n = 0; n < mib; n++) redis_set(n);
  await_go();
  double due = now() + 1;
  for (long n = 0;; pace(rate)) {
    redis_set(n % mib);
    count(++n);
    if (now() > due && *ask(sprintf(block, "BGSAVE\r\n"), "") == '+') due = now() + period; // refused while the last one runs
  }
}
static void peaks(char *port, long base, long peak, long first) {
  start(atoi(port), (char *[]){"/bin/redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", 0});
  for (long n = 0; n < base; n++) redis_set(n);
  ask(sprintf(block, "SELECT 1\r\n"), "+");
  long keys = 0;
  while (first <= 120 && keys < (first < 80 ? first : 80) * (peak - base) / 80) redis_set(keys++);
  await_go();
  for (long n = 0;; count(++n), pace(10)) {
    long turn = (first + n) % 320;
    if (turn < 80) for (long i = 0; i < (peak - base) / 80; i++) redis_set(keys++);
    else if (turn != 120) ask(sprintf(block, "DBSIZE\r\n"), ":");
    else { ask(sprintf(block, "FLUSHDB\r\n"), "+"); ask(sprintf(block, "MEMORY PURGE\r\n"), "+"); }
  }
}
static void jobs(double rate, long mib) {
  await_go();
  for (long done = 0;; done += mib) {
    if (!fork()) {
      for (long n = 1; n <= mib; n++, pace(rate)) { take(1); count(done + n); }
      _exit(0);
    }
    int status;
    must(wait(&status) > 0 && !status, "a job");
  }
}
static void swing(long low, long high, double rate) {
  char *garbage[high - low];
  take(low);
  await_go();
  for (long done = 0;;) {
    for (long n = 0; n < high - low; n++, pace(rate)) { garbage[n] = take(1); count(++done); }
    for (long n = 0; n < high - low; n++) munmap(garbage[n], MIB);
  }
}
// Starts again after 2000 MiB, which is more than a NUMA node can cache.
static void stream(const char *file, int writing) {
  int fd = open(file, writing ? O_WRONLY | O_CREAT : O_RDONLY, 0644);
  if (writing) unlink(file);
  await_go();
  for (long n = 0;; count(++n)) must((writing ? pwrite(fd, block, MIB, n % 2000 * MIB) : pread(fd, block, MIB, n % 2000 * MIB)) == MIB, file);
}
static void serve(long anonymous, const char *file, long size) {
  take(anonymous);
  volatile char *f = mmap(0, size, PROT_READ, MAP_SHARED, open(file, O_RDONLY), 0);
  must(f != MAP_FAILED, file);
  for (long i = 0; i < size; i += 4096) f[i];
  for (long n = 0;; count(n += 100), pace(20))
    for (int i = 0; i < 100; i++) f[random() % size];
}

int main(int argc, char **v) {
#define IS(name, arguments) (argc == 2 + arguments && !strcmp(v[1], name))
  signal(SIGTERM, quit);
  if (IS("probe", 0)) return !take(4);
  while (argc > 1 && access("/run/lab/pinned", F_OK)) usleep(50000);
  if (IS("leak", 4)) leak(atol(v[2]), atoi(v[3]), atof(v[4]), atol(v[5]));
  else if (IS("saver", 2)) saver(atof(v[2]), atol(v[3]));
  else if (IS("spike", 3)) spike(atoi(v[2]), atol(v[3]), !strcmp(v[4], "huge"));
  else if (IS("cache", 3)) cache(atol(v[2]), atof(v[3]), atol(v[4]));
  else if (IS("snapshots", 3)) snapshots(atol(v[2]), atof(v[3]), atoi(v[4]));
  else if (IS("peaks", 4)) peaks(v[2], atol(v[3]), atol(v[4]), atol(v[5]));
  else if (IS("jobs", 2)) jobs(atof(v[2]), atol(v[3]));
  else if (IS("swing", 3)) swing(atol(v[2]), atol(v[3]), atof(v[4]));
  else if (IS("read", 1) || IS("write", 1)) stream(v[2], IS("write", 1));
  else if (IS("serve", 3)) serve(atol(v[2]), v[3], atol(v[4]) * MIB);
  else must(argc == 1, "no such load");
  for (;;) pause();
}
