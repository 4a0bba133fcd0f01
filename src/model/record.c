#include "model/record.h"

#include "model/status.h"

json_t *record_to_json(const struct member *members, const void *record) {
    json_t *object = json_object();
    for (const struct member *member = members; member->key; member++) {
        const void *at = (const char *)record + member->offset;
        switch (member->type) {
        case MEMBER_TEXT:
            field_set_text(object, member->key, at);
            break;
        case MEMBER_INT:
            field_set_int(object, member->key, *(const int64_t *)at);
            break;
        case MEMBER_SIZE:
            field_set_size(object, member->key, *(const uint64_t *)at);
            break;
        case MEMBER_REAL:
            field_set_real(object, member->key, *(const double *)at);
            break;
        case MEMBER_FLAG:
            field_set_flag(object, member->key, *(const bool *)at);
            break;
        case MEMBER_STATUS:
            field_set_text(object, member->key, status_name(*(const enum status *)at));
            break;
        case MEMBER_JSON: {
            json_t *value = *(json_t *const *)at;
            json_object_set(object, member->key, value ? value : json_null());
        }
        }
    }
    return object;
}

void record_from_json(const struct member *members, void *record, const json_t *object) {
    for (const struct member *member = members; member->key; member++) {
        void *at = (char *)record + member->offset;
        switch (member->type) {
        case MEMBER_TEXT:
            text_copy(at, member->size, field_text(object, member->key));
            break;
        case MEMBER_INT:
            *(int64_t *)at = field_int(object, member->key);
            break;
        case MEMBER_SIZE:
            *(uint64_t *)at = field_size(object, member->key);
            break;
        case MEMBER_REAL:
            *(double *)at = field_real(object, member->key);
            break;
        case MEMBER_FLAG:
            *(bool *)at = field_flag(object, member->key);
            break;
        case MEMBER_STATUS:
            *(enum status *)at = status_of(object);
            break;
        case MEMBER_JSON: {
            json_t *value = json_object_get(object, member->key);
            *(json_t **)at = json_is_null(value) ? NULL : json_incref(value);
        }
        }
    }
}

void record_release(const struct member *members, void *record) {
    for (const struct member *member = members; member->key; member++)
        if (member->type == MEMBER_JSON) {
            json_t **at = (void *)((char *)record + member->offset);
            json_decref(*at);
            *at = NULL;
        }
}
