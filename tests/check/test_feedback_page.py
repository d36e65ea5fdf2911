import pytest

from trio_arena.check.pages import feedback_page, program_page
from trio_arena.check.results import CaseResult, Moment, Report


@pytest.mark.parametrize("page", [feedback_page, program_page])
@pytest.mark.parametrize("verdict", ["fail", "pass"])
def test_a_page_that_shows_a_transcript_says_how_to_read_it(page, verdict):
    case = CaseResult("p2p-01", "It answers", verdict, transcript=(Moment(0, "server", ">", "hi"),))
    explained = "<code>&gt;</code> went to your program" in page(Report("p2p", "ann", (case,)))
    assert explained == (verdict == "fail")
