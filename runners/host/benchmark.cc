// benchmark CORE COUNTER SEED FIRST SAMPLES MESSAGE_BYTES WARM_UP_MILLISECONDS: the timed calls.
//
// Google Benchmark keeps no figure for a single iteration, and its own timer costs hundreds of
// nanoseconds. So each call is one repetition of one iteration, with its readings as counters.
//
// Each operation is timed in a process of its own, which has met none of the timed keys before.
// So a call gains nothing from what an engine remembers of a key.
#include <benchmark/benchmark.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <climits>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "apart.h"
#include "counter.h"
#include "crowding.h"
#include "mpcbench_engine.h"
#include "report.h"
#include "sample.h"

namespace {

// As in SUPERCOP, calls of one operation follow each other, each with a key and message of its
// own. The batch is small enough for all operations to see the same stretch of the run.
constexpr uint64_t kLargestBatch = 16;
constexpr uint64_t kBatchBytes = uint64_t{64} << 20;
constexpr uint64_t kGrowingCalls = 8, kHeapPadding = kGrowingCalls << 17, kLeastPageBytes = 4096;
constexpr unsigned kUntimedCalls = 2;

counter the_counter;
bool engine_has_threads;

uint64_t Nanoseconds(clockid_t clock) {
    timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * uint64_t{1000000000} + now.tv_nsec;
}

// The process's clock would serve both cases, but under a limit on CPU time it moves only in ticks.
uint64_t NanosecondsOnCore() {
    if (!engine_has_threads) {
        return Nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    }
    rusage usage;
    Nanoseconds(CLOCK_THREAD_CPUTIME_ID); // Brings this thread's account up to date.
    getrusage(RUSAGE_SELF, &usage);
    timeval used;
    timeradd(&usage.ru_utime, &usage.ru_stime, &used);
    return (used.tv_sec * uint64_t{1000000} + used.tv_usec) * 1000;
}

long Preemptions() {
    rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

// Never inlined, so that the overhead is measured on the very code that measures engines.
__attribute__((noinline)) uint64_t Count(operation *call, sample *subject, int *status) {
    const counter source = the_counter;
    uint64_t start = read_counter(&source);
    *status = call(subject);
    return read_counter(&source) - start;
}

uint64_t Overhead() {
    operation *volatile nothing = [](sample *) { return 0; };
    std::vector<uint64_t> readings(1001);
    int status;
    for (uint64_t &reading : readings) {
        reading = Count(nothing, nullptr, &status);
    }
    std::sort(readings.begin(), readings.end());
    return readings[readings.size() / 2];
}

void TimeOneCall(benchmark::State &state, sample *subject, step which) {
    uint64_t count = 0, elapsed = 0, on_core = 0;
    uint64_t crowding = read_crowding(), period = read_clock_period();
    long preemptions = Preemptions();
    int status = 0;
    while (state.KeepRunning()) {
        operation *call = prepare_step(subject, which);
        touch_keys(subject, which);
        on_core = NanosecondsOnCore();
        elapsed = Nanoseconds(CLOCK_MONOTONIC_RAW);
        count = Count(call, subject, &status);
        elapsed = Nanoseconds(CLOCK_MONOTONIC_RAW) - elapsed;
        on_core = NanosecondsOnCore() - on_core;
    }
    preemptions = Preemptions() - preemptions;
    crowding = std::max(crowding, read_crowding());
    period = std::max(period, read_clock_period());
    check_step(subject, which, status);
    state.counters["period"] = static_cast<double>(period);
    state.counters["crowding"] = static_cast<double>(crowding);
    state.counters["step"] = which;
    state.counters["count"] = static_cast<double>(count);
    state.counters["nanoseconds"] = static_cast<double>(elapsed);
    state.counters["off_core"] = static_cast<double>(elapsed - std::min(elapsed, on_core));
    state.counters["preemptions"] = static_cast<double>(preemptions);
    // Between slow calls, the runner must hear that the engine has not hung.
    if (elapsed > 100000000) {
        report("alive");
    }
}

class Reporter : public benchmark::BenchmarkReporter {
  public:
    bool ReportContext(const Context &) override {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            if (run.run_type == Run::RT_Iteration && run.repetition_index >= kUntimedCalls) {
                auto value = [&run](const char *name) { return run.counters.at(name).value; };
                report("call %.0f %.0f %.0f %.0f %.0f %.0f %.0f", value("step"), value("count"),
                       value("nanoseconds"), value("off_core"), value("preemptions"),
                       value("crowding"), value("period"));
            }
        }
    }
};

struct Batch {
    const char *counter_name;
    uint64_t core, seed, warm_up_milliseconds, size;
    sample *samples, untimed;
    step which;
};

void RunSteps(sample *subject, int count) {
    for (int index = 0; index < count; index++) {
        step which = static_cast<step>(index);
        check_step(subject, which, prepare_step(subject, which)(subject));
    }
}

// In a process of its own: how many calls it makes depends on the clock, and an engine that keeps
// a generator would then give an input other work in every round.
void WarmUpCore(void *argument) {
    Batch &batch = *static_cast<Batch *>(argument);
    uint64_t end = Nanoseconds(CLOCK_MONOTONIC_RAW) + batch.warm_up_milliseconds * 1000000;
    for (uint64_t index = UNTIMED_INDEX; Nanoseconds(CLOCK_MONOTONIC_RAW) < end; index++) {
        start_sample(&batch.untimed, batch.seed, index);
        RunSteps(&batch.untimed, STEPS);
    }
    report("alive");
}

// Such a generator is seeded here, so each batch has an untimed sample of its own.
void PrepareUntimed(Batch &batch) {
    start_sample(&batch.untimed, batch.seed, UNTIMED_INDEX + batch.samples->index);
    RunSteps(&batch.untimed, batch.which);
    report("alive");
}

// glibc cannot reuse an aligned block until its cache of small chunks has filled, so the heap goes
// on growing for several calls. They would pay for page faults that no later call has.
void TouchSpareHeap(size_t growth) {
    size_t bytes = std::min(kGrowingCalls * growth + kHeapPadding, kBatchBytes);
    auto *spare = static_cast<volatile char *>(malloc(bytes));
    for (size_t place = 0; spare != nullptr && place < bytes; place += kLeastPageBytes) {
        spare[place] = 0;
    }
    free(const_cast<char *>(spare));
}

void TimeStep(void *argument) {
    Batch &batch = *static_cast<Batch *>(argument);
    if (const char *refusal = open_counter(&the_counter, batch.counter_name, batch.core)) {
        report("unusable %s", refusal);
        _exit(report_finished()); // The parent ends with it.
    }
    std::for_each(batch.samples, batch.samples + batch.size, [](sample &s) { touch_sample(&s); });
    size_t heap_before = mallinfo2().arena;
    PrepareUntimed(batch);
    report("overhead %" PRIu64, Overhead());
    uint64_t calls = 0;
    auto time_next = [&batch, &calls, heap_before](benchmark::State &state) {
        // The untimed calls warm the very code that times the others, and are not reported.
        bool untimed = calls < kUntimedCalls;
        TimeOneCall(state, untimed ? &batch.untimed : batch.samples + (calls - kUntimedCalls),
                    batch.which);
        if (calls++ == 0) {
            engine_has_threads = other_threads_ran();
            TouchSpareHeap(mallinfo2().arena - heap_before);
        }
    };
#ifndef __clang_analyzer__ // It cannot see that the library's registry owns what this allocates.
    benchmark::RegisterBenchmark("step", time_next)
        ->Iterations(1)
        ->Repetitions(static_cast<int>(batch.size + kUntimedCalls));
#endif
    Reporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
    if (!counted_throughout(&the_counter)) {
        report("unusable multiplexed");
    } else if (the_counter.event >= 0 && other_threads_ran()) {
        report("unusable threads");
    }
}

} // namespace

int main(int argc, char **argv) {
    uint64_t core = number_argument(argc, argv, 1), seed = number_argument(argc, argv, 3);
    uint64_t first = number_argument(argc, argv, 4), samples = number_argument(argc, argv, 5);
    uint64_t message_bytes = number_argument(argc, argv, 6);
    int without_options = 1;
    benchmark::Initialize(&without_options, argv);
    // The library may spin to estimate the clock rate when it first looks at the CPU.
    benchmark::CPUInfo::Get();

    // Otherwise whether a call pays for page faults would depend on where other blocks lie.
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_MAX, 0);
    pin_to_core(core);
    uint64_t sample_bytes = 3 * (message_bytes + mpcbench_adapter.signature_bytes) + 1;
    uint64_t fitting = std::max(kBatchBytes / sample_bytes, uint64_t{1});
    uint64_t room = std::min({kLargestBatch, fitting, samples});
    Batch batch{};
    batch.counter_name = argv[2];
    batch.core = core;
    batch.seed = seed;
    batch.warm_up_milliseconds = number_argument(argc, argv, 7);
    batch.untimed = new_sample(measured_protocol(), message_bytes);
    batch.samples = static_cast<sample *>(new_shared(room * sizeof(sample)));
    std::generate_n(batch.samples, room,
                    [=] { return new_sample(measured_protocol(), message_bytes); });
    // Once the core is at speed, one call warms a new process.
    run_apart(WarmUpCore, &batch);
    for (uint64_t done = 0; done < samples; done += room) {
        batch.size = std::min(room, samples - done);
        for (uint64_t i = 0; i < batch.size; i++) {
            start_sample(batch.samples + i, seed, first + done + i);
        }
        for (step which : {KEYGEN, PROVE, VERIFY}) {
            batch.which = which;
            run_apart(TimeStep, &batch);
        }
        for (uint64_t i = 0; i < batch.size; i++) {
            report("size %" PRIu64, proof_bytes(batch.samples + i));
        }
    }
    return report_finished();
}
