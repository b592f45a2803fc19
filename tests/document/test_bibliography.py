from pathlib import Path

import reportgen

CONFIG = Path(__file__).parents[2] / "configs" / "minimal.yaml"


def test_doi_is_in_the_reference_list_and_in_bibtex(tmp_path):
    (directory,) = reportgen.run(CONFIG, out=tmp_path, formats=["html", "tex"])
    doi = "10.1093/biomet/52.3-4.591"
    assert f"https://doi.org/{doi}" in (directory / "report.html").read_text("utf-8")
    assert f"doi = {{{doi}}}" in (directory / "references.bib").read_text("utf-8")
