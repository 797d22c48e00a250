"""The `tradespace` command."""

import codecs
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from command_line import data, report, spatial, studies, trade
from command_line.options import StudyName

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_PLAINER = dict(zip("−–’“”…±≈σ→×\u00a0", [*'--\'""', "...", "+/-", "~", "sigma", "->", "x", " "], strict=True))

Port = Annotated[int | None, typer.Option(min=0, max=65535, help="By default, the first free from 8050.")]
Browser = Annotated[bool, typer.Option(help="Open the dashboard in a browser.")]


@commands.callback(invoke_without_command=True)
def tradespace(context: typer.Context, port: Port = None, browser: Browser = True) -> None:
    """Design trade studies of classification systems. With no command, opens the dashboard."""
    if context.invoked_subcommand is None:
        serve(port=port, browser=browser)
    elif port is not None or not browser:
        raise typer.BadParameter("Put it after the command, as in: tradespace serve --port 8050")


def serve(study: StudyName = "satellite", port: Port = None, browser: Browser = True) -> None:
    """Open the dashboard."""
    import app

    studies.load(study, of_any_kind=True)
    app.serve(studies.source(study), port, browser)


for command in (
    serve,
    trade.evaluate,
    trade.search,
    trade.plan,
    trade.export,
    trade.prices,
    data.classify,
    data.fit,
    report.report,
    spatial.spatial,
):
    commands.command()(command)


def _nearest_signs(error: UnicodeError) -> tuple[str, int]:
    """Windows pipes text in a code page, which lacks signs such as "−". Other letters are written as escapes."""
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    return _PLAINER.get(letter) or letter.encode("ascii", "backslashreplace").decode(), error.start + 1


def main(arguments: Sequence[str] | None = None) -> None:
    codecs.register_error("nearest", _nearest_signs)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="nearest")
    try:
        commands(arguments, prog_name="tradespace")
    except (ValueError, OSError) as error:
        from classifier import StudyError
        from classifier.workspace.database import StorageError

        if not isinstance(error, StudyError | StorageError):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
