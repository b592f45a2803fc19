"""The keys of the stored JSON files are a file format, independent of the field names."""

import json
from pathlib import Path

CONFIG = "data: data.csv\nresponse: y\npredictor: x\nby: g\n"


def read_json(path):
    return json.loads(Path(path).read_bytes())


def join_keys(record):
    return " ".join(record)


def test_stored_keys_are_stable(project):
    project.run_batch(CONFIG, formats=["html"])
    summary = read_json("out/s-a/.summary.json")
    statistics = summary["numbers"]
    assert (
        join_keys(summary) == "config fingerprint formats files notes title finding numbers sources"
    )
    assert join_keys(summary["sources"]) == "config_path config_digest data_path data_digest"
    assert join_keys(statistics) == (
        "n r2 confidence verdicts headline measure standardised others trace"
    )
    assert join_keys(statistics["headline"]) == "name estimate se low high p"
    assert join_keys(statistics["measure"]) == (
        "kind model link label preposition null unitless "
        "response predictors parameter adjusted setting"
    )
    assert join_keys(statistics["measure"]["response"]) == (
        "label unit transform power level reference"
    )
    assert join_keys(statistics["trace"]) == "axes origin partial x y"

    index = read_json("out/.index.json")
    assert join_keys(index) == "fingerprint files rows notes inputs has_shareable_causes"
    assert join_keys(index["rows"][0]) == "name config state cause about style combine"
    assert join_keys(index["rows"][0]["about"]) == "label data response group grouping family"
    assert join_keys(index["inputs"]) == "asked configs"
    assert join_keys(index["inputs"]["configs"][0]) == "name digest data templates"


def test_index_names_scale_with_or_without_stored_link(project):
    project.write_file("counts.csv", "x,y\n" + "".join(f"{x},{x + x % 3}\n" for x in range(20)))
    project.write_file("t.yaml", "data: counts.csv\nresponse: y\npredictor: x\nmodel: poisson")
    project.run_batch(CONFIG.replace("by: g", ""), ("s.yaml", "t.yaml"), ["html"])
    index_path = Path("out/index.html")
    assert index_path.read_text("utf-8").count("Slope of y on x, log scale") == 1

    summary = read_json("out/t/.summary.json")
    assert summary["numbers"]["measure"].pop("link") == "log"
    project.write_file("out/t/.summary.json", json.dumps(summary))
    index_path.unlink()
    project.run_batch(formats=["html"])
    assert index_path.read_text("utf-8").count("Slope of y on x, log scale") == 1
