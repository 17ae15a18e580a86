"""From a CSV of sales to quantile orders with mlforecast and LightGBM. It runs in the peers' environment.

    python mlforecast_side.py DAYS TREES QUANTILE SALES.csv LATER.csv

It prints its CPU seconds up to the orders for the day after SALES.csv. Then come those orders, and the same
model's orders for each next day as the sales of LATER.csv arrive.
"""

import sys
import time

import pandas as pd
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import RollingMean, RollingStd, SeasonalRollingMean
from mlforecast.target_transforms import LocalStandardScaler

LEARNING_RATES = {100: 0.1, 30: 0.25, 15: 0.4}  # by the number of trees
LONGEST_WINDOW = 112


def read(path: str) -> pd.DataFrame:
    sales = pd.read_csv(path, engine="pyarrow", dtype={"product": "category"}, parse_dates=["date"])
    sales = sales.astype({"sold": "float32", "date": "datetime64[ns]"})
    return sales.rename(columns={"product": "unique_id", "date": "ds", "sold": "y"})


def main(days: int, trees: int, quantile: str, sales: str, later: str) -> None:
    """The inputs are those that dflboard builds: lags, recent means, a spread, and the calendar."""
    options = {"n_estimators": trees, "learning_rate": LEARNING_RATES[trees]}
    model = LGBMRegressor(objective="quantile", alpha=float(quantile), n_jobs=1, verbose=-1, **options)
    forecast = MLForecast(
        {"order": model},
        freq="D",
        lags=[1, 2, 7, 14, 21, 28],
        lag_transforms={
            1: [RollingMean(7), RollingMean(28), RollingMean(LONGEST_WINDOW), RollingStd(56)],
            7: [SeasonalRollingMean(7, 4), SeasonalRollingMean(7, 13)],
        },
        date_features=["dayofweek", "month"] if days >= 365 else ["dayofweek"],
        target_transforms=[LocalStandardScaler()],
    )
    past = read(sales)
    past = past[past["ds"] > past["ds"].max() - pd.Timedelta(days=days + LONGEST_WINDOW)]
    orders = [forecast.fit(past).predict(1)]
    print(time.process_time())
    for _, day in read(later).groupby("ds"):
        forecast.update(day)
        orders.append(forecast.predict(1))
    pd.concat(orders).set_axis(["item", "instance", "decision"], axis=1).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:])
