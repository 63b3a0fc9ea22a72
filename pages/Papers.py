"""The five papers: each method, its claims tested, and its ablations."""

from functools import partial

from hdp.studies.papers import PAPERS, Paper
from hdp.ui.frame import open_page
from hdp.ui.papers import claims
from hdp.ui.papers.studies import STUDIES
from hdp.ui.widgets import lazy_tabs


def show(paper: Paper) -> None:
    claims.method(paper)
    lazy_tabs({"The claim": claims.claim, **STUDIES[paper.name]}, f"{paper.name} tab", paper)


open_page("Papers", pick_task=False)
papers = {paper.title: partial(show, paper) for paper in PAPERS.values()}
lazy_tabs({"All claims": claims.overview, **papers}, "papers tab")
