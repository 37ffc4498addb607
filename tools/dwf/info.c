#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "commands.h"
#include "gauge_file.h"
#include "text_file.h"

static const char *const verdict_names[] = {"not checked", "passed", "failed"};

typedef struct su3_distance {
    double unitarity, determinant;
} su3_distance;

static json_t *record_check(json_t *stored, json_t *computed, dwf_verdict verdict)
{
    return json_pack("{so so ss}", "stored", stored, "computed", computed, "verdict",
                     verdict_names[verdict]);
}

static json_t *record_checks(const dwf_read_report *found)
{
    char stored[CHECKSUM_TEXT_SIZE], computed[CHECKSUM_TEXT_SIZE];
    const dwf_file_info *stated = &found->file;
    json_t *checksum = record_check(json_string(checksum_text(&stated->checksum, stored)),
                                    json_string(checksum_text(&found->checksum, computed)),
                                    found->checksum_verdict);
    json_t *plaquette = record_check(record_number(stated->plaquette),
                                     record_number(found->plaquette), found->plaquette_verdict);
    json_t *link_trace = record_check(record_number(stated->link_trace),
                                      record_number(found->link_trace), found->link_trace_verdict);
    return json_pack("{so so so s{ss}}", "checksum", checksum, "plaquette", plaquette, "link_trace",
                     link_trace, "links", "verdict", verdict_names[found->links_verdict]);
}

static json_t *record_labels(const dwf_gauge_labels *labels)
{
    return json_pack("{sI so so so}", "sequence_number", (json_int_t)labels->sequence_number,
                     "ensemble_id", record_text(labels->ensemble_id), "ensemble_label",
                     record_text(labels->ensemble_label), "logical_name",
                     record_text(labels->logical_name));
}

static void print_json(const gauge_file *file, su3_distance distance)
{
    const dwf_read_report *found = &file->report;
    const dwf_file_info *stated = &found->file;
    json_t *record = new_record("dwf info");
    record_extend(record, record_gauge_file(file));
    record_extend(record, json_pack("{ss ss si si sI}", "precision",
                                    precision_names[stated->precision], "byte_order",
                                    stated->big_endian ? "big" : "little", "rows", stated->rows,
                                    "fields", stated->fields, "bytes", (json_int_t)stated->bytes));
    json_object_set_new(record, "checks", record_checks(found));
    json_object_set_new(record, "su3_distance",
                        json_pack("{so so}", "unitarity", record_number(distance.unitarity),
                                  "determinant", record_number(distance.determinant)));
    json_object_set_new(record, "negative_links", json_integer(found->negative_links));
    json_object_set_new(record, "zero_links", json_integer(found->zero_links));
    json_object_set_new(record, "labels", record_labels(&stated->labels));
    print_record(record);
    json_decref(record);
}

static void print_label(const char *name, const char *text)
{
    char *shown = printable(text);
    if (*shown)
        print("%-16s%s\n", name, shown);
    free(shown);
}

static void print_mean(const char *name, double computed, double stated, dwf_verdict verdict)
{
    if (isnan(stated))
        print("%-16s%.15g (the file states none)\n", name, computed);
    else
        print("%-16s%.15g (the file states %.15g: %s)\n", name, computed, stated,
              verdict_names[verdict]);
}

static void print_table(const gauge_file *file, su3_distance distance)
{
    const dwf_read_report *found = &file->report;
    const dwf_file_info *stated = &found->file;
    const int *dims = stated->dims;
    char stored[CHECKSUM_TEXT_SIZE], computed[CHECKSUM_TEXT_SIZE];
    print_label("file", file->path);
    print("format          %s, %s endian, %d rows of each link, %" PRId64 " bytes\n",
          dwf_file_format_name(stated->format), stated->big_endian ? "big" : "little", stated->rows,
          stated->bytes);
    print("lattice         %dx%dx%dx%d\n", dims[0], dims[1], dims[2], dims[3]);
    print("precision       %s\n", precision_names[stated->precision]);
    print("checksum        %s (the file states %s: %s)\n",
          checksum_text(&found->checksum, computed), checksum_text(&stated->checksum, stored),
          verdict_names[found->checksum_verdict]);
    print_mean("plaquette", found->plaquette, stated->plaquette, found->plaquette_verdict);
    print_mean("link_trace", found->link_trace, stated->link_trace, found->link_trace_verdict);
    print("su3_distance    %.1e in U U^+ - 1, %.1e in det U - 1\n", distance.unitarity,
          distance.determinant);
    for (int mu = 0; mu < 4; mu++)
        if (found->folded_sign[mu])
            print("folded_sign     the links are antiperiodic in %c\n", "xyzt"[mu]);
    if (stated->labels.sequence_number)
        print("sequence_number %" PRId64 "\n", stated->labels.sequence_number);
    print_label("ensemble_id", stated->labels.ensemble_id);
    print_label("ensemble_label", stated->labels.ensemble_label);
    print_label("logical_name", stated->labels.logical_name);
}

int run_info(int argc, char **argv)
{
    gauge_input input = {.read.as_stored = true};
    bool json = false;
    const option_spec options[] = {
        json_option(&json), lattice_option(&input), ignore_checks_option(&input), {0}};
    const command info = {
        .name = "dwf info",
        .operands = "FILE",
        .min_operands = 1,
        .max_operands = 1,
        .about =
            "Reads a NERSC, ILDG, SciDAC, MILC or openQCD gauge file, verifies its checksum and\n"
            "plaquette, and describes the links as they are stored.\n",
        .examples = "  dwf info ckpoint_lat.500\n"
                    "  dwf info bare.ildg --lattice 8x8x8x8 --json\n",
        .options = options};
    invocation run = program_start(&info, argc, argv);

    gauge_file file;
    su3_distance distance;
    int code = load_gauge_file(&file, run.operands[0], &input, &run.lattice);
    if (!code)
        code =
            report(dwf_gauge_su3_distance(file.gauge, &distance.unitarity, &distance.determinant));
    if (!code)
        (json ? print_json : print_table)(&file, distance);
    dwf_gauge_destroy(file.gauge);
    return code;
}
