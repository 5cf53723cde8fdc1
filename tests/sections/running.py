"""Run a spec, and read its results."""

import evalspec

SINE = "simulate 60 rows x ~ uniform(0, 1), y ~ normal(sin(2 * pi * x), 0.3); predict y"


def stored(spec, data=None, **options):
    return evalspec.run(spec, data, **{"jobs": 1, "cache": False} | options).to_dict()


def column(results, model, key):
    return [candidate[key] for candidate in results["models"][model]["candidates"]]
