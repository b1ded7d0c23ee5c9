"""Splink on DBLP-ACM, with its usual recipe and no tuning. It runs in an environment of its own.

python splink_dblp_acm.py FOLDER OUT
"""

import sys
from pathlib import Path

import pandas as pd
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink import comparison_library as compare


def prepared(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path).rename(columns={"id": "unique_id"})
    title = table.title.str.lower().str.replace(r"\W+", " ", regex=True).str.strip()
    surnames = [
        [name.split()[-1] for name in authors.lower().split(",") if name.strip()] or None
        for authors in table.authors.fillna("")
    ]
    return table.assign(title=title, surnames=pd.Series(surnames))


def main(folder: Path, out: Path) -> None:
    database = DuckDBAPI()
    tables = [
        database.register(prepared(folder / f"{name}.csv"), dataset_display_name=name)
        for name in ("dblp", "acm")
    ]
    settings = SettingsCreator(
        link_type="link_only",
        comparisons=[
            compare.JaroWinklerAtThresholds("title", [0.95, 0.88, 0.8]),
            compare.ArrayIntersectAtSizes("surnames", [3, 2, 1]),
            compare.ExactMatch("year"),
        ],
        blocking_rules_to_generate_predictions=[block_on("year"), block_on("title")],
    )
    linker = Linker(tables, settings, log_level="ERROR")
    linker.training.estimate_probability_two_random_records_match([block_on("title", "year")], recall=0.8)
    linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=0)
    for column in ("year", "title"):
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(column))
    found = linker.inference.predict(threshold_match_probability=0.5).as_pandas_dataframe()
    ends = found[["unique_id_l", "unique_id_r"]].to_numpy(copy=True)
    is_turned = (found.source_dataset_l == "acm").to_numpy()
    ends[is_turned] = ends[is_turned, ::-1]
    pd.DataFrame(ends, columns=["source", "target"]).assign(weight=found.match_weight).to_csv(
        out, index=False
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
