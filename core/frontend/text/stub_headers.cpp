#include "core/frontend/text/stub_headers.h"

namespace rafter::frontend {
namespace {

constexpr const char* mathStub = R"(#pragma once
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_LOG2E 1.4426950408889634074
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)
#define RAFTER_MATH(T, S) \
  T sqrt##S(T), cbrt##S(T), exp##S(T), exp2##S(T), expm1##S(T), log##S(T), log2##S(T), \
    log10##S(T), log1p##S(T), sin##S(T), cos##S(T), tan##S(T), asin##S(T), acos##S(T), atan##S(T), \
    sinh##S(T), cosh##S(T), tanh##S(T), asinh##S(T), acosh##S(T), atanh##S(T), erf##S(T), \
    erfc##S(T), tgamma##S(T), lgamma##S(T), fabs##S(T), floor##S(T), ceil##S(T), round##S(T), \
    trunc##S(T), rint##S(T), nearbyint##S(T), pow##S(T, T), hypot##S(T, T), atan2##S(T, T), \
    fmod##S(T, T), remainder##S(T, T), fdim##S(T, T), fmin##S(T, T), fmax##S(T, T), \
    copysign##S(T, T), fma##S(T, T, T), ldexp##S(T, int); \
  long lround##S(T), lrint##S(T); \
  long long llround##S(T), llrint##S(T);
RAFTER_MATH(float, f) RAFTER_MATH(double, ) RAFTER_MATH(long double, l)
)";

constexpr const char* complexStub = R"(#pragma once
#define complex _Complex
#define _Complex_I (1.0iF)
#define I _Complex_I
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define RAFTER_COMPLEX(T, C, S) \
  T creal##S(C), cimag##S(C), cabs##S(C), carg##S(C); \
  C conj##S(C), cexp##S(C), clog##S(C), csqrt##S(C), csin##S(C), ccos##S(C), cpow##S(C, C);
RAFTER_COMPLEX(float, float _Complex, f) RAFTER_COMPLEX(double, double _Complex, )
)";

constexpr const char* stdlibStub = R"(#pragma once
#include <stddef.h>
#define RAND_MAX 2147483647
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), *alloca(size_t);
void *aligned_alloc(size_t, size_t), *memalign(size_t, size_t);
void free(void *), exit(int), abort(void), srand(unsigned), srand48(long);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
int posix_memalign(void **, size_t, size_t), rand(void), abs(int), atoi(const char *);
long labs(long), random(void), atol(const char *), strtol(const char *, char **, int);
long long llabs(long long), atoll(const char *), strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
double drand48(void), atof(const char *), strtod(const char *, char **);
char *getenv(const char *);
)";

constexpr const char* stdioStub = R"(#pragma once
#include <stddef.h>
#define EOF (-1)
typedef struct rafter_file FILE;
extern FILE *stdin, *stdout, *stderr;
FILE *fopen(const char *, const char *);
int printf(const char *, ...), fprintf(FILE *, const char *, ...), sprintf(char *, const char *, ...);
int snprintf(char *, size_t, const char *, ...), puts(const char *), fputs(const char *, FILE *);
int scanf(const char *, ...), fscanf(FILE *, const char *, ...), sscanf(const char *, const char *, ...);
int putchar(int), getchar(void), fputc(int, FILE *), fflush(FILE *), fclose(FILE *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);
char *fgets(char *, int, FILE *);
void perror(const char *);
)";

constexpr const char* stringStub = R"(#pragma once
#include <stddef.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *);
int strncmp(const char *, const char *, size_t);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t), *strcat(char *, const char *);
size_t strlen(const char *);
)";

constexpr const char* timeStub = R"(#pragma once
#include <stddef.h>
#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define TIME_UTC 1
typedef long time_t, clock_t;
struct timespec { time_t tv_sec; long tv_nsec; };
struct timeval { time_t tv_sec; long tv_usec; };
clock_t clock(void);
time_t time(time_t *);
double difftime(time_t, time_t);
int clock_gettime(int, struct timespec *), timespec_get(struct timespec *, int);
int gettimeofday(struct timeval *, void *);
)";

constexpr const char* assertStub = R"(#undef assert
#define assert(...) ((void)0)
#define static_assert _Static_assert
)";

} // namespace

const HeaderContents& getLibcStubHeaders() {
  static const HeaderContents headers{
      {"assert.h", assertStub},
      {"complex.h", complexStub},
      {"inttypes.h", "#include <stdint.h>\n"},
      {"malloc.h", "#include <stdlib.h>\n"},
      {"math.h", mathStub},
      {"stdio.h", stdioStub},
      {"stdlib.h", stdlibStub},
      {"string.h", stringStub},
      {"sys/time.h", "#include <time.h>\n"},
      {"time.h", timeStub},
      {"unistd.h", "#include <stddef.h>\ntypedef __PTRDIFF_TYPE__ ssize_t;\n"}};
  return headers;
}

} // namespace rafter::frontend
