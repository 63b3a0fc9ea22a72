"""What a column's name says that it holds."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    """Matches whole words, also in snake_case and CamelCase."""
    edge = r"(?<=[a-z])(?=[A-Z])"
    return re.compile(rf"(?:(?<![A-Za-z])|{edge})(?i:{pattern})(?:(?![A-Za-z])|{edge})")


RR = _words(r"(r[-_ ]?(to[-_ ]?)?r|nn|ibi|ppi)(i|s|ms|int[a-z]*)?|inter[-_ ]?beat[a-z]*")
INTERVAL = re.compile(r"inter[vw]al|beat[-_ ]?to[-_ ]?beat|heart[-_ ]?period", re.IGNORECASE)
# Enough for a lone column of plausible values, but not to pick one from a table.
VAGUE = _words(
    r"m?s|m?secs?|(milli)?seconds|values?|data|x|v1|duration|period|samples?|(heart)?beats?|hrv"
    r"|herz[a-z]*|abstand|tachogram|holter|polar|garmin|kubios"
)
SUMMARY = _words(r"mean|median|avg|average|sd|std|min|max|sdnn|rmssd|pnn")
OTHER_MEASURE = _words(
    r"p[rq]|qrs|qtc?[bf]?|jt|st|ecg|ekg|ppg|pleth|mlii|[muµμ]v|bpm|mm ?hg|kg|[a-zµμ]+ ?/ ?[a-z]+"
    r"|creatinine|cholesterol|glucose|bilirubin|troponin|weight|height|age"
)
TIME = re.compile(
    r"time|date|since.?start|elapsed|clock|epoch|stamp|zeit|datum|heure|hora|fecha|tiempo|tijd",
    re.IGNORECASE,
)
BEAT_TIME = _words(r"(heart)?beats?|(r.?)?peaks?|qrs")
SAMPLES = _words(r"samples?|ticks|counts")
MILLISECONDS = _words(r"ms|msec|milliseconds")
STATED_RATE = re.compile(r"(\d+(?:\.\d+)?) ?hz|1 ?/ ?(\d+) ?s", re.IGNORECASE)
PERSON = _words(r"(patient|subject|participant|person|user|athlete)(id)?|u?subjid|mrn|pid")
RECORDING = _words(r"id|name|(record|recording|session|file|case)(id|name)?")
TRAIT = _words(r"age|sex|gender")
