"""The sweeps and their peers. A table is a quarter larger than its training rows."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegressionCV, RidgeCV
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from benchmarks import tables
from benchmarks.race import race

TREES = range(10, 201, 10)
SQUARED_ERROR = "neg_mean_squared_error"


class LeaveOneOutSearch(BaseEstimator):
    """A loop over `cross_val_score`. With so many fits GridSearchCV takes far longer."""

    def __init__(self, degrees, n_jobs=None):
        self.degrees, self.n_jobs = degrees, n_jobs

    def fit(self, x, y):
        def score(degree):
            powers = PolynomialFeatures(degree, include_bias=False).fit_transform(x)
            settings = {"cv": LeaveOneOut(), "scoring": SQUARED_ERROR, "n_jobs": self.n_jobs}
            return cross_val_score(LinearRegression(), powers, y, **settings).mean()

        self.best_ = polynomial(max(self.degrees, key=score)).fit(x, y)
        return self

    def predict(self, x):
        return self.best_.predict(x)


def searched(spec, table, models, grid, scoring=SQUARED_ERROR):
    """Against GridSearchCV over each of `models`, a dict by name."""

    def settings(folds, jobs):
        return {
            name: GridSearchCV(model, grid, scoring=scoring, cv=folds, n_jobs=jobs)
            for name, model in models.items()
        }

    return race(spec, table, "GridSearchCV", settings)


def polynomial(degree=1):
    return make_pipeline(PolynomialFeatures(degree, include_bias=False), LinearRegression())


def poly(rng, _):
    grid = {"polynomialfeatures__degree": range(1, 21)}
    return searched("model poly degree 1..20", tables.curve(rng, 125_000), {"": polynomial()}, grid)


def loocv(rng, _):
    return race(
        "model poly degree 1..10; select by loocv",
        tables.curve(rng, 2_500),
        "`cross_val_score`",
        lambda folds, jobs: {"": LeaveOneOutSearch(range(1, 11), jobs)},
    )


def ridge(rng, _):
    return race(
        "model ridge lambda 1e-2..1e5 log 50",
        tables.plane(rng, 125_000, 100),
        "RidgeCV, leave-one-out",
        lambda folds, jobs: {"": RidgeCV(np.geomspace(1e-2, 1e5, 50))},
    )


def lasso(rng, _):
    penalties = np.geomspace(1e-4, 1, 50)
    return race(
        "model lasso lambda 1e-4..1 log 50",
        tables.plane(rng, 125_000, 100),
        "LassoCV",
        lambda folds, jobs: {"": LassoCV(alphas=penalties, cv=folds, n_jobs=jobs)},
    )


def logistic(rng, _):
    def settings(folds, jobs):
        return {
            solver: LogisticRegressionCV(
                alphas=np.geomspace(1e4, 1e-2, 20),
                l1_ratios=[0],
                cv=folds,
                scoring="neg_log_loss",
                solver=solver,
                n_jobs=jobs,
                use_legacy_attributes=False,
            )
            for solver in ("lbfgs", "newton-cholesky")
        }

    spec = "metric log-loss; model logistic lambda 1e-2..1e4 log 20"
    return race(spec, tables.plane(rng, 62_500, 30, classes=2), "LogisticRegressionCV", settings)


def knn(rng, _):
    models = {name: KNeighborsRegressor(algorithm=name) for name in ("brute", "kd_tree")}
    grid = {"n_neighbors": range(1, 51)}
    return searched("model knn k 1..50", tables.hills(rng, 12_500, 10), models, grid)


def tree(rng, _):
    models, grid = {"": DecisionTreeRegressor(random_state=0)}, {"max_depth": range(1, 21)}
    return searched("model tree depth 1..20", tables.hills(rng, 12_500, 10), models, grid)


def boosting(rng, _):
    model = HistGradientBoostingRegressor(max_depth=3, early_stopping=False)
    spec, table = "model boosting rounds 10..200 step 10", tables.hills(rng, 12_500, 10)
    return searched(spec, table, {"histograms": model}, {"max_iter": TREES})


def forest(rng, _):
    spec = "metric log-loss; model forest trees 10..200 step 10"
    table = tables.hills(rng, 12_500, 10, classes=2)
    models = {"": RandomForestClassifier(random_state=0)}
    return searched(spec, table, models, {"n_estimators": TREES}, "neg_log_loss")


def mlp(rng, _):
    # A longer step than the default makes the peer quicker, and no worse.
    network = MLPRegressor(learning_rate_init=0.01, alpha=0.1, max_iter=1000, random_state=0)
    models = {"": make_pipeline(StandardScaler(), network)}
    grid = {"mlpregressor__hidden_layer_sizes": [(8,), (32,)]}
    return searched("model mlp width [8, 32]", tables.hills(rng, 2_500, 10), models, grid)


def estimator(rng, _):
    spec = 'model estimator "sklearn.svm.SVR" C [0.1, 1, 10]'
    models, grid = {"": make_pipeline(StandardScaler(), SVR())}, {"svr__C": [0.1, 1, 10]}
    return searched(spec, tables.hills(rng, 2_500, 10), models, grid)
