"""What a column's header rows say besides its name: a unit, or a legend of codes."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_AMOUNT = r"(?:[munpk]|mc|micro|milli)?(?:g|gm|mol|m?i?u|ie|e|eq|kat|units?)"
_VOLUME = r"(?:(?:100 ?)?[dmu]?l|lit(?:er|re)|m2)"
_UNIT = re.compile(
    rf"(?<![^\W\d_])(?:(?:mu )?{_AMOUNT}(?: ?/ ?|[ _.]per[ _.]|[ _.]){_VOLUME}|mg ?%|mmol|mgdl|ngml"
    rf"|{_AMOUNT}{_VOLUME}(?=[-−]1)|iu|(?<=[(\[])u(?=[)\]])"
    r"|mm[ _.]?hg|cm ?h2o|kpa|bpm|(?:1|beats|b)? ?/ ?min|(?:beats )?per min(?:ute)?|[mu]v|[cm]m"
    r"|years?|yrs?|months?|weeks?|days?|kg|lbs?|inch(?:es)?|hz|db|ms|percent|pct|x ?uln)(?![^\W_])"
    r"|%"
)
_BRACKETS = re.compile(r"[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]")
_CODE = r"(?<![\w.])(-?\d+|[^\W\d_]{1,3})"
_NEXT = r"(?=\s*(?:[,;|\n)\]]|/\s*\w+\s*[=:]|\s-?\w+\s*[=:]|$))"
_NUMBER = r"(?<![\w.<>-])(-?\d+)"
_LEGENDS = (
    # 1=male and M: man; male=1; 1 - male, 2 - female
    re.compile(rf"{_CODE}\s*[=:]\s*([^\W\d_][^=:,;|\n()\[\]]*?){_NEXT}"),
    re.compile(r"([^\W\d_][^=:,;|/\n()\[\]]*?)\s*[=:]\s*(-?\d+)(?![\w.])"),
    re.compile(rf"{_NUMBER}(?:\s*[-–.)]\s*|\s+)([^\W\d_][^\d,;|/\n()\[\]]*)"),
)


class Heading(NamedTuple):
    """All that stands over one column."""

    name: str
    below: str = ""  # further header rows, or a statistics package's label
    above: str = ""  # a row over the header. It may be a title, so it is weak evidence


def folded(text: str) -> str:
    """In lower case, without accents, and with u for µ."""
    plain = unicodedata.normalize("NFKD", text).casefold().replace("μ", "u")
    return "".join(letter for letter in plain if not unicodedata.combining(letter))


def words_of(text: str) -> list[str]:
    """Of "MaxHR", "max_hr" and "Max. HR" alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text)
    return re.findall(r"[^\W\d_]+|\d+", folded(spaced))


def brackets(text: str) -> list[str]:
    return [inside.strip() for inside in _BRACKETS.findall(text)]


def without_brackets(text: str) -> str:
    return _BRACKETS.sub(" ", text).strip()


def take_units(text: str) -> tuple[list[str], str]:
    """The units that the text names, as typed, and the rest of it."""
    text = unicodedata.normalize("NFKC", text)
    plain = "".join(folded(letter)[:1] or " " for letter in text)  # letter for letter
    units: list[str] = []
    for found in reversed(list(_UNIT.finditer(plain))):
        units.insert(0, text[found.start() : found.end()].strip())
        text = f"{text[: found.start()]} {text[found.end() :]}"
    return units, text


def is_unit(text: str) -> bool:
    units, rest = take_units(text)
    return bool(units) and words_of(rest) in ([], ["in"])


def with_margins(headings: Sequence[Heading], lines: Sequence[str]) -> list[Heading]:
    """Add what a title or a footnote says of a column: "Sex: 0=male, 1=female"."""
    names = [without_brackets(heading.name).casefold() for heading in headings]
    longest_first = sorted(filter(None, names), key=len, reverse=True)
    pattern = rf"(?i)(?<![\w=])({'|'.join(map(re.escape, longest_first))})(?=\s*[:(]|\s+(?:in|\d))"
    found = list(headings)
    for line in lines if longest_first else ():
        parts = re.split(pattern, line[:2000])
        for name, said in zip(parts[1::2], parts[2::2], strict=True):
            said, name = said.strip(" :;,.()"), name.casefold()
            if name in names and (is_unit(said) or ("=" in said and take_legend(said)[0])):
                heading = found[place := names.index(name)]
                found[place] = heading._replace(below=f"{heading.below}; {said}".lstrip("; "))
    return found


def take_legend(text: str) -> tuple[dict[str, str], str]:
    """Each code's word in "Sex (1=male, 2=female)", and the rest of the text."""
    forward, backward, loose = _LEGENDS
    opening = re.search(r"[(\[\n]|:(?=.*=)|$", text)
    start = opening.end() if opening and re.search(r"[\d=:]", text[opening.end() :]) else 0
    name, listed = text[:start], text[start:]
    numbered = re.search(r"\d\s*[=:]\s*[^\W\d_]", listed)
    if not numbered and (pairs := backward.findall(listed)):
        return {code: word.strip() for word, code in pairs}, name + backward.sub(" ", listed)
    for pattern, fewest in ((forward, 1), (loose, 2)):
        pairs = pattern.findall(listed)
        if len(pairs) >= fewest and (start or numbered or "=" in listed or len(pairs) > 1):
            return {code: word.strip() for code, word in pairs}, name + pattern.sub(" ", listed)
    return {}, text
