"""Parkinson's disease from measures of a sustained vowel. A row is a recording, not a person."""

from functools import partial

import numpy as np

from hdp.tasks.dataset import DATA, Dataset, read_tidy_csv
from hdp.tasks.fields import Field, FileForms, View
from hdp.tasks.task import Card, Derived, Task, Values

PITCH, JITTER, SHIMMER, NOISE = "Pitch", "Jitter", "Shimmer", "Noise and dynamics"
_VIEWS: dict[str, View] = {
    PITCH: "demographic",
    JITTER: "clinical",
    SHIMMER: "clinical",
    NOISE: "diagnostic",
}

# name, label, unit, stage, low, high, decimals, UCI's header, two made-up voices
_MEASURES = (
    ("pitch_mean", "Mean pitch", "Hz", PITCH, 40, 700, 1, "MDVP:Fo(Hz)", 205, 131),
    ("pitch_max", "Highest pitch", "Hz", PITCH, 40, 1200, 1, "MDVP:Fhi(Hz)", 221, 164),
    ("pitch_min", "Lowest pitch", "Hz", PITCH, 30, 700, 1, "MDVP:Flo(Hz)", 188, 92),
    ("jitter_percent", "Jitter", "", JITTER, 0, 0.2, 5, "MDVP:Jitter(%)", 0.0029, 0.0082),
    ("jitter_absolute", "Jitter, time", "s", JITTER, 0, 0.002, 6, "MDVP:Jitter(Abs)", 1e-5, 6e-5),
    ("jitter_rap", "Jitter, RAP", "", JITTER, 0, 0.2, 5, "MDVP:RAP", 0.0015, 0.0043),
    ("jitter_ppq", "Jitter, PPQ", "", JITTER, 0, 0.2, 5, "MDVP:PPQ", 0.0016, 0.0046),
    ("jitter_ddp", "Jitter, DDP", "", JITTER, 0, 0.6, 5, "Jitter:DDP", 0.0045, 0.0129),
    ("shimmer", "Shimmer", "", SHIMMER, 0, 0.6, 5, "MDVP:Shimmer", 0.015, 0.042),
    ("shimmer_db", "Shimmer, level", "dB", SHIMMER, 0, 6, 3, "MDVP:Shimmer(dB)", 0.135, 0.39),
    ("shimmer_apq3", "Shimmer, APQ3", "", SHIMMER, 0, 0.4, 5, "Shimmer:APQ3", 0.008, 0.022),
    ("shimmer_apq5", "Shimmer, APQ5", "", SHIMMER, 0, 0.5, 5, "Shimmer:APQ5", 0.009, 0.026),
    ("shimmer_apq", "Shimmer, APQ11", "", SHIMMER, 0, 0.7, 5, "MDVP:APQ", 0.011, 0.033),
    ("shimmer_dda", "Shimmer, DDA", "", SHIMMER, 0, 1.2, 5, "Shimmer:DDA", 0.024, 0.066),
    ("nhr", "Noise to harmonics", "", NOISE, 0, 2, 5, "NHR", 0.005, 0.027),
    ("hnr", "Harmonics to noise", "dB", NOISE, 0, 50, 1, "HNR", 26.1, 19.2),
    ("rpde", "Recurrence entropy", "", NOISE, 0, 1, 3, "RPDE", 0.41, 0.57),
    ("dfa", "Fractal scaling", "", NOISE, 0, 1, 3, "DFA", 0.68, 0.75),
    ("spread1", "Pitch spread 1", "", NOISE, -15, 0, 3, "spread1", -7.0, -4.8),
    ("spread2", "Pitch spread 2", "", NOISE, 0, 1, 3, "spread2", 0.15, 0.28),
    ("d2", "Correlation dimension", "", NOISE, 0, 6, 3, "D2", 2.1, 2.55),
    ("ppe", "Pitch period entropy", "", NOISE, 0, 1, 3, "PPE", 0.10, 0.28),
)  # fmt: skip

FIELDS = tuple(
    Field(
        name=name,
        label=label,
        unit=unit,
        stage=stage,
        view=_VIEWS[stage],
        low=low,
        high=high,
        decimals=decimals,
        aliases=(header, f"X{place}"),
        required=True,
        skewed=stage != NOISE or name == "nhr",
    )
    for place, (name, label, unit, stage, low, high, decimals, header, *_) in enumerate(
        _MEASURES, 1
    )
)


def derive(values: Values) -> list[Derived]:
    """The nine features of Rathod et al."""
    jitter, shimmer = (
        tuple(field.name for field in FIELDS if field.stage == stage) for stage in (JITTER, SHIMMER)
    )
    j, s = (np.array([values[name] for name in names]) for names in (jitter, shimmer))
    return [
        Derived("jitter × shimmer", jitter + shimmer, j.mean(axis=0) * s.mean(axis=0)),
        Derived("jitter / shimmer", jitter + shimmer, j.mean(axis=0) / s.mean(axis=0)),
        Derived("jitter total", jitter, j.sum(axis=0)),
        Derived("jitter deviation", jitter, j.std(axis=0)),
        Derived("jitter range", jitter, np.ptp(j, axis=0)),
        Derived("shimmer total", shimmer, s.sum(axis=0)),
        Derived("shimmer deviation", shimmer, s.std(axis=0)),
        Derived("shimmer range", shimmer, np.ptp(s, axis=0)),
        Derived("harmonics × spread", ("hnr", "spread1"), values["hnr"] * values["spread1"]),
    ]


PARKINSONS = Task(
    name="parkinsons",
    title="Parkinson’s voice",
    layout="parkinsons",
    fields=FIELDS,
    outcome="parkinsons",
    outcome_label="Parkinson’s disease",
    outcome_aliases=("status", "type", "pd"),
    files=FileForms(
        outcome_words=(("healthy", "control"), ("pd", "parkinsons", "parkinson's")),
        match_on=("pitch_mean", "pitch_max", "pitch_min", "shimmer", "hnr", "rpde"),
    ),
    population="recorded for a voice study",
    event="had Parkinson’s disease",
    benchmark=True,
    noun="recording",
    group="subject",
    examples={
        "Unsteady voice": {measure[0]: measure[-1] for measure in _MEASURES},
        "Steady voice": {measure[0]: measure[-2] for measure in _MEASURES},
    },
    derive=derive,
    min_features=8,
    card=Card(
        source="Oxford Parkinson’s voice data, doi:10.24432/C59C74.",
        credit="Little et al., 2007",
        licence="CC BY 4.0",
        population="195 recordings of 32 people, only 8 of them controls. 147 recordings are "
        "of people with Parkinson’s disease.",
        limits="So few people that every figure is very uncertain. Splits keep each person’s "
        "recordings together; without that, models recognise the voice and look far better.",
        intended_use="Comparing methods. It is not a clinical tool.",
    ),
)
PARKINSONS_DATA = Dataset(PARKINSONS, partial(read_tidy_csv, DATA / "parkinsons.csv", FIELDS))
