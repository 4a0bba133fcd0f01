#include "worker/drivers.h"

#include "base/files.h"
#include "base/mem.h"

#include <dirent.h>
#include <dlfcn.h>
#include <sys/stat.h>

enum { LONGEST_ICD_FILE = 4096 };

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool is_icd_file(const char *name) {
    const char *ending = strrchr(name, '.');
    return ending && text_equal(ending, ".icd");
}

const char *drivers_vendors_folder(void) {
    const char *vendors = variable("OCL_ICD_VENDORS"), *path = variable("OPENCL_VENDOR_PATH");
    return vendors && is_folder(vendors) ? vendors : path ? path : "/etc/OpenCL/vendors";
}

static void add(json_t *drivers, const char *library, const char *origin, const char *message) {
    FOR_EACH_ITEM (known, drivers)
        if (library && field_is(known, "icd", library))
            return;
    if (json_array_size(drivers) == DRIVERS_MOST)
        return;
    json_t *driver = field_append_object(drivers);
    field_set_text(driver, "icd", library);
    field_set_text(driver, "origin", origin);
    field_set_text(driver, "message", message);
}

static void add_icd_file(json_t *drivers, const char *path) {
    struct text content = {0};
    struct error err = {0};
    const bool read = files_read_text(path, LONGEST_ICD_FILE, &content, &err);
    char *library = text_trim(text_take(&content));
    library[strcspn(library, "\r\n")] = '\0';
    if (read && !*library)
        error_set(&err, ERROR_USAGE, "%s is empty; it should hold the name of a driver's library",
                  path);
    add(drivers, err.kind ? NULL : text_trim(library), path, err.message);
    free(library);
}

static void add_folder(json_t *drivers, const char *folder) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        struct text path = {0};
        text_addf(&path, "%s/%s", folder, entries[i]->d_name);
        if (is_icd_file(entries[i]->d_name))
            add_icd_file(drivers, path.data);
        text_free(&path);
        free(entries[i]);
    }
    free(entries);
}

// An .icd file or a library. Like ocl-icd, it seeks a bare .icd name in the vendors folder first.
static void add_named(json_t *drivers, const char *name, const char *origin) {
    struct text path = {0};
    struct stat info;
    text_addf(&path, "%s/%s", drivers_vendors_folder(), name);
    if (is_icd_file(name))
        add_icd_file(drivers, !strchr(name, '/') && stat(path.data, &info) == 0 ? path.data : name);
    else
        add(drivers, name, origin, NULL);
    text_free(&path);
}

// The library that owns the API in place of the loader, as under `oclgrind`; or NULL.
static const char *preloaded_library(void) {
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *entry = dlsym(RTLD_DEFAULT, "clGetPlatformIDs");
    const bool replaced = entry && loader && dlsym(loader, "clGetPlatformIDs") != entry;
    if (loader)
        dlclose(loader);
    Dl_info info;
    return replaced && dladdr(entry, &info) ? info.dli_fname : NULL;
}

json_t *drivers_list(const json_t *extra) {
    json_t *drivers = json_array();
    const char *preloaded = preloaded_library(), *vendors = variable("OCL_ICD_VENDORS");
    if (preloaded) {
        add(drivers, preloaded, "preloaded", NULL);
        return drivers;
    }
    if (vendors && !is_folder(vendors))
        add_named(drivers, vendors, "OCL_ICD_VENDORS");
    else
        add_folder(drivers, drivers_vendors_folder());
    const char *filenames = variable("OCL_ICD_FILENAMES");
    char *names = mem_strdup(filenames ? filenames : ""), *rest = names;
    for (const char *name; (name = strsep(&rest, ":"));)
        if (*name)
            add(drivers, name, "OCL_ICD_FILENAMES", NULL);
    free(names);
    FOR_EACH_ITEM (name, extra)
        add_named(drivers, json_string_value(name), "--icd");
    return drivers;
}
