// Which drivers a machine has, found without loading any.
#pragma once

#include "model/field.h"

enum { DRIVERS_MOST = 64 };

// An array of objects:
//   icd      the library, as a loader would be given it; null if the .icd file names none
//   origin   the .icd file, OCL_ICD_VENDORS, OCL_ICD_FILENAMES, --icd or preloaded
//   message  why the .icd file could not be read
// `extra` lists the libraries or .icd files of --icd.
json_t *drivers_list(const json_t *extra);

// The folder of .icd files that is in force.
const char *drivers_vendors_folder(void);
