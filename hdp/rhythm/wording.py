"""An analysis in words, the same on the page, in the PDF and from `hdp af`."""

from functools import partial

import pandas as pd

from hdp.rhythm.analysis import Analysis
from hdp.rhythm.checks import Check
from hdp.rhythm.recording import Start
from hdp.wording import counted

NO_EPISODE = "No episode was found. AF can come and go, so this does not rule it out."
ABOUT_CHECKS = (
    "Intervals alone cannot settle these. A long interval may be a pause or beats that the device "
    "missed, and a regular rate near 150 may be flutter, another tachycardia or exercise."
)
_CHECKS = {
    "fastest_minute": "Fastest minute: {rate:.0f} beats",
    "slowest_minute": "Slowest minute: {rate:.0f} beats",
    "regular_near_150": "Regular at {rate:.0f} a minute for {length}",
    "pause": "Possible pause of {seconds:.1f} s",
}
_NOTABLE = 0.02  # of the analysed time; less may be only a clock's rounding or drift


def percent(burden: float) -> str:
    """Whole percentages. A burden is measured, so unlike a risk it can be none or all."""
    whole = round(100 * burden)
    if 0 < burden < 1 and whole in (0, 100):
        return "<1%" if whole == 0 else ">99%"
    return f"{whole}%"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return "{} h {} min".format(*divmod(round(seconds / 60), 60)).removesuffix(" 0 min")
    return f"{minutes} min {rest} s".removeprefix("0 min ").removesuffix(" 0 s")


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def headline(analysis: Analysis) -> list[tuple[str, str, str]]:
    """The four main figures, each with its label and a sentence."""
    return [
        ("AF burden", percent(analysis.burden), time_in_af(analysis)),
        ("Episodes", f"{len(analysis.episodes):,}", longest_episode(analysis)),
        ("Heart rate", f"{analysis.heart_rate():.0f} /min", heart_rates(analysis)),
        ("Intervals", f"{len(analysis.intervals):,}", left_out(analysis)),
    ]


def time_in_af(analysis: Analysis) -> str:
    found = duration(analysis.af_seconds) if analysis.af_seconds else "None found"
    return f"{found} in {duration(analysis.seconds)} analysed."


def longest_episode(analysis: Analysis) -> str:
    if not analysis.af.any():
        return "An episode lasts at least 30 s."
    return f"The longest lasted {duration(analysis.episodes['duration'].max())}."


def heart_rates(analysis: Analysis) -> str:
    inside, outside = analysis.heart_rate(in_af=True), analysis.heart_rate(in_af=False)
    if inside is None or outside is None:
        return "The mean over the recording."
    return f"{inside:.0f} in AF, {outside:.0f} outside it."


def left_out(analysis: Analysis) -> str:
    out, parts = analysis.left_out, []
    if out.gaps:
        parts.append(f"{counted(out.gaps, 'gap')} ({duration(out.gap_seconds)})")
    if out.short_stretches:
        stretches = f"{out.short_stretches:,} stretch{'es' * (out.short_stretches > 1)}"
        parts.append(f"{stretches} too short to judge ({duration(out.short_stretch_seconds)})")
    if out.pauses:
        parts.append(counted(out.pauses, "possible pause"))
    if out.artefacts:
        parts.append(counted(out.artefacts, "artefact"))
    if out.missed_beat_seconds > _NOTABLE * analysis.seconds:
        parts.append(f"{duration(out.missed_beat_seconds)} of missed beats")
    recording, sentences = analysis.recording, []
    if parts:
        listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
        sentences.append(f"Not analysed: {listed}.")
    if recording.lost is None:
        sentences.append("Without a time for each beat, gaps may go unseen.")
    return " ".join(sentences) or ("No artefacts." if recording.notes else "No gaps or artefacts.")


def how_read(analysis: Analysis) -> str:
    """The file and its unit, when the recording began, and whatever limits the reading."""
    start = analysis.recording.start
    began = []
    if start:
        zone = f" {start.moment.tzname()}" if start.moment.tzinfo else ""
        began = [f"It starts at {clock_time(start, 0)}{zone}."]
    return " ".join([analysis.source, *began, *analysis.recording.notes])


def clock_time(start: Start, seconds: float) -> str:
    return start.after(seconds).strftime("%Y-%m-%d %H:%M:%S" if start.dated else "%H:%M:%S")


def episode_table(analysis: Analysis) -> pd.DataFrame:
    episodes = analysis.episodes
    columns = {
        "Start": episodes["start"].map(clock),
        "End": episodes["end"].map(clock),
        "Duration": episodes["duration"].map(clock),
        "Heart rate": episodes["heart_rate"].round().astype(int),
    }
    if start := analysis.recording.start:
        columns["Clock at start"] = episodes["start"].map(partial(clock_time, start))
        columns["Clock at end"] = episodes["end"].map(partial(clock_time, start))
    return pd.DataFrame(columns)


def check_table(analysis: Analysis) -> pd.DataFrame:
    """The minutes come first, then the regular runs and the pauses, each from the longest."""
    kinds = list(_CHECKS)
    checks = sorted(analysis.checks, key=lambda one: (kinds.index(one.kind), one.start - one.end))
    table = pd.DataFrame(
        {
            "Check on the ECG": [_finding(one) for one in checks],
            "Start": [clock(one.start) for one in checks],
        }
    )
    if start := analysis.recording.start:
        table["Clock at start"] = [clock_time(start, one.start) for one in checks]
    return table


def _finding(check: Check) -> str:
    seconds = check.end - check.start
    return _CHECKS[check.kind].format(
        rate=check.heart_rate, seconds=seconds, length=duration(seconds)
    )
