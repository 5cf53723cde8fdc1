"""Each job beside the peer that a user would otherwise reach for."""

from functools import partial

from benchmarks import jobs, page, sweeps

HEADER = ("Work", "Peer", "evalspec", "Peer's time", "Ratio", "Goal", "Our error ÷ peer's")
# Beyond this, our choice does not count as equally good.
WORST_ERROR = 1.03


def cells(race, goal, rng, folder):
    found = race(rng, folder)
    ratio = found.theirs / found.ours
    return (
        found.peer,
        page.duration(found.ours),
        page.duration(found.theirs),
        page.marked(page.times(ratio), ratio >= goal),
        f"{goal}×",
        page.marked(f"{found.errors:.3f}", found.errors <= WORST_ERROR),
    )


_RACES = {
    "`poly degree 1..20`, 100,000 × 1": (sweeps.poly, 30),
    "`ridge`, 50 values, 100,000 × 100": (sweeps.ridge, 8),
    "`lasso`, 50 values, 100,000 × 100": (sweeps.lasso, 8),
    "`logistic`, 20 values, 50,000 × 30": (sweeps.logistic, 3),
    "`knn k 1..50`, 10,000 × 10": (sweeps.knn, 12),
    "`tree depth 1..20`, 10,000 × 10": (sweeps.tree, 8),
    "`boosting rounds 10..200 step 10`, 10,000 × 10": (sweeps.boosting, 6),
    "`forest trees 10..200 step 10`, 10,000 × 10": (sweeps.forest, 6),
    "`mlp width [8, 32]`, 2,000 × 10": (sweeps.mlp, 1),
    "`estimator` (SVR), 3 values, 2,000 × 10": (sweeps.estimator, 1),
    "`poly degree 1..10` by `loocv`, 2,000 × 1": (sweeps.loocv, 200),
    "The whole command, one-line spec, 392 rows": (partial(jobs.whole_command, 392), 2),
    "The whole command, one-line spec, 1,000,000 rows": (partial(jobs.whole_command, 10**6), 10),
    "Two sets of 1,000,000 saved predictions": (jobs.saved_predictions, 2),
    "`bias-variance`, `poly degree 1..20`, 400 rows": (partial(jobs.bias_variance, False), 20),
    "The same `bias-variance`": (partial(jobs.bias_variance, True), 20),
}
ROWS = {label: partial(cells, *race) for label, race in _RACES.items()}
