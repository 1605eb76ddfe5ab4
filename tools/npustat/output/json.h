/* SPDX-License-Identifier: MIT */
/* JSON through json-c, in which a NULL object is null. */
#ifndef NPUSTAT_OUTPUT_JSON_H
#define NPUSTAT_OUTPUT_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <json-c/json.h>

/* A new object whose first member is "version". */
struct json_object *json_document(int version);

/* Null for NULL. Each byte that is not valid UTF-8 becomes the four characters \xNN. */
struct json_object *json_text(const char *text);
/* Null unless it is finite. */
struct json_object *json_real(double value);
/* Null unless it is @known. */
struct json_object *json_whole(bool known, uint64_t value);

/* These take over @value, and return it. */
struct json_object *json_put(struct json_object *object, const char *key,
			     struct json_object *value);
struct json_object *json_append(struct json_object *array, struct json_object *value);

/* Prints @object as one line of printable ASCII, and frees it. */
void json_print(FILE *out, struct json_object *object);

#endif /* NPUSTAT_OUTPUT_JSON_H */
