import pytest

from trio_arena.check.pages import feedback_page, program_page
from trio_arena.check.results import CaseResult, Moment, Report


@pytest.mark.parametrize("page", [feedback_page, program_page])
@pytest.mark.parametrize("verdict", ["fail", "pass"])
def test_a_page_that_shows_a_transcript_says_how_to_read_it(page, verdict):
    sent = Moment(seconds=0, who="server", arrow=">", text="hi")
    case = CaseResult(id="p2p-01", title="It answers", verdict=verdict, transcript=(sent,))
    html = page(Report(protocol="p2p", subject="ann", cases=(case,)))
    assert ("<code>&gt;</code> went to your program" in html) == (verdict == "fail")
