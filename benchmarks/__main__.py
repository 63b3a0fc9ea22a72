"""Measure, and rewrite the tables of docs/benchmarks.md."""

import pkgutil
import re
from pathlib import Path

import click

from hdp import home

_NEED_PEERS = ("scoring", "training", "outside", "accuracy")
SECTIONS = ("explaining", "features", "browser", "next_test", *_NEED_PEERS)
PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
def main(sections: tuple[str, ...]) -> None:
    """Run these sections, or all. Those that run the peers need `make peers` first."""
    for section in sections or SECTIONS:
        text = pkgutil.resolve_name(f"benchmarks.{section}:measure")()
        click.echo(text)
        start, end = f"<!-- {section} -->", f"<!-- /{section} -->"
        before, _, after = re.split(f"{start}|{end}", PAGE.read_text(encoding="utf-8"))
        home.write_text(PAGE, f"{before}{start}\n{text}\n{end}{after}")


if __name__ == "__main__":
    main()
