import pandas as pd

import reportgen


def test_report_is_written_when_a_diagnostic_stops_applying_without_the_flagged_row(tmp_path):
    # Without the outlier, y has too few distinct values for the check of a pile-up.
    y = [1] * 24 + [2, 1, 3, 2, 4, 1, 2, 3, 5, 2, 4, 3, 5, 4, 5, 40]
    pd.DataFrame({"x": range(len(y)), "y": y}).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "a.yaml").write_text("{data: a.csv, response: y, predictor: x}", "utf-8")
    (directory,) = reportgen.run(tmp_path / "a.yaml", out=tmp_path / "out", formats=["md"])
    assert '"pile_up"' in (directory / "results.json").read_text("utf-8")
