// The arguments of a .cl file's kernel, from its signature and the user's options.
#include "formats/kernel_file_parts.h"
#include "formats/npy.h"

// Random integers stay below this, so that they are safe as indices into small tables.
enum { RANDOM_INTEGERS = 256, RANDOM_SIGNED_BYTES = 128 };

// What the user still has to give, so that one message can ask for all of it.
struct wants {
    struct text names, options;
};

static void want(struct wants *wants, struct label name, struct label option) {
    text_join(&wants->names, ", ", name.text);
    if (!strstr(text_get(&wants->options), option.text))
        text_join(&wants->options, " ", option.text);
}

static bool is_vector_width(uint64_t count) {
    return count <= 4 || count == 8 || count == 16;
}

void kernel_file_add_type(json_t *argument, const struct element_type *type) {
    if (!type->is_opaque && !element_is_struct(type)) {
        field_set_text(argument, "Type", element_type_name(type).text);
        return;
    }
    field_set_text(argument, "Type", "custom");
    field_set_size(argument, "TypeSize", type->size);
    if (type->is_opaque)
        return;
    json_t *fields = json_array();
    FOR_EACH (field, type->fields) {
        json_t *object = field_append_object(fields);
        // As a vector, three lanes would also take the room of a fourth.
        const bool as_vector = is_vector_width(field->count) && field->count != 3;
        field_set_text(object, "Name", field->name);
        field_set_text(object, "Type",
                       element_field_type_name(field, as_vector ? field->count : 1).text);
        if (!as_vector)
            field_set_size(object, "Count", field->count);
        field_set_size(object, "Offset", field->offset);
    }
    json_object_set_new(argument, "Fields", fields);
}

static json_t *random_end(const struct element_field *field) {
    if (field->kind == NUMBER_FLOAT)
        return json_integer(1);
    if (field->is_bool)
        return json_integer(2);
    const bool is_small = field->kind == NUMBER_SIGNED && field->bytes == 1;
    return json_integer(is_small ? RANDOM_SIGNED_BYTES : RANDOM_INTEGERS);
}

static void add_random_fill(json_t *argument, const struct element_type *type) {
    field_set_text(argument, "FillType", "Random");
    if (!element_is_struct(type)) {
        json_object_set_new(argument, "FillValue", random_end(type->fields.items));
        return;
    }
    json_t *ends = json_object();
    FOR_EACH (field, type->fields)
        json_object_set_new(ends, field->name, random_end(field));
    json_object_set_new(argument, "FillValue", ends);
}

static void add_fill(const struct description *description, const char *name,
                     const struct element_type *type, json_t *argument) {
    const char *given = settings_text(&description->options->arguments, name);
    const char *fill = settings_text(&description->options->fills, name);
    if (kernel_file_is_array(given) && *fill)
        error_set(description->err, ERROR_USAGE, "%s has both a file and a --fill", name);
    if (kernel_file_is_array(given)) {
        field_set_text(argument, "FillType", "Npy");
        json_object_set_new(argument, "DataSource", kernel_file_path(description, given));
    } else if (source_mentions(fill, "i") || source_mentions(fill, "lane")) {
        field_set_text(argument, "FillType", "Generator");
        json_object_set_new(argument, "DataSource", kernel_file_expression(fill));
    } else if (*fill) {
        field_set_text(argument, "FillType", "Constant");
        json_object_set_new(argument, "FillValue", kernel_file_expression(fill));
    } else {
        add_random_fill(argument, type);
    }
}

// Whether a side reads a macro that a configuration can change. A buffer has one size in all of
// them.
static bool depends_on_parameter(const struct description *description,
                                 const struct strings *sides) {
    const struct kernel_options *options = description->options;
    struct settings macros = source_macro_defaults(text_get(&description->source.code));
    settings_set_all(&macros, &options->varied);
    bool depends = false;
    FOR_EACH (side, *sides)
        FOR_EACH (macro, macros)
            depends |= source_mentions(*side, macro->name) &&
                       !settings_has(&options->variables, macro->name);
    settings_release(&macros);
    return depends;
}

// The width comes first in an option, and last in a problem file.
static json_t *size_of(const struct strings *sides) {
    if (sides->count == 1)
        return field_new_text(sides->items[0]);
    json_t *size = json_array();
    for (size_t side = sides->count; side-- > 0;)
        json_array_append_new(size, field_new_text(sides->items[side]));
    return size;
}

static void add_size(const struct description *description,
                     const struct declared_argument *declared, json_t *argument,
                     struct wants *wants) {
    const char *given = settings_text(&description->options->arguments, declared->name);
    if (kernel_file_is_array(given))
        return;
    const bool is_image = declared->memory == MEMORY_IMAGE;
    const struct strings *global = &description->global;
    const bool has_other_sides = is_image && global->count != image_dimensions(declared->image);
    struct strings sides = {0};
    if (*given)
        sides = kernel_file_split(given);
    else if (global->count && (has_other_sides || depends_on_parameter(description, global)))
        want(wants, label_of("the size of %s", declared->name),
             label_of("--arg %s=%s", declared->name, is_image ? "WIDTH,HEIGHT" : "COUNT"));
    else
        strings_add_all(&sides, global);
    json_object_set_new(argument, "Size", size_of(&sides));
    strings_release(&sides);
}

// A file's own channels, or else four of the kind that the source reads and writes.
static struct element_type pixel_type(const struct description *description,
                                      const struct declared_argument *declared, bool *normalized) {
    const char *code = text_get(&description->source.code);
    const char *verb = declared->is_write_only ? "write" : "read";
    const bool as_reals = source_mentions(code, label_of("%s_imagef", verb).text);
    enum number_kind kind = NUMBER_FLOAT;
    if (!as_reals && source_mentions(code, label_of("%s_imageui", verb).text))
        kind = NUMBER_UNSIGNED;
    else if (!as_reals && source_mentions(code, label_of("%s_imagei", verb).text))
        kind = NUMBER_SIGNED;
    const char *file = settings_text(&description->options->arguments, declared->name);
    if (!kernel_file_is_array(file))
        file = settings_text(&description->options->expected, declared->name);
    struct npy_header header = {0};
    uint64_t bytes = sizeof(float);
    uint64_t channels = 4;
    if (kernel_file_is_array(file) && npy_read_header(file, &header, description->err)) {
        const struct element_field *own = header.type.fields.items;
        const size_t rank = header.shape.count;
        *normalized = kind == NUMBER_FLOAT && own->kind != NUMBER_FLOAT && own->bytes <= 2;
        if (*normalized || (own->kind == kind && own->bytes < bytes)) {
            kind = own->kind;
            bytes = own->bytes;
        }
        channels =
            rank > image_dimensions(declared->image) ? (uint64_t)header.shape.items[rank - 1] : 1;
    }
    npy_header_release(&header);
    return element_type_of(kind, bytes, MAX(channels, 1));
}

static void describe_image(const struct description *description,
                           const struct declared_argument *declared, json_t *argument,
                           struct wants *wants) {
    static const char *const KINDS[] = {[IMAGE_2D] = "2D",
                                        [IMAGE_1D] = "1D",
                                        [IMAGE_3D] = "3D",
                                        [IMAGE_1D_ARRAY] = "1DArray",
                                        [IMAGE_2D_ARRAY] = "2DArray"};
    if (declared->image >= IMAGE_OTHER) {
        error_set(description->err, ERROR_USAGE, "%s is an %s, which clscope cannot make",
                  declared->name, declared->type_name);
        return;
    }
    bool normalized = false;
    struct element_type type = pixel_type(description, declared, &normalized);
    field_set_text(argument, "ImageType", KINDS[declared->image]);
    kernel_file_add_type(argument, &type);
    if (normalized)
        field_set_flag(argument, "Normalized", true);
    add_size(description, declared, argument, wants);
    add_fill(description, declared->name, &type, argument);
    element_type_release(&type);
}

static void describe_local(const struct description *description,
                           const struct declared_argument *declared, json_t *argument,
                           struct wants *wants) {
    struct strings sides = {0};
    const char *given = settings_text(&description->options->arguments, declared->name);
    if (*given)
        sides = kernel_file_split(given);
    else
        strings_add_all(&sides, &description->local);
    // A count alone would be overrun by a driver that chooses a larger work-group.
    if (!sides.count)
        want(wants,
             label_of("a work-group, which gives the size of the local memory %s", declared->name),
             label_of("--local X[,Y[,Z]]"));
    char *product = strings_join(&sides, ") * (");
    json_t *text = field_new_text(product);
    json_object_set_new(argument, "Size", json_sprintf("(%s)", json_string_value(text)));
    json_decref(text);
    free(product);
    strings_release(&sides);
}

static bool has_value_for(const struct settings *variables, const char *name) {
    FOR_EACH (variable, *variables)
        if (strncmp(variable->name, name, strlen(name)) == 0 &&
            (!variable->name[strlen(name)] || variable->name[strlen(name)] == '.'))
            return true;
    return false;
}

static void describe_scalar(const struct description *description,
                            const struct declared_argument *declared, json_t *argument,
                            struct wants *wants) {
    const struct kernel_options *options = description->options;
    const char *name = declared->name;
    if (settings_has(&options->arguments, name) || settings_has(&options->fills, name))
        error_set(description->err, ERROR_USAGE, "%s is a scalar; give it with --set %s=VALUE",
                  name, name);
    if (settings_has(&options->varied, name)) {
        field_set_text(argument, "FillValue", name);
        return;
    }
    FOR_EACH (field, declared->type.fields) {
        const struct label whole = label_of("%s%s%s", name, *field->name ? "." : "", field->name);
        if (!settings_has(&options->variables, name) &&
            !has_value_for(&options->variables, whole.text))
            want(wants,
                 label_of("a value for %s (%s)", whole.text,
                          element_field_type_name(field, field->count).text),
                 label_of("--set %s=VALUE", whole.text));
    }
}

static void describe(const struct description *description,
                     const struct declared_argument *declared, json_t *argument,
                     struct wants *wants) {
    static const char *const KINDS[] = {[MEMORY_SCALAR] = "Scalar",
                                        [MEMORY_BUFFER] = "Vector",
                                        [MEMORY_LOCAL] = "Local",
                                        [MEMORY_IMAGE] = "Image",
                                        [MEMORY_SAMPLER] = "Sampler"};
    field_set_text(argument, "Name", declared->name);
    field_set_text(argument, "MemoryType", KINDS[declared->memory]);
    if (declared->memory == MEMORY_SAMPLER)
        return;
    if (declared->memory == MEMORY_BUFFER || declared->memory == MEMORY_IMAGE) {
        const char *writable = declared->is_write_only ? "WriteOnly" : "ReadWrite";
        field_set_text(argument, "AccessType", declared->is_read_only ? "ReadOnly" : writable);
    }
    if (declared->memory == MEMORY_IMAGE) {
        describe_image(description, declared, argument, wants);
        return;
    }
    if (!declared->type.size || (declared->memory == MEMORY_SCALAR && declared->type.is_opaque)) {
        error_set(description->err, ERROR_USAGE,
                  "the layout of %s, of type %s, could not be found; describe it in a problem file",
                  declared->name, declared->type_name);
        return;
    }
    kernel_file_add_type(argument, &declared->type);
    if (declared->memory == MEMORY_SCALAR) {
        describe_scalar(description, declared, argument, wants);
    } else if (declared->memory == MEMORY_LOCAL) {
        describe_local(description, declared, argument, wants);
    } else {
        add_size(description, declared, argument, wants);
        add_fill(description, declared->name, &declared->type, argument);
    }
}

static void check_names(const struct description *description, const struct signature *signature,
                        const char *option, const struct settings *given) {
    struct strings names = {0};
    FOR_EACH (declared, signature->arguments)
        strings_add(&names, declared->name);
    char *listed = strings_join(&names, ", ");
    FOR_EACH (setting, *given)
        if (!strings_have(&names, setting->name))
            error_set(description->err, ERROR_USAGE, "--%s %s: %s has no such argument; it has: %s",
                      option, setting->name, signature->kernel, listed);
    free(listed);
    strings_release(&names);
}

static void add_references(const struct description *description, json_t *spec) {
    const struct settings *expected = &description->options->expected;
    if (!expected->count)
        return;
    json_t *references = json_array();
    FOR_EACH (output, *expected) {
        json_t *reference = field_append_object(references);
        field_set_text(reference, "Name", label_of("expected_%s", output->name).text);
        field_set_text(reference, "TargetName", output->name);
        field_set_text(reference, "FillType", "Npy");
        json_object_set_new(reference, "DataSource",
                            kernel_file_path(description, output->value.text));
    }
    json_object_set_new(spec, "ReferenceArguments", references);
}

bool kernel_file_add_arguments(const struct description *description,
                               const struct signature *signature, json_t *spec) {
    const struct kernel_options *options = description->options;
    struct error *err = description->err;
    if (signature->arguments.count != signature->argument_count)
        return FAIL(
            err, ERROR_USAGE,
            "this driver does not tell the arguments of %s; describe them in a problem file",
            signature->kernel);
    check_names(description, signature, "arg", &options->arguments);
    check_names(description, signature, "fill", &options->fills);
    check_names(description, signature, "expect", &options->expected);
    struct wants wants = {0};
    if (!description->global.count)
        want(&wants, label_of("the size of its launch"), label_of("--global X[,Y[,Z]]"));
    json_t *arguments = json_array();
    FOR_EACH (declared, signature->arguments)
        describe(description, declared, field_append_object(arguments), &wants);
    json_object_set_new(spec, "Arguments", arguments);
    if (wants.names.length)
        error_set(err, ERROR_USAGE, "%s needs %s; add: %s", signature->kernel, wants.names.data,
                  wants.options.data);
    text_free(&wants.names);
    text_free(&wants.options);
    add_references(description, spec);
    return !err->kind;
}
