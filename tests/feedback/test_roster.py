import pytest

from reportgen.errors import ReportError
from reportgen.feedback.reading.structure import StructuredText
from reportgen.feedback.records import SubmissionRecord
from reportgen.feedback.roster import match_roster, read_roster

MOODLE = "First name,Last name,ID number,Email address\nAa,Bb,7,a@example.org\nCc,Dd,8,\n"
BLACKBOARD = '"Last Name"\t"First Name"\t"Username"\t"Student ID"\n"Bb"\t"Aa"\t"ab1"\t"7"\n'
BRIGHTSPACE = "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#7,#ab1,Bb,Aa,#\n"


@pytest.mark.parametrize(
    ("content", "submitter", "expected_id"),
    [
        (MOODLE.encode("utf-8-sig"), ("8", "Aa Bb", "moodle"), "Aa Bb"),
        (MOODLE.replace(",", ";").encode(), ("8", "", None), "Cc Dd"),
        (BLACKBOARD.encode("utf-16"), ("ab1", "", "blackboard"), "ab1"),
        (BRIGHTSPACE.encode(), ("404", "Bb, Aa", "brightspace"), "Aa Bb"),
        (b"Bb, Aa\r\nDd, Cc\r\n", ("aa-bb", "", None), "Bb, Aa"),
        (b"Name,Email\nAa Bb,a@example.org\nAa Bb,b@example.org", ("8", "Aa Bb", "moodle"), None),
    ],
    ids=["moodle", "id_number", "blackboard", "brightspace", "lines", "namesakes"],
)
def test_submission_is_matched_with_exported_roster(tmp_path, content, submitter, expected_id):
    (tmp_path / "roster.csv").write_bytes(content)
    record = SubmissionRecord(*submitter, (), (), StructuredText(), {})
    matches = match_roster(read_roster(tmp_path / "roster.csv"), [record])
    assert [entry.id for entry in matches.values()] == ([expected_id] if expected_id else [])


@pytest.mark.parametrize(
    ("text", "message"), [("", "must name 1 to"), ("Vorname,Nachname,Gruppe\na,b,c", "in English")]
)
def test_unusable_roster_is_rejected(tmp_path, text, message):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(ReportError, match=message):
        read_roster(tmp_path / "roster.csv")
