// The field numbers of pprof's profile.proto, for its writer and its reader. A field that names a
// text holds an index into the table of strings, whose first is empty. Ids are never 0.
#pragma once

enum pprof_profile_field {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE,
    PPROF_MAPPING,
    PPROF_LOCATION,
    PPROF_FUNCTION,
    PPROF_STRING,
    PPROF_DROP_FRAMES,
    PPROF_KEEP_FRAMES,
    PPROF_TIME_NS,
    PPROF_DURATION_NS,
    PPROF_PERIOD_TYPE,
    PPROF_PERIOD,
    PPROF_COMMENT,
    PPROF_DEFAULT_TYPE,
    PPROF_DOC_URL,
    PPROF_FIELD_END
};

enum pprof_type_field { PPROF_TYPE_NAME = 1, PPROF_TYPE_UNIT };

// Its locations go from the leaf to the root, and it has a value for each sample type.
enum pprof_sample_field { PPROF_SAMPLE_LOCATION = 1, PPROF_SAMPLE_VALUE, PPROF_SAMPLE_LABEL };

enum pprof_label_field { PPROF_LABEL_KEY = 1, PPROF_LABEL_TEXT, PPROF_LABEL_NUMBER };

enum pprof_mapping_field {
    PPROF_MAPPING_ID = 1,
    PPROF_MAPPING_START,
    PPROF_MAPPING_LIMIT,
    PPROF_MAPPING_OFFSET,
    PPROF_MAPPING_FILE,
    PPROF_MAPPING_BUILD_ID,
    PPROF_MAPPING_HAS_FUNCTIONS,
    PPROF_MAPPING_HAS_FILES,
    PPROF_MAPPING_HAS_LINES,
    PPROF_MAPPING_HAS_INLINES,
};

// Its lines go from the innermost inlined function to the one that holds the code.
enum pprof_location_field {
    PPROF_LOCATION_ID = 1,
    PPROF_LOCATION_MAPPING,
    PPROF_LOCATION_ADDRESS,
    PPROF_LOCATION_LINE,
};

enum pprof_line_field { PPROF_LINE_FUNCTION = 1, PPROF_LINE_NUMBER };

enum pprof_function_field {
    PPROF_FUNCTION_ID = 1,
    PPROF_FUNCTION_NAME,
    PPROF_FUNCTION_SYMBOL,
    PPROF_FUNCTION_FILE,
    PPROF_FUNCTION_LINE,
};
