"""How well episodes were found: those reported, set against those annotated."""

import numpy as np
import pandas as pd

from hdp.rhythm.corpus import Record
from hdp.rhythm.decision import SHORTEST_EPISODE, runs

_BRIEF = 120.0  # seconds


def spans(af: np.ndarray, intervals: np.ndarray) -> np.ndarray:
    """The start and end in seconds of each run of AF, one a row."""
    return np.append(0, np.cumsum(intervals))[runs(af)]


def count_matches(annotated: np.ndarray, found: np.ndarray) -> dict[str, int]:
    """Both are spans. Annotated AF is an episode if it lasts 30 seconds.

    Two episodes match if their overlap is at least half their union, which pairs them one to one.
    An episode is missed if it overlaps none that was found, and false if it overlaps no AF at all.
    """
    lengths = annotated[:, 1] - annotated[:, 0]
    overlap = np.minimum(annotated[:, 1:], found[:, 1]) - np.maximum(annotated[:, :1], found[:, 0])
    union = lengths[:, None] + (found[:, 1] - found[:, 0]) - overlap
    episode, touched = lengths >= SHORTEST_EPISODE, overlap > 0
    brief, missed = episode & (lengths < _BRIEF), episode & ~touched.any(axis=1)
    return {
        "annotated": int(episode.sum()),
        "found": len(found),
        "matched": int((2 * overlap >= union)[episode].any(axis=0).sum()),
        "missed": int(missed.sum()),
        "false": int((~touched.any(axis=0)).sum()),
        "brief": int(brief.sum()),
        "brief_missed": int((brief & missed).sum()),
    }


def match_record(record: Record, episodes: pd.DataFrame) -> dict[str, str | float]:
    """`episodes` are those of the record's analysis."""
    counts = count_matches(
        spans(record.af, record.intervals), episodes[["start", "end"]].to_numpy()
    )
    return {"record": record.name, "hours": record.series.sum() / 3600, **counts}


def summarise_matches(records: pd.DataFrame) -> pd.DataFrame:
    """Episodes are pooled over the records of each model and data set."""
    totals = records.drop(columns="record").groupby(["model", "set"], sort=False).sum()
    annotated = totals["annotated"].where(totals["annotated"] > 0)
    return totals.assign(
        sensitivity=totals["matched"] / annotated,
        precision=(totals["matched"] / totals["found"]).where(annotated.notna()),
        false_per_day=24 * totals["false"] / totals["hours"],
    ).reset_index()
