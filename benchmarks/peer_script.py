"""What the one-line spec replaces. Takes a CSV file, whose `test` column is 0 or 1, and n_jobs."""

import sys

import pandas as pd
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

table = pd.read_csv(sys.argv[1])
training, test = table[table.test == 0], table[table.test == 1]
degrees = range(1, 21)
search = GridSearchCV(
    make_pipeline(PolynomialFeatures(include_bias=False), LinearRegression()),
    {"polynomialfeatures__degree": degrees},
    scoring="neg_mean_squared_error",
    cv=10,
    n_jobs=int(sys.argv[2]),
).fit(training[["x"]].to_numpy(), training.y.to_numpy())

figure = Figure()
figure.subplots().plot(degrees, -search.cv_results_["mean_test_score"])
figure.savefig("curve.svg")
print(mean_squared_error(test.y, search.predict(test[["x"]].to_numpy())))
