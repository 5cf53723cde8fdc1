"""Every case of the study, by the table that it belongs to."""

from dataclasses import replace

from benchmarks.coverage.populations import Classes, Grouped, Numbers, Ordered
from benchmarks.coverage.refitted import Refitted
from benchmarks.coverage.scored import Counted, Scored

EVEN = Classes((0.5, 0.5), 1.5)
EASY = Classes((0.5, 0.5), 3.3)
RARE = Classes((0.95, 0.05), 2.3)
FAINT = Classes((0.95, 0.05), 0.8)
THREE = Classes((1 / 3,) * 3, 2.0)
UNEVEN = Classes((0.5, 0.25, 0.15, 0.06, 0.04), 3.0)
RAGGED = Grouped((2, 5, 8, 25), 0.5)
COPIES = Grouped((1, 1, 1, 2, 5), 1.0)

BINARY = "error balanced-accuracy precision recall f1 auc average-precision log-loss brier"
MACRO = "precision recall specificity f1 auc average-precision"
RANKS = "auc average-precision"


def three(family):
    pairs = (("a", "x"), ("twin", "z"), ("worse", "w"))
    return "; ".join(f"model {name} = {family} from s, {feature}" for name, feature in pairs)


def and_corrected_t(case):
    return case, replace(case, metrics=case.metrics.split()[0], method="corrected-t")


LINEAR, LOGISTIC = "model a = linear", "model a = logistic lambda 1"
LINEARS, LOGISTICS = three("linear"), three("logistic lambda 1")

TABLES = {
    "counts": [
        Counted("5% against 20%, n=30", 0.05, 0.2, 30),
        Counted("30% against 50%, n=40", 0.3, 0.5, 40),
        Counted("1% against 2%, n=2000", 0.01, 0.02, 2000),
        Counted("5% against 95%, n=30", 0.05, 0.95, 30),
    ],
    "numbers": [
        Scored("normal, n=10", Numbers(), 10, "mse"),
        Scored("normal, n=20", Numbers(), 20, "mse rmse mae r2"),
        Scored("normal, n=100", Numbers(), 100, "mse r2"),
        Scored("normal, n=2000", Numbers(), 2000, "mse r2"),
        Scored("t5, n=20", Numbers("t5"), 20, "mse mae r2"),
        Scored("t5, n=200", Numbers("t5"), 200, "mse r2"),
        Scored("exponential, n=50", Numbers("skewed"), 50, "mse mae r2"),
        Scored("exponential, n=500", Numbers("skewed"), 500, "mse"),
        Scored("lognormal, n=50", Numbers("lognormal"), 50, "mse mae"),
        Scored("lognormal, n=2000", Numbers("lognormal"), 2000, "mse"),
        Scored("t3, n=200", Numbers("t3"), 200, "mse mae"),
        Scored("1% outliers, n=100", Numbers("outliers"), 100, "mse"),
    ],
    "two-classes": [
        Scored("even, n=20", EVEN, 20, BINARY),
        Scored("even, n=200", EVEN, 200, "error f1 " + RANKS),
        Scored("easy, n=50", EASY, 50, "error f1 log-loss brier " + RANKS),
        Scored("easy, n=300", EASY, 300, "log-loss " + RANKS),
        Scored("5% positive, n=200", RARE, 200, BINARY),
        Scored("5% positive, n=2000", RARE, 2000, "f1 " + RANKS),
        Scored("5% positive, faint, n=400", FAINT, 400, RANKS),
    ],
    "many-classes": [
        Scored("3 classes, n=15", THREE, 15, "f1"),
        Scored("3 classes, n=60", THREE, 60, MACRO),
        Scored("5 uneven classes, n=300", UNEVEN, 300, MACRO),
    ],
    "groups": [
        Scored("normal, 10 groups", Numbers(), 10, "mse r2", RAGGED),
        Scored("normal, 50 groups", Numbers(), 50, "mse r2", RAGGED),
        Scored("even, 10 groups", EVEN, 10, "error f1 balanced-accuracy " + RANKS, RAGGED),
        Scored("5% positive, 50 groups", RARE, 50, "recall f1 " + RANKS, RAGGED),
        Scored("3 classes, 20 groups", THREE, 20, "f1 auc", RAGGED),
        Scored("even, 100 sets of copies", EVEN, 100, "error auc", COPIES),
    ],
    "time": [
        Scored("normal, ρ=0.7, n=200", Numbers(), 200, "mse r2", Ordered(0.7)),
        Scored("normal, ρ=0.95, n=50", Numbers(), 50, "mse", Ordered(0.95)),
        Scored("normal, ρ=0.95, n=1000", Numbers(), 1000, "mse", Ordered(0.95)),
        Scored("even, ρ=0.7, n=200", EVEN, 200, "error f1 " + RANKS, Ordered(0.7)),
    ],
    "cross-validation": [
        *and_corrected_t(Refitted("linear, n=30", LINEAR, 30, "r2 mse")),
        *and_corrected_t(Refitted("linear, faint, n=200", LINEAR, 200, "r2", strength=0.1)),
        Refitted("linear, exponential, n=100", LINEAR, 100, "mse r2", noise="skewed"),
        Refitted("linear, n=2000", LINEAR, 2000, "mse r2"),
        Refitted("logistic, n=60", LOGISTIC, 60, "auc error f1", 1, "logistic"),
        *and_corrected_t(
            Refitted("logistic, 6% positive, n=250", LOGISTIC, 250, RANKS, 3.5, "logistic", -7.2)
        ),
        Refitted("linear, 30 groups", LINEAR, 30, "mse r2", rows=RAGGED),
        Refitted("logistic, 30 groups", LOGISTIC, 30, "error auc", 1.5, "logistic", rows=RAGGED),
        Refitted("linear, ρ=0.7, n=200", LINEAR, 200, "mse r2", rows=Ordered(0.7)),
        Refitted(
            "logistic, ρ=0.7, n=200", LOGISTIC, 200, "error auc", 1.5, "logistic", rows=Ordered(0.7)
        ),
    ],
    "selection": [
        Refitted("three linear, n=300", LINEARS, 300, "mse r2"),
        Refitted("three logistic, n=400", LOGISTICS, 400, "auc error", 2, "logistic"),
        Refitted("three linear, 30 groups", LINEARS, 30, "mse", rows=RAGGED),
        Refitted("three linear, ρ=0.7, n=300", LINEARS, 300, "mse", rows=Ordered(0.7)),
        Refitted("degree 1..8, n=40", "model a = poly degree 1..8 from s", 40, "mse"),
        Refitted("degree 1..8, n=200", "model a = poly degree 1..8 from s", 200, "mse"),
        Refitted(
            "λ on noise, n=60",
            "model a = logistic lambda [0.1, 10, 1000]",
            60,
            "error",
            0,
            "logistic",
        ),
    ],
}
