// Reads the table of properties, and decodes each for scripts (`value`) and for people (`text`).
#include "base/mem.h"
#include "base/units.h"
#include "probe/context.h"
#include "probe/probe.h"
#include "probe/property_table.h"

#include <inttypes.h>

static uint64_t element(const void *data, size_t width, size_t index) {
    return width == 4 ? ((const uint32_t *)data)[index] : ((const uint64_t *)data)[index];
}

static struct label version_of(uint64_t packed) {
    return label_of("%" PRIu64 ".%" PRIu64 ".%" PRIu64, packed >> 22, packed >> 12 & 0x3ff,
                    packed & 0xfff);
}

static struct label symbol_of(const struct symbol *symbols, uint64_t value) {
    for (; symbols && symbols->name; symbols++)
        if (symbols->value == value)
            return label_of("%s", symbols->name);
    return label_of("0x%" PRIx64, value);
}

static void append(json_t *list, struct label item) {
    json_array_append_new(list, field_new_text(item.text));
}

static json_t *decode_list(const struct property *property, char *data, size_t size) {
    json_t *list = json_array();
    const size_t width =
        property->type == PROPERTY_UINTS || property->type == PROPERTY_ENUMS_4 ? 4 : 8;
    switch (property->type) {
    case PROPERTY_WORDS:
        for (char *word; (word = strsep(&data, " ;"));)
            if (*word)
                json_array_append_new(list, field_new_text(word));
        break;
    case PROPERTY_FLAGS:
        for (uint64_t bit = 1; bit; bit <<= 1)
            if (element(data, size, 0) & bit)
                append(list, symbol_of(property->symbols, bit));
        break;
    case PROPERTY_NAMED_VERSIONS:
        for (size_t at = 0; at + sizeof(cl_name_version) <= size; at += sizeof(cl_name_version))
            append(list,
                   label_of("%.64s:%s", data + at + 4, version_of(element(data + at, 4, 0)).text));
        break;
    case PROPERTY_QUEUE_FAMILIES: // two bit fields, a count and a name, in 88 bytes
        for (size_t at = 0; at + 88 <= size; at += 88)
            append(list, label_of("%.64s:%" PRIu64, data + at + 20, element(data + at, 4, 4)));
        break;
    default:
        for (size_t i = 0; i < size / width; i++) {
            const uint64_t number = element(data, width, i);
            if (!property->symbols)
                json_array_append_new(list, field_new_size(number));
            else if (number || i == 0) // a later zero only ends the list
                append(list, number ? symbol_of(property->symbols, number) : label_of("CL_NONE"));
        }
    }
    return list;
}

// `shown` is set only where people need more than the value.
static json_t *decode(const struct property *property, char *data, size_t size,
                      struct label *shown) {
    const uint64_t number = element(data, size, 0);
    const uint8_t *bytes = (const uint8_t *)data;
    switch (property->type) {
    case PROPERTY_TEXT:
        return field_new_text(data);
    case PROPERTY_BOOL:
        *shown = label_of(number ? "yes" : "no");
        return json_boolean(number);
    case PROPERTY_NUMBER:
        return field_new_size(number);
    case PROPERTY_HEX:
        *shown = label_of("0x%" PRIx64, number);
        return field_new_size(number);
    case PROPERTY_BYTES:
        *shown = number < 1024
                     ? label_of("%" PRIu64 " bytes", number)
                     : label_of("%" PRIu64 " bytes (%s)", number, units_bytes((double)number).text);
        return field_new_size(number);
    case PROPERTY_VERSION:
        *shown = version_of(number);
        return field_new_size(number);
    case PROPERTY_ENUM:
        return field_new_text(symbol_of(property->symbols, number).text);
    case PROPERTY_UUID: {
        struct text id = {0};
        for (size_t i = 0; i < MIN(size, 16); i++)
            text_addf(&id, "%s%02x",
                      (size == 16 ? i >= 4 && i <= 10 && i % 2 == 0 : i == 2) ? "-" : "", bytes[i]);
        json_t *value = field_new_text(text_get(&id));
        text_free(&id);
        return value;
    }
    case PROPERTY_PCI:
        return json_sprintf("%04" PRIx64 ":%02" PRIx64 ":%02" PRIx64 ".%" PRIx64,
                            element(data, 4, 0), element(data, 4, 1), element(data, 4, 2),
                            element(data, 4, 3));
    case PROPERTY_TOPOLOGY:
        return json_sprintf("%02x:%02x.%x", bytes[21], bytes[22], bytes[23]);
    default:
        return decode_list(property, data, size);
    }
}

// Takes `value`, which is NULL where the query gave `code` instead.
static void add_row(json_t *rows, const struct property *property, json_t *value, const char *shown,
                    cl_int code) {
    json_t *row = json_pack("{ssss}", "name", property->name, "group", property->group);
    json_array_append_new(rows, row);
    if (!value) {
        field_set_text(row, "error", label_of("%s (%d)", cl_code_name(code), code).text);
        return;
    }
    struct text text = {0};
    if (*shown)
        text_add(&text, shown);
    else
        field_describe(&text, value);
    if (property->unit)
        text_addf(&text, " %s", property->unit);
    json_object_set_new(row, "value", value);
    field_set_text(row, "text", text.length ? text.data : "none");
    text_free(&text);
}

static bool applies(const struct property *property, const char *version, const char *extensions) {
    char needs[128], *rest = needs;
    TEXT_COPY(needs, property->needs);
    const double have = strlen(version) > 7 ? strtod(version + 7, NULL) : 1; // after "OpenCL "
    for (const char *need; (need = strsep(&rest, " "));)
        if (*need == 'c' ? text_has_word(extensions, need) : strtod(need, NULL) <= have)
            return true;
    return false;
}

static void add_table(json_t *rows, cl_platform_id platform, cl_device_id device) {
    char *version =
        cl_query_text(platform, device, device ? CL_DEVICE_VERSION : CL_PLATFORM_VERSION);
    char *extensions =
        cl_query_text(platform, device, device ? CL_DEVICE_EXTENSIONS : CL_PLATFORM_EXTENSIONS);
    for (const struct property *property = PROPERTIES; property->name; property++) {
        if ((strncmp(property->name, "CL_PLATFORM_", 12) != 0) != (device != NULL) ||
            !applies(property, version, extensions))
            continue;
        size_t size;
        cl_int code;
        struct label shown = {{0}};
        char *data = cl_query(platform, device, (cl_uint)property->code, &size, &code);
        json_t *value = data ? decode(property, data, size, &shown) : NULL;
        add_row(rows, property, value, shown.text, code);
        free(data);
    }
    free(version);
    free(extensions);
}

static void add_image_formats(json_t *rows, struct context *context, const char *name,
                              cl_mem_flags use) {
    cl_image_format formats[512];
    cl_uint count = 0;
    const cl_int code = clGetSupportedImageFormats(context->handle, use, CL_MEM_OBJECT_IMAGE2D,
                                                   COUNT_OF(formats), formats, &count);
    json_t *list = code == CL_SUCCESS ? json_array() : NULL;
    for (size_t i = 0; list && i < MIN(count, COUNT_OF(formats)); i++)
        append(list,
               label_of("%s/%s", symbol_of(CHANNEL_ORDERS, formats[i].image_channel_order).text,
                        symbol_of(CHANNEL_TYPES, formats[i].image_channel_data_type).text));
    add_row(rows, &(struct property){.name = name, .group = "Image formats"}, list, "", code);
}

// The width of a warp or wavefront, which only a built kernel tells on every version.
static void add_group_multiple(json_t *rows, struct context *context) {
    struct error err = {0};
    struct text log = {0};
    const struct program *program = program_get(
        context, "kernel void mark(global int *p) { p[get_global_id(0)] = 1; }", "", &log, &err);
    cl_int code = CL_BUILD_PROGRAM_FAILURE;
    cl_kernel kernel = program ? clCreateKernel(program->handle, "mark", &code) : NULL;
    size_t multiple = 0;
    if (kernel) {
        code = clGetKernelWorkGroupInfo(kernel, context->id,
                                        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                        sizeof multiple, &multiple, NULL);
        clReleaseKernel(kernel);
    }
    add_row(rows,
            &(struct property){.name = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
                               .group = "Compute"},
            code == CL_SUCCESS ? field_new_size(multiple) : NULL, "", code);
    text_free(&log);
}

json_t *probe_properties(const struct device *device, struct error *err) {
    cl_platform_id platform;
    cl_device_id id;
    if (!cl_find_device(device, &platform, &id, err))
        return NULL;
    json_t *rows = json_array();
    add_table(rows, platform, NULL);
    add_table(rows, platform, id);
    return rows;
}

json_t *probe_live_properties(struct context *context) {
    json_t *rows = json_array();
    add_group_multiple(rows, context);
    add_image_formats(rows, context, "CL_IMAGE2D_FORMATS_READ", CL_MEM_READ_ONLY);
    add_image_formats(rows, context, "CL_IMAGE2D_FORMATS_WRITE", CL_MEM_WRITE_ONLY);
    return rows;
}
