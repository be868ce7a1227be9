"""What an analyst would write with pandas and scikit-learn in place of each option of `eigenlab analyze`.

It writes the large tables and draws nothing, so it does less than `--out` and `--report` do.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.decomposition import PCA

parser = argparse.ArgumentParser()
parser.add_argument("file")
for name in [
    "scale",
    "columns",
    "exclude",
    "missing",
    "apply",
    "encoding",
    "na",
    "convention",
    "flip",
    "out",
    "workbook",
    "report",
]:
    parser.add_argument(f"--{name}")
for name in ("components", "clusters"):
    parser.add_argument(f"--{name}", type=int)
for name in ("json", "full", "varimax"):
    parser.add_argument(f"--{name}", action="store_true")
asked = parser.parse_args()


def read(path):
    chosen = asked.columns and asked.columns.split(",")
    table = pd.read_csv(path, usecols=chosen, encoding=asked.encoding, na_values=asked.na)
    values = table.select_dtypes("number")
    if values.isna().any(axis=None):
        values = values.dropna() if asked.missing == "drop" else values.fillna(values.mean())
    return table, values


def distances(scaled):
    scores = pca.transform(scaled)
    t2 = (scores**2 / pca.explained_variance_).sum(axis=1)
    return scores, t2, ((scaled - pca.inverse_transform(scores)) ** 2).sum(axis=1)


table, values = read(asked.file)
if asked.exclude:
    values = values.drop([int(row) - 1 for row in asked.exclude.split(",")])
scaler = {
    None: preprocessing.StandardScaler(),
    "minmax": preprocessing.MinMaxScaler(),
    "robust": preprocessing.RobustScaler(),
    "unit": preprocessing.Normalizer(),
    "snv": preprocessing.FunctionTransformer(lambda rows: preprocessing.scale(rows, axis=1)),
}[asked.scale]
scaled = scaler.fit_transform(values)
pca = PCA(min(asked.components or 4, *values.shape)).fit(scaled)
printed = {"explained": pca.explained_variance_ratio_, "weights": pca.components_}
if asked.apply:
    placed = distances(scaler.transform(read(asked.apply)[1]))
    printed |= dict(zip(("scores", "t2", "q"), placed, strict=True))
if asked.out or asked.workbook or asked.report:
    scores, t2, q = distances(scaled)
    labels = table.select_dtypes(exclude="number")
    if asked.clusters:
        from sklearn.cluster import KMeans

        labels["cluster"] = KMeans(asked.clusters).fit_predict(scores)
    squares = scores**2
    cos2, contributions = squares / (scaled**2).sum(axis=1)[:, None], squares / squares.sum(axis=0)
    by_row = {"scores": [scores], "outliers": [t2, q], "row_quality": [cos2, contributions]}
    if asked.full:
        by_row |= {"scaled": [scaled], "rebuilt": [scaler.inverse_transform(pca.inverse_transform(scores))]}
    sheets = {name: labels.join(pd.DataFrame(np.column_stack(parts))) for name, parts in by_row.items()}
    sheets["weights"] = pd.DataFrame(pca.components_.T, values.columns)
if asked.out:
    Path(asked.out).mkdir(exist_ok=True)
    for name, sheet in (sheets | {"data": table}).items():
        sheet.to_csv(Path(asked.out, f"{name}.csv"))
if asked.workbook:
    with pd.ExcelWriter(asked.workbook, engine="xlsxwriter") as book:
        for name, sheet in sheets.items():
            sheet.to_excel(book, sheet_name=name)
if asked.report:
    Path(asked.report).write_text(values.iloc[:, :60].describe().to_html() + sheets["weights"][:60].to_html())
print(json.dumps(printed, default=np.ndarray.tolist) if asked.json else printed["explained"])
