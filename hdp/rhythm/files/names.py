"""What a column's name says that it holds."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    """Matches whole words, also in snake_case and CamelCase."""
    edge = r"(?<=[a-z])(?=[A-Z])"
    return re.compile(rf"(?:(?<![A-Za-z])|{edge})(?i:{pattern})(?:(?![A-Za-z])|{edge})")


RR = _words(r"(r[-_ ]?(to[-_ ]?)?r|nn|ibi|ppi)(i|s|ms|int[a-z]*)?|inter[-_ ]?beat[a-z]*")
INTERVAL = re.compile(r"inter[vw]al|beat[-_ ]?to[-_ ]?beat|heart[-_ ]?period", re.IGNORECASE)
_OF_THE_HEART = _words(
    r"heart[a-z]*|beats?|cardiac|pulse|pp|hrv|herz[a-z]*|tachogram|holter|polar|garmin|kubios"
)
_OF_NOTHING = _words(
    r"m?s|m?secs?|(milli)?seconds|samples?|in|values?|data|x|v|time|duration|period|inter[vw]al[a-z]*"
    r"|raw|corrected"
)
SUMMARY = _words(r"mean|median|avg|average|sd|std|min|max|sdnn|rmssd|pnn")
OTHER_MEASURE = _words(
    r"p[rq]|qrs|qtc?[bf]?|jt|st|ecg|ekg|ppg|pleth|mlii|[muµμ]v|bpm|mm ?hg|kg|[a-zµμ]+ ?/ ?[a-z]+"
    r"|creatinine|cholesterol|glucose|bilirubin|troponin|weight|height|age"
)
TIME = re.compile(
    r"time|date|since.?start|elapsed|clock|epoch|stamp|zeit|datum|heure|hora|fecha|tiempo|tijd"
    r"|^(t|secs?|seconds|minutes|hours)(\b|_)",
    re.IGNORECASE,
)
BEAT_TIME = _words(r"(heart)?beats?|(r.?)?peaks?|qrs")
SAMPLES = _words(r"samples?|ticks|counts")
MILLISECONDS = _words(r"ms|msec|milliseconds")
STATED_RATE = re.compile(r"(\d+(?:\.\d+)?) ?hz|1 ?/ ?(\d+) ?s", re.IGNORECASE)
# These two must end the name: "patient position" and "segment id" divide no recordings.
_IDENTIFIER = r"[-_. ]*(id|identifier|no|nr|num|number|name|code|key|#)?\.?$"
PERSON = re.compile(
    r"(pa[tcz]iente?|u?subj(ect)?|participant|person|proband|volunteer|user|athlete|mrn|^pid|^pt)"
    + _IDENTIFIER,
    re.IGNORECASE,
)
RECORDING = re.compile(
    r"^(id|name|rec|record|recording|session|file|case)" + _IDENTIFIER, re.IGNORECASE
)
TRAIT = _words(r"age|sex|gender")
CLOCK_PARTS = [
    re.compile(name, re.IGNORECASE)
    for name in ("h|hh|hours?", "m|mm|min(ute)?s?", "s|ss|sec(ond)?s?")
]


def could_mean_rr(name: str) -> bool:
    """As "Heartbeats" and "value (ms)" could, and "Reaction time (ms)" could not."""
    return bool(_OF_THE_HEART.search(name)) or not any(map(str.isalpha, _OF_NOTHING.sub("", name)))
