#pragma once

// The engine behind the C++ library, for other languages to bind: libwarpwatch.so. The Python
// package is one such binding. Words such as timers' names are those of the manual.
//
// A function that returns an int gives 0, or else fails with a message in warpwatch_error(). Texts
// that the library returns last until the thread's next call. Use it from one thread at a time.

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Changes whenever a struct or function below does.
#define WARPWATCH_ABI 4
int warpwatch_abi(void);
const char* warpwatch_error(void);
/// The failure in which a step returned without setting `done`. Any other gives -1.
#define WARPWATCH_INTERRUPTED (-2)
/// The failure in which a body did not pass its check.
#define WARPWATCH_WRONG (-3)

/// One case, valid until its `open` step returns.
typedef struct warpwatch_state warpwatch_state;

/// What the outputs hold when a checked call begins.
typedef enum warpwatch_outputs {
  WARPWATCH_OUTPUTS_POISONED,
  WARPWATCH_OUTPUTS_AS_DECLARED,
  WARPWATCH_OUTPUTS_AS_LEFT,
} warpwatch_outputs;

typedef struct warpwatch_call {
  warpwatch_state* state;
  size_t index;    ///< Of the case, among those that were passed.
  size_t copy;     ///< Of the buffers.
  size_t times;    ///< How often a body must repeat its work.
  double seconds;  ///< A body sets it to its own time, or else the host's, for all the repeats.
  int variation;   ///< For `stage`: 0 for the declared inputs. It sets 0 if it has no other.
  warpwatch_outputs outputs;  ///< For `stage`.
  size_t results;             ///< For `keep`, as is the next. Both count calls.
  size_t temporaries;
  int done;  ///< A step sets this as it returns. If it doesn't, the case fails.
} warpwatch_call;

/// No exception may leave a step. It calls warpwatch_stop instead.
typedef void (*warpwatch_step)(warpwatch_call* call);

/// Null and 0 stand for the defaults.
typedef struct warpwatch_case {
  const char* name;
  const char* const* params;  ///< Key, value, key, value and so on, and then a null.
  int host;
  const char* timer;
  const char* cache;
  double timeout;
  double open_timeout;  ///< For the set-up and the first calls, which `timeout` then leaves out.
  const char* version;  ///< Changes with the benchmark's own source.
  const char* const* catalog;  ///< The names of rival implementations, and then a null.
  const char* baseline;
  const char* accepts;
} warpwatch_case;

typedef enum warpwatch_clock {
  WARPWATCH_CLOCK_OURS,
  WARPWATCH_CLOCK_REPORTED,  ///< The body sets `seconds`.
  WARPWATCH_CLOCK_FOREIGN,   ///< The same, from another tool, whose series it continues.
} warpwatch_clock;

typedef struct warpwatch_body {
  warpwatch_step prepare;  ///< Once for each copy; may be null, as may all but `body`.
  warpwatch_step body;
  warpwatch_step reset;
  /// With `check`, which judges the next call. Puts inputs in place whose right result differs for
  /// each variation, readies the outputs, poisons freed memory, and resets the copy.
  warpwatch_step stage;
  warpwatch_step check;
  /// With `check`, or to rotate what the body allocates. Drops all but its latest `results`, and
  /// holds on to the memory that its latest `temporaries` calls freed.
  warpwatch_step keep;
  /// These two enclose one call. The second calls warpwatch_pool_use.
  warpwatch_step begin_watch;
  warpwatch_step end_watch;
  warpwatch_clock clock;
} warpwatch_body;

/// A block of a caching allocator.
typedef struct warpwatch_block {
  void* address;
  size_t bytes;
  int held;  ///< It was in use before the call.
} warpwatch_block;

/// Who else may have CUPTI, which serves one client in a process.
typedef enum warpwatch_profiler {
  WARPWATCH_PROFILER_NONE,
  WARPWATCH_PROFILER_IDLE,  ///< It may have kept CUPTI, and sets it up again at its next use.
  WARPWATCH_PROFILER_RECORDING,
} warpwatch_profiler;

/// Works for the conductor whose socket WARPWATCH_SOCKET named. `open` sets a case up, and measures
/// it.
int warpwatch_serve(const char* socket, const char* suite, const warpwatch_case* cases,
                    size_t count, warpwatch_step open);

/// In place of warpwatch_serve, for a script that reaches its cases one after another. Both calls
/// answer the conductor until it sends `next`, and give that request's JSON; or null, if the
/// process must leave. Call the first once, and the second at each case and, with no case, at the
/// end.
int warpwatch_connect(const char* socket, const char** next);
int warpwatch_reach(const warpwatch_case* cases, size_t count, warpwatch_step open,
                    const char** next);

/// Measures the cases in this process, taking `turns` turns. `run` gets a run file's JSON, in which
/// each turn stands as a launch. With `sustained`, the first turn waits for a power cap to act. It
/// may be called from within a step, and has given CUPTI back when it returns.
int warpwatch_time(const warpwatch_case* cases, size_t count, warpwatch_step open, int device,
                   int turns, int sustained, warpwatch_profiler profiler, const char** run);

/// Whether there is such a GPU. It makes no context.
int warpwatch_find_gpu(int device);

/// Ends the case once the current step returns: as skipped, or else as failed.
void warpwatch_stop(warpwatch_state* state, int skipped, const char* reason);
/// For `check`: the call was wrong. The engine may try more calls before it ends the case.
void warpwatch_wrong(warpwatch_state* state, const char* reason);
/// For `end_watch`: the bytes that the call took from caching allocators in all, those that it has
/// kept, and the most that it held at once, which is negative if unknown; and all their blocks.
int warpwatch_pool_use(warpwatch_state* state, size_t allocated, size_t kept, double peak,
                       const warpwatch_block* blocks, size_t count);
/// The CUDA stream of the calls; null in a host case.
void* warpwatch_stream(warpwatch_state* state);
/// Adds a buffer of zeros. They are numbered from 0.
int warpwatch_buffer(warpwatch_state* state, size_t bytes);
/// Where a copy of a buffer lies, during the steps of a warpwatch_body.
int warpwatch_address(warpwatch_state* state, size_t buffer, size_t copy, void** address);
int warpwatch_flops(warpwatch_state* state, double count, const char* precision);
int warpwatch_bytes(warpwatch_state* state, double count);
/// `better` may be null.
int warpwatch_metric(warpwatch_state* state, const char* name, double value, const char* unit,
                     const char* better, int exact);

/// Takes the body's steps as often as is needed. After a failure, `open` must just return.
int warpwatch_measure(warpwatch_state* state, const warpwatch_body* body);
/// In place of that, in a case with a catalog. Takes `each` for the implementations that are
/// wanted, with a state of their own, in which it calls warpwatch_measure. They share this state's
/// buffers, which `prepare` fills, unless it is null. After a failure, `open` must just return.
int warpwatch_sweep(warpwatch_state* state, warpwatch_step prepare, warpwatch_step each);
/// Which implementation `each` was given this state for.
int warpwatch_impl(warpwatch_state* state, const char** name);
/// Takes the step once, and adds up the times of the kernels and copies that it launches. That
/// gives 0 in a host case, and without CUPTI. After a failure, `open` must just return.
int warpwatch_device_seconds(warpwatch_state* state, warpwatch_step step, double* seconds);

/// The 95% interval of the mean of two or more independent values.
int warpwatch_interval(const double* values, size_t count, double* low, double* high);
/// Whether a rival that takes longer on the GPU than the fastest does would be the quicker to call
/// in a loop, because of their host times.
int warpwatch_host_reverses(double fastest_time, double fastest_host, double time, double host);
/// Such as "1.09 µs".
const char* warpwatch_format(double value, const char* base_unit);
/// "s" for "ms". An unknown unit is its own.
const char* warpwatch_base_unit(const char* unit);

#ifdef __cplusplus
}
#endif
