"""Each paper's studies, by the tab that shows them."""

from hdp.ui.papers import ad_svm, ehad, modular, multiview, rfe_hybrid

STUDIES = {
    "multiview": multiview.PANELS,
    "rfe_hybrid": rfe_hybrid.PANELS,
    "ad_svm": ad_svm.PANELS,
    "ehad": ehad.PANELS,
    "modular": modular.PANELS,
}
