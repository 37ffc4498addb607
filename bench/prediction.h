/* The model of model.h, fed with the rates of this machine. Collective. */
#ifndef BENCH_PREDICTION_H
#define BENCH_PREDICTION_H

#include <jansson.h>

#include "settings.h"

/* Strong scaling, with the best grid for each count of nodes. */
json_t *predict_scaling(const bench_settings *settings);

/* The best few grids of the launch's ranks, each predicted and then measured. */
json_t *check_prediction(const bench_settings *settings);

#endif
