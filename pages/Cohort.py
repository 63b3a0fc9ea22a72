from hdp.ui.frame import open_page

open_page("Cohort")
