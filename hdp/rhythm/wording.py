"""An analysis in words, the same on the page and from `hdp af`."""

import pandas as pd

from hdp.rhythm.analysis import Analysis
from hdp.wording import counted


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
    parts = []
    if analysis.gaps:
        parts.append(f"{counted(analysis.gaps, 'gap')} ({duration(analysis.gap_seconds)})")
    if analysis.artefacts:
        parts.append(counted(analysis.artefacts, "artefact"))
    return f"Left out: {' and '.join(parts)}." if parts else "No gaps or artefacts."


def episode_table(analysis: Analysis) -> pd.DataFrame:
    """Times are counted from the start of the recording."""
    episodes = analysis.episodes
    return pd.DataFrame(
        {
            "Start": episodes["start"].map(clock),
            "End": episodes["end"].map(clock),
            "Duration": episodes["duration"].map(clock),
            "Heart rate": episodes["heart_rate"].round().astype(int),
        }
    )
