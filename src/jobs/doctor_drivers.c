// The doctor's findings on the loader and on each driver.
#include "base/mem.h"
#include "jobs/doctor.h"
#include "worker/drivers.h"

static const struct advice {
    const char *word, *fix; // `word` is in the library's or the platform's name
} EMPTY_PLATFORMS[] = {
    {"rusticl",
     "Rusticl offers devices only when asked: set RUSTICL_ENABLE to your GPU's Mesa driver "
     "(radeonsi, iris, nouveau), or to llvmpipe for the CPU. Ignore this if you do not need it."},
    {"Mesa", "Clover serves only older AMD cards; prefer rusticl (RUSTICL_ENABLE). Ignore this if "
             "you do not need it."},
    {"nvidia",
     "Check that `nvidia-smi` works, that CUDA_VISIBLE_DEVICES hides nothing, and that nvidia-uvm "
     "is loaded (`sudo modprobe nvidia-uvm`). A container needs the compute capability."},
    {"amd", "Check that ROCm supports this GPU, that the amdgpu module is loaded, and that you may "
            "use /dev/kfd."},
    {"igdrcl",
     "Check that the i915 or xe module is loaded, and that you may use /dev/dri/renderD*."},
    {"", "Check that this driver supports your hardware and that its kernel module is loaded; "
         "remove it if you do not need it."},
};

static void check_failed_driver(json_t *checks, const json_t *platform, bool unloadable) {
    const char *origin = field_text(platform, "origin"), *message = field_text(platform, "message");
    const char *library = field_text(platform, "icd");
    // dlerror begins with the file that it could not find: the library itself, or one that it
    // needs.
    const bool absent = unloadable && strstr(message, "No such file");
    const bool itself = absent && strncmp(message, library, strlen(library)) == 0;
    const char *what = itself       ? "its library is missing: "
                       : absent     ? "a library that it needs is missing: "
                       : unloadable ? "it does not load: "
                                    : "";
    const char *remedy =
        itself      ? "Install the driver's package again, or correct the path"
        : absent    ? "Install the library that is named, or add its folder to LD_LIBRARY_PATH"
        : !*library ? "Write the name of the driver's library into it"
        : status_of(platform) == STATUS_TIMEOUT ? "The device may be wedged: reboot, or update the "
                                                  "driver. For a slow one, raise --timeout"
                                                : "Update or reinstall the driver";
    struct text fix = {0};
    text_addf(&fix, "%s. If you do not need it, remove %s%s.", remedy,
              strchr(origin, '/') ? "" : "it from ", origin);
    doctor_add(checks,
               (struct finding){"driver", "fail", *library ? library : NULL, NULL, fix.data},
               "%s: %s%s", *library ? library : origin, what, message);
    text_free(&fix);
}

static void check_platform(json_t *checks, const struct listing *listing, const json_t *platform) {
    const char *library = field_text(platform, "icd"),
               *name = field_text_or(platform, "name", library);
    const size_t devices = json_array_size(json_object_get(platform, "devices"));
    if (status_of(platform) != STATUS_OK) {
        bool unloadable = false;
        FOR_EACH_ITEM (driver, listing->drivers)
            unloadable |= field_is(driver, "icd", library) && field_flag(driver, "unloadable");
        check_failed_driver(checks, platform, unloadable);
        return;
    }
    const struct advice *advice = EMPTY_PLATFORMS;
    while (!strcasestr(library, advice->word) && !strcasestr(name, advice->word))
        advice++;
    doctor_add(checks,
               (struct finding){"driver", devices ? "ok" : "warn", library, NULL, advice->fix},
               "%s offers %s device%s", name, devices ? label_of("%zu", devices).text : "no",
               devices == 1 ? "" : "s");
}

void doctor_check_drivers(json_t *checks, const struct listing *listing) {
    FOR_EACH_ITEM (platform, listing->platforms)
        check_platform(checks, listing, platform);
    if (!listing->count)
        doctor_add(checks,
                   (struct finding){.name = "devices", .status = "fail", .fix = NO_DEVICE_ADVICE},
                   "%s",
                   json_array_size(listing->drivers) ? "no driver offers a device"
                                                     : "no OpenCL driver is installed");
    for (size_t i = 0; i < listing->count; i++) {
        const struct device *device = &listing->devices[i];
        if (device->duplicate_of >= 0)
            doctor_add(checks,
                       (struct finding){"duplicate", "warn", NULL, device,
                                        "Programs that use every device will use this one twice. "
                                        "Choose one with -d, or remove one of the two drivers."},
                       "devices %lld and %zu are the same hardware (%s), under %s and %s",
                       (long long)device->duplicate_of, i,
                       *device->pci ? device->pci : device->uuid,
                       listing->devices[device->duplicate_of].platform, device->platform);
    }
}

static void check_missed(json_t *checks, const json_t *platform, const json_t *seen) {
    FOR_EACH_ITEM (other, seen)
        if (field_is(other, "name", field_text(platform, "name")))
            return;
    const char *library = field_text(platform, "icd");
    struct text fix = {0};
    if (field_is(platform, "origin", "OCL_ICD_FILENAMES") || field_is(platform, "origin", "--icd"))
        text_addf(&fix,
                  "Register it: write %s into a new file in %s, with a name that ends in .icd.",
                  library, drivers_vendors_folder());
    else
        text_addf(&fix,
                  "Make %s one plain line (no CR, BOM or spaces), and let OCL_ICD_VENDORS, if set, "
                  "name a folder.",
                  field_text(platform, "origin"));
    doctor_add(checks, (struct finding){"loader", "warn", library, NULL, fix.data},
               "other programs do not see %s: the loader misses it (it is named by %s)",
               field_text(platform, "name"), field_text(platform, "origin"));
    text_free(&fix);
}

void doctor_check_loader(json_t *checks, const struct listing *listing, const json_t *system) {
    const json_t *loader = json_object_get(system, "loader");
    if (status_of(system) != STATUS_OK) {
        doctor_add(checks,
                   (struct finding){.name = "loader",
                                    .status = "fail",
                                    .fix = "Other OpenCL programs fail the same way. Mend or "
                                           "remove the driver that fails below."},
                   "with the drivers that the loader finds by itself, %s",
                   field_text(system, "message"));
        return;
    }
    const char *path = field_text(loader, "path"), *vendor = field_text(loader, "vendor");
    const char *kind = strcasestr(vendor, "OCL Icd")   ? "ocl-icd"
                       : strcasestr(vendor, "Khronos") ? "the Khronos loader"
                       : strcasestr(path, "cuda")      ? "CUDA's loader"
                                                       : "a loader that gives no name";
    doctor_add(checks, (struct finding){.name = "loader", .status = "ok"}, "%s%s%s, at %s", kind,
               *field_text(loader, "version") ? " " : "", field_text(loader, "version"), path);
    FOR_EACH_ITEM (platform, listing->platforms)
        if (status_of(platform) == STATUS_OK && *field_text(platform, "name"))
            check_missed(checks, platform, json_object_get(system, "platforms"));
}
