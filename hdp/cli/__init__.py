"""The `hdp` command: a module per command, each with options in, one library call, and words out.

A command imports what it needs only when it runs, so that `hdp --help` starts at once.
"""

import click

from hdp.cli import af, app, models, prepare, report, score, share, train, validate


@click.group(
    commands=[
        af.af,
        app.app,
        models.models,
        prepare.prepare,
        report.report,
        score.score,
        share.export,
        share.import_,
        share.remove,
        train.train,
        validate.validate,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="hdp")
def main() -> None:
    """Calibrated, explained heart disease risk. For research and teaching; not a medical device."""
