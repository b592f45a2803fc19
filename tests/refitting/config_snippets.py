"""Apply a report's recommended snippets as a user would: by editing the config's text."""

import html
import json
import re

import yaml

import reportgen
from tests.proofreading import check_report_text, extract_passages

SNIPPET_PATTERN = re.compile(r"<pre[^>]*>(.*?)</pre>.*?<p[^>]*>((?:Add this|Delete) .*?)</p>", re.S)


def extract_config_snippets(page):
    """Return each config snippet in `page`, with the keys that must be deleted first."""
    return [
        (
            html.unescape(re.sub(r"<[^>]+>", "", lines)),
            re.findall(r"<code>(\w+)</code>", instructions),
        )
        for lines, instructions in SNIPPET_PATTERN.findall(page)
    ]


def apply_config_snippet(config, lines, deleted_keys):
    for key in deleted_keys:
        config, count = re.subn(rf"^{key}:.*\n([ -].*\n)*", "", config, flags=re.M)
        assert count == 1, f"told to delete {key}, which the config lacks"
    return f"{config}{lines}\n"


class Study:
    def __init__(self, directory, frame, **options):
        frame.to_csv(directory / "data.csv", index=False)
        self.directory = directory
        self.run(yaml.safe_dump({"data": "data.csv", "response": "y", "predictor": "x"} | options))

    def run(self, config, formats="html"):
        self.config = config
        (self.directory / "study.yaml").write_text(config, encoding="utf-8")
        [output_directory] = reportgen.run(
            self.directory / "study.yaml", out=self.directory / formats, formats=formats
        )
        self.results = json.loads((output_directory / "results.json").read_text(encoding="utf-8"))
        if formats == "html":
            self.page = (output_directory / "report.html").read_text(encoding="utf-8")
            self.text = " ".join(extract_passages(self.page))
            check_report_text(self.page)

    def apply_snippet(self, index=0):
        self.run(
            apply_config_snippet(self.config, *extract_config_snippets(self.page)[index]),
            formats="json",
        )
        return yaml.safe_load(self.config)

    @property
    def flags(self):
        verdicts = self.results["verdicts"].items()
        return {name for name, level in verdicts if level in ("concern", "violated")}
