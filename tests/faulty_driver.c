// An OpenCL driver that is PoCL with faults. It reads them from the file LIBRARY.faults, as words:
//
//   crash:PHASE hang:PHASE exit:PHASE   in probe, prepare, build, run, verify or release; it prints
//                    "hanging on purpose" before it hangs
//   hang_once:PHASE  hangs unless the file LIBRARY.hung exists, which it then makes
//   print            chatters on standard output
//   wrong nan        spoils one element that is read back, by adding to it or as a NaN
//   flaky            is wrong in one pass, after the fourth launch of any kernel called gemm
//   unwritten        drops every launch; overrun writes one word past a buffer
//   skip=N           drops only the Nth launch of any kernel that is called gemm
//   fast_clock zero_clock   event times are 42 times too short, or all zero
//   slowing          by its events, every launch takes longer than the one before
//   power_cap        a kernel that is called work needs the fewest cycles in groups of one, but
//                    then takes so much power that the clock falls
//   no_memory        refuses allocations; bad_query refuses one property
//   late_clock=N     event times are all zero after N launches of gemm, in one worker only
//   reads=N          refuses every read after the Nth
//   small_groups     kernels allow only 64 work-items
//   wedge            once the file LIBRARY.wedged exists, is wrong
//   suspend          at a launch of a kernel that is called work, removes any file
//                    LIBRARY.suspend, and then stops its parent and itself, as a scheduler would
//   clash            aborts if another copy is loaded
//   width=N          poses as a device with N floats in a native vector
//   pose=KEY         poses as a device of posed_devices.c; posed_driver.c has more words
//   bad_name, gpu, name=TEXT, vendor=TEXT, driver=TEXT, pci=BUS   poses; _ in TEXT is a space
//
// It works by changing PoCL's own dispatch table, which is safe because a worker loads one driver.
#include "posed_driver.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static cl_icd_dispatch real;
static cl_platform_id platform;
static char faults[1024] = " ";
static const char *library; // this copy's path
static cl_mem last_buffer;
static uint64_t launches;  // but for those of `spin`, with which clscope checks the clock
static uint64_t products;  // launches of kernels that are called gemm
static cl_ulong capped_ns; // what the events of the last launch show, or 0 for the truth

struct path {
    char text[1024];
};

static struct path beside_library(const char *ending) {
    struct path path;
    snprintf(path.text, sizeof path.text, "%s.%s", library, ending);
    return path;
}

static const char *find(const char *word, const char *ending) {
    char pattern[128];
    snprintf(pattern, sizeof pattern, " %s%s", word, ending);
    const char *found = strstr(faults, pattern);
    return found ? found + strlen(pattern) : NULL;
}

static bool has(const char *word) {
    return find(word, " ") != NULL;
}

// N of the word WORD=N, or 0.
static unsigned long number(const char *word) {
    const char *digits = find(word, "=");
    return digits ? strtoul(digits, NULL, 10) : 0;
}

static void hang(void) {
    dprintf(STDERR_FILENO, "hanging on purpose\n");
    for (;;)
        pause();
}

static void enter(const char *phase) {
    if (has("print"))
        dprintf(STDOUT_FILENO, "{\"chatter\": \x1b[31m%s\n", phase);
    if (find("crash:", phase)) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (find("exit:", phase))
        _exit(7);
    if (find("hang:", phase))
        hang();
    if (find("hang_once:", phase) && open(beside_library("hung").text, O_CREAT | O_EXCL, 0600) >= 0)
        hang();
}

static cl_int give(const void *data, size_t size, size_t room, void *to, size_t *size_out) {
    if (size_out)
        *size_out = size;
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, data, size);
    return CL_SUCCESS;
}

static cl_int device_ids(cl_platform_id own, cl_device_type type, cl_uint room, cl_device_id *ids,
                         cl_uint *count) {
    enter("probe");
    return real.clGetDeviceIDs(own, type, room, ids, count);
}

// The posed answer to a query of a vector's width, or 0.
static cl_uint posed_width(cl_device_info name) {
    const cl_uint floats = (cl_uint)number("width");
    switch (name) {
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
        return floats;
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
        return floats / 2;
    default:
        return 0;
    }
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *to,
                          size_t *size) {
    const char *posed = name == CL_DEVICE_NAME      ? find("name", "=")
                        : name == CL_DEVICE_VENDOR  ? find("vendor", "=")
                        : name == CL_DRIVER_VERSION ? find("driver", "=")
                                                    : NULL;
    char text[128] = "";
    for (size_t i = 0; posed && posed[i] != ' ' && i + 1 < sizeof text; i++)
        text[i] = (char)(posed[i] == '_' ? ' ' : posed[i]);
    if (name == CL_DEVICE_NAME && has("bad_name"))
        posed = strncpy(text, "evil\xff\xfe \x1b[2J\x1b]0;title\x07 \xc2\x9b name", sizeof text);
    if (name == CL_DEVICE_EXTENSIONS && find("pci", "="))
        posed = strncpy(text, "cl_khr_fp64 cl_khr_pci_bus_info", sizeof text);
    if (posed)
        return give(text, strlen(text) + 1, room, to, size);
    if (name == CL_DEVICE_TYPE && has("gpu"))
        return give(&(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type), room, to, size);
    if (name == 0x410f && find("pci", "="))
        return give((cl_uint[]){0, (cl_uint)number("pci"), 0, 0}, 16, room, to, size);
    const cl_uint width = posed_width(name);
    if (width)
        return give(&width, sizeof width, room, to, size);
    if (name == CL_DEVICE_MAX_CLOCK_FREQUENCY && has("bad_query"))
        return CL_INVALID_VALUE;
    return real.clGetDeviceInfo(device, name, room, to, size);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *code) {
    enter("prepare");
    if (!has("no_memory"))
        return real.clCreateBuffer(context, flags, size, host, code);
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

static cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *code) {
    return last_buffer = real.clCreateSubBuffer(whole, flags, type, region, code);
}

static cl_int release_buffer(cl_mem buffer) {
    last_buffer = buffer == last_buffer ? NULL : last_buffer;
    return real.clReleaseMemObject(buffer);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data) {
    enter("build");
    return real.clBuildProgram(program, count, devices, options, notify, data);
}

static cl_int kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                          size_t room, void *to, size_t *size) {
    if (name == CL_KERNEL_WORK_GROUP_SIZE && has("small_groups"))
        return give(&(size_t){64}, sizeof(size_t), room, to, size);
    return real.clGetKernelWorkGroupInfo(kernel, device, name, room, to, size);
}

// The buffer that `buffer` is a part of, or NULL.
static cl_mem describe(cl_mem buffer, size_t *offset, size_t *size) {
    cl_mem whole = NULL;
    real.clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &whole, NULL);
    real.clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof *offset, offset, NULL);
    real.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof *size, size, NULL);
    return whole;
}

// The clock follows the power of the last 50 launches or so, and recovers in a rest.
static cl_ulong time_under_cap(bool is_hungry) {
    static double slowing = 1, last_s;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const double now_s = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    if (now_s - last_s > 0.15)
        slowing = 1;
    last_s = now_s;
    slowing += ((is_hungry ? 3 : 1) - slowing) / 50;
    usleep(1000); // the host's clock must not contradict the events
    return (cl_ulong)((is_hungry ? 200e3 : 280e3) * slowing);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint sides, const size_t *start,
                     const size_t *global, const size_t *local, cl_uint waits,
                     const cl_event *wait_list, cl_event *event) {
    enter("run");
    if (has("small_groups") && local[0] > 64)
        return CL_INVALID_WORK_GROUP_SIZE;
    char name[64] = "";
    real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (has("suspend") && strcmp(name, "work") == 0 &&
        unlink(beside_library("suspend").text) == 0) {
        kill(getppid(), SIGSTOP);
        raise(SIGSTOP);
    }
    const bool is_capped = has("power_cap") && strcmp(name, "work") == 0;
    capped_ns = is_capped ? time_under_cap(local[0] == 1) : 0;
    const bool is_product = strcmp(name, "gemm") == 0;
    if (is_product)
        products++;
    if (strcmp(name, "spin") != 0)
        launches++;
    if (has("unwritten") || (is_product && products == number("skip")))
        return real.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
    size_t offset, size;
    cl_mem whole = has("overrun") && last_buffer ? describe(last_buffer, &offset, &size) : NULL;
    if (whole)
        real.clEnqueueWriteBuffer(queue, whole, CL_TRUE, offset + size, 4, "oops", 0, NULL, NULL);
    return real.clEnqueueNDRangeKernel(queue, kernel, sides, start, global, local, waits, wait_list,
                                       event);
}

// The flaky pass is chosen by counting, so that it comes however few passes fit into a soak.
static bool is_flaky_pass(void) {
    static uint64_t spoilt_launch;
    if (!spoilt_launch && products >= 4)
        spoilt_launch = launches;
    return spoilt_launch && launches == spoilt_launch;
}

static bool spoils_reads(void) {
    if (has("flaky"))
        return is_flaky_pass();
    if (has("wedge"))
        return access(beside_library("wedged").text, F_OK) == 0;
    return has("wrong") || has("nan");
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t from,
                          size_t bytes, void *to, cl_uint waits, const cl_event *wait_list,
                          cl_event *event) {
    if (blocking)
        enter("verify");
    static uint64_t reads;
    reads++;
    if (number("reads") && reads > number("reads"))
        return CL_OUT_OF_RESOURCES;
    const cl_int code =
        real.clEnqueueReadBuffer(queue, buffer, blocking, from, bytes, to, waits, wait_list, event);
    size_t offset, size;
    if (!blocking || !spoils_reads() || !describe(buffer, &offset, &size))
        return code;
    const size_t middle = size / 8 * 4;
    if (middle >= from && middle + 4 <= from + bytes) {
        float *element = (float *)to + (middle - from) / 4;
        const float other = *element + 1 > *element ? *element + 1 : 1;
        *element = has("nan") ? NAN : other;
    }
    return code;
}

// A pass's events are read together, so they keep their order. The stretch grows with the square
// of the launches, which no change in the machine's load can hide.
static cl_ulong stretch(cl_ulong ns) {
    static cl_ulong origin;
    if (!origin)
        origin = ns - 1000000000;
    return launches ? (ns - origin) * launches * launches : ns;
}

// The worker that makes the file LIBRARY.late is the first.
static bool has_lost_clock(void) {
    static bool has_tried, is_first;
    if (!has_tried && number("late_clock") && products > number("late_clock")) {
        has_tried = true;
        is_first = open(beside_library("late").text, O_CREAT | O_EXCL, 0600) >= 0;
    }
    return is_first;
}

static cl_int event_time(cl_event event, cl_profiling_info name, size_t room, void *to,
                         size_t *size) {
    const cl_int code = real.clGetEventProfilingInfo(event, name, room, to, size);
    cl_ulong *ns = to;
    if (ns && has("fast_clock"))
        *ns /= 42;
    if (ns && (has("zero_clock") || has_lost_clock()))
        *ns = 0;
    if (ns && has("slowing"))
        *ns = stretch(*ns);
    if (ns && capped_ns && name == CL_PROFILING_COMMAND_END) {
        real.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, room, to, size);
        *ns += capped_ns;
    }
    return code;
}

static cl_int release_context(cl_context context) {
    enter("release");
    return real.clReleaseContext(context);
}

static void read_faults(void) {
    Dl_info info;
    dladdr(faults, &info);
    library = info.dli_fname;
    FILE *file = fopen(beside_library("faults").text, "r");
    if (file) {
        faults[1 + fread(faults + 1, 1, sizeof faults - 3, file)] = ' ';
        fclose(file);
    }
    if (has("clash") && getenv("FAULTY_DRIVER_LOADED"))
        abort();
    setenv("FAULTY_DRIVER_LOADED", "1", 1);
}

static void take_over(void) {
    read_faults();
    void *pocl = dlopen("libpocl.so.2", RTLD_NOW);
    void *(*lookup)(const char *) = pocl ? dlsym(pocl, "clGetExtensionFunctionAddress") : NULL;
    cl_int (*platforms)(cl_uint, cl_platform_id *, cl_uint *) =
        lookup ? lookup("clIcdGetPlatformIDsKHR") : NULL;
    if (!platforms || platforms(1, &platform, NULL) != CL_SUCCESS)
        abort();
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    const size_t into_page = (uintptr_t)table % (size_t)sysconf(_SC_PAGESIZE);
    mprotect((char *)table - into_page, into_page + sizeof *table, PROT_READ | PROT_WRITE);
    posed_driver_install(table, faults);
    real = *table;
    table->clGetDeviceIDs = device_ids;
    table->clGetDeviceInfo = device_info;
    table->clCreateBuffer = create_buffer;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clReleaseMemObject = release_buffer;
    table->clBuildProgram = build;
    table->clGetKernelWorkGroupInfo = kernel_info;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueReadBuffer = read_buffer;
    table->clGetEventProfilingInfo = event_time;
    table->clReleaseContext = release_context;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                              cl_uint *num_platforms) {
    if (!platform)
        take_over();
    if (num_entries && platforms)
        *platforms = platform;
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id own, cl_platform_info name, size_t room, void *to,
                            size_t *size) {
    return real.clGetPlatformInfo(own, name, room, to, size);
}

void *clGetExtensionFunctionAddress(const char *func_name) {
    if (strcmp(func_name, "clGetPlatformInfo") == 0)
        return platform_info;
    return strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0 ? clIcdGetPlatformIDsKHR : NULL;
}
