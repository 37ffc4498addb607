/* The cases of the self-test. The build makes their definition from tests/cases/. */
#ifndef TOOL_BUILTIN_CASES_H
#define TOOL_BUILTIN_CASES_H

typedef struct builtin_case {
    const char *name, *text;
} builtin_case;

/* The last one has no name. */
extern const builtin_case builtin_cases[];

#endif
