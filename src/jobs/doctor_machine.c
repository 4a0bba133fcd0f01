// The doctor's findings from the file system, which explain a GPU that no driver offers.
#include "base/files.h"
#include "base/mem.h"
#include "jobs/doctor.h"
#include "worker/drivers.h"

#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRIVER_LIBRARIES                                                                           \
    "{libnvidia-opencl.so.1,libamdocl64.so,libigdrcl.so,libintelocl.so,libpocl.so.2,"              \
    "libRusticlOpenCL.so.1,libMesaOpenCL.so.1,libmali.so}"
#define LIBRARY_FOLDERS                                                                            \
    "{/usr/lib,/usr/lib64,/usr/lib/*-linux-gnu,/usr/lib/*-linux-gnu/intel-opencl,/usr/lib64/"      \
    "intel-opencl,"                                                                                \
    "/usr/local/lib,/usr/local/nvidia/lib64,/opt/rocm/lib,/opt/rocm/opencl/lib,/opt/intel/oneapi/" \
    "compiler/latest/lib}"

static void find(glob_t *found, const char *prefix, const char *pattern) {
    struct text whole = {0};
    text_addf(&whole, "%s%s", prefix, pattern);
    glob(whole.data, GLOB_BRACE | (found->gl_pathc ? GLOB_APPEND : 0), NULL, found);
    text_free(&whole);
}

static struct label first_line(const char *folder, const char *name) {
    struct text path = {0}, content = {0};
    struct error unreadable;
    text_addf(&path, "%s%s", folder, name);
    files_read_text(path.data, 4096, &content, &unreadable);
    const struct label line =
        label_of("%.*s", (int)strcspn(text_get(&content), "\n"), text_get(&content));
    text_free(&path);
    text_free(&content);
    return line;
}

// By the name before ".so", since a second copy of a registered driver is no news.
static bool is_registered(const struct listing *listing, const json_t *told, const char *path) {
    const char *name = basename(path);
    const struct label stem = label_of("%.*s.so", (int)strcspn(name, "."), name);
    FOR_EACH_ITEM (driver, listing->drivers)
        if (strstr(field_text(driver, "icd"), stem.text) && !field_flag(driver, "unloadable"))
            return true;
    return json_object_get(told, name) != NULL;
}

static void check_unregistered(json_t *checks, const struct listing *listing, const char *root) {
    glob_t found = {0};
    find(&found, root, LIBRARY_FOLDERS "/" DRIVER_LIBRARIES);
    const char *search_path = getenv("LD_LIBRARY_PATH");
    char *folders = mem_strdup(search_path ? search_path : ""), *rest = folders;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (*folder)
            find(&found, folder, "/" DRIVER_LIBRARIES);
    json_t *told = json_object();
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        if (is_registered(listing, told, path))
            continue;
        field_set_flag(told, basename(path), true);
        struct text fix = {0};
        text_addf(
            &fix,
            "Try it with `clscope doctor --icd %s`. To register it, write that path into a new "
            "file in %s, with a name that ends in .icd.",
            path, drivers_vendors_folder());
        doctor_add(checks, (struct finding){"unregistered", "warn", path, NULL, fix.data},
                   "%s is a driver, but nothing registers it", path);
        text_free(&fix);
    }
    if (!json_object_size(told))
        doctor_add(checks, (struct finding){.name = "unregistered", .status = "ok"},
                   "no unregistered driver is in the usual folders");
    json_decref(told);
    free(folders);
    globfree(&found);
}

static void check_nodes(json_t *checks, const char *root) {
    glob_t found = {0};
    find(&found, root, "/dev/{nvidia[0-9]*,nvidiactl,nvidia-uvm,kfd,dri/renderD*,mali[0-9]*}");
    size_t denied = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat info;
        if (faccessat(AT_FDCWD, found.gl_pathv[i], R_OK | W_OK, AT_EACCESS) == 0 ||
            stat(found.gl_pathv[i], &info) != 0)
            continue;
        const struct group *group =
            info.st_gid && (info.st_mode & 060) == 060 ? getgrgid(info.st_gid) : NULL;
        const struct label fix =
            group ? label_of("Join its group with `sudo usermod -aG %s $USER`, then log in again.",
                             group->gr_name)
                  : label_of("Have root give it to a group that you are in (render or video) with "
                             "mode 660, by a udev rule.");
        doctor_add(checks,
                   (struct finding){.name = "device_nodes", .status = "warn", .fix = fix.text},
                   "you may not use %s, so its GPU is hidden from you", found.gl_pathv[i]);
        denied++;
    }
    if (!denied)
        doctor_add(checks, (struct finding){.name = "device_nodes", .status = "ok"}, "%s",
                   found.gl_pathc ? "you may use every GPU device node"
                                  : "there are no GPU device nodes");
    globfree(&found);
}

static void check_cards(json_t *checks, const struct listing *listing, const char *root) {
    static const struct {
        const char *id, *name, *word, *fix;
    } VENDORS[] = {
        {"0x10de", "NVIDIA", "NVIDIA",
         "Install NVIDIA's driver with its OpenCL part (nvidia-opencl-icd on Debian), and see that "
         "`nvidia-smi` works."},
        {"0x1002", "AMD", "Advanced Micro",
         "Install ROCm's OpenCL runtime, or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi."},
        {"0x8086", "Intel", "Intel", "Install intel-opencl-icd."},
    };
    glob_t found = {0};
    find(&found, root, "/sys/bus/pci/devices/*");
    for (size_t v = 0; v < COUNT_OF(VENDORS); v++) {
        bool offered = false;
        for (size_t i = 0; i < listing->count; i++)
            offered |= device_is_gpu(&listing->devices[i]) &&
                       (strcasestr(listing->devices[i].vendor, VENDORS[v].word) ||
                        strcasestr(listing->devices[i].vendor, VENDORS[v].name));
        for (size_t i = 0; !offered && i < found.gl_pathc; i++)
            if (strncmp(first_line(found.gl_pathv[i], "/class").text, "0x03", 4) == 0 &&
                text_equal(first_line(found.gl_pathv[i], "/vendor").text, VENDORS[v].id))
                doctor_add(checks,
                           (struct finding){
                               .name = "missing_gpu", .status = "warn", .fix = VENDORS[v].fix},
                           "there is an %s GPU at %s, but no driver offers it", VENDORS[v].name,
                           basename(found.gl_pathv[i]));
    }
    globfree(&found);
}

// After an upgrade without a reboot, NVIDIA's library finds an older module and offers nothing.
static void check_nvidia_module(json_t *checks, const struct listing *listing, const char *root) {
    static const char STEM[] = "libnvidia-opencl.so.";
    const struct label module = first_line(root, "/sys/module/nvidia/version");
    FOR_EACH_ITEM (driver, listing->drivers) {
        const char *library = strstr(field_text(driver, "path"), STEM);
        if (*module.text && library && strchr(library + strlen(STEM), '.') &&
            !text_equal(library + strlen(STEM), module.text))
            doctor_add(checks,
                       (struct finding){"kernel_module", "warn", field_text(driver, "icd"), NULL,
                                        "Reboot to load the new module; in a container, use the "
                                        "host's driver libraries."},
                       "NVIDIA's kernel module is %s, but its library is %s", module.text,
                       library + strlen(STEM));
    }
}

void doctor_check_machine(json_t *checks, const struct listing *listing, const char *root) {
    check_unregistered(checks, listing, root);
    check_nodes(checks, root);
    check_cards(checks, listing, root);
    check_nvidia_module(checks, listing, root);
}
