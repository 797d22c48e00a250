"""The `tradespace` command. Commands import the engine when they run, so that --help is instant."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from classifier import Study

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A study file, or an example's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]


def _source(study: str) -> Path | str:
    """A file's path or, if there is no such file, an example's name."""
    return Path(study).resolve() if Path(study).is_file() or Path(study).stem != study else study


def _load(study: str) -> "Study":
    import classifier

    source = _source(study)
    return classifier.load(study) if isinstance(source, Path) else classifier.example(source)


def _print_json(content: Any) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


@commands.callback(invoke_without_command=True)
def tradespace(context: typer.Context) -> None:
    """Design trade studies of classification systems. With no command, opens the dashboard."""
    if context.invoked_subcommand is None:
        serve()


@commands.command()
def serve(
    study: StudyName = "satellite",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="By default, the first free from 8050.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Open the dashboard."""
    import app

    _load(study)
    app.serve(_source(study), port, browser)


@commands.command()
def evaluate(
    study: StudyName,
    design: Annotated[list[str] | None, typer.Option(help="A suite or a saved design. By default, all.")] = None,
    method: Annotated[str, typer.Option(help="auto, exact or estimate.")] = "auto",
    precision: Annotated[float | None, typer.Option(help="The largest standard error of a cell.")] = None,
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """Confusion matrices and merits."""
    import classifier
    from layouts import terminal

    loaded = _load(study)
    results = {
        name: classifier.evaluate(loaded, name, method, precision, seed) for name in design or loaded.design_names
    }
    if as_json:
        _print_json(
            {"study": loaded.name, "results": [{"name": name} | each.as_dict() for name, each in results.items()]}
        )
    else:
        terminal.results(results)


def _values(help_text: str) -> Any:
    return typer.Option(metavar="VALUES", help=f"{help_text} One value, or several for an axis: 0.5,1,2.")


@commands.command()
def spatial(
    study: Annotated[
        str | None, typer.Argument(metavar="[STUDY]", help="Start from a study's spatial settings.")
    ] = None,
    separation: Annotated[str | None, _values("The gap between the classes' means.")] = None,
    ranges: Annotated[str | None, _values("The length scale of correlation.")] = None,
    clusterings: Annotated[str | None, _values("How strongly labels cluster.")] = None,
    noise: Annotated[str | None, _values("The sensor's error.")] = None,
    model: Annotated[str | None, typer.Option(help="exponential, gaussian, spherical or matern.")] = None,
    smoothness: Annotated[float | None, typer.Option(help="Of the Matérn model.")] = None,
    sites: Annotated[str | None, typer.Option(help="4, 8, 12 or 24 neighbours, or offsets: '1,0; 0,1; -1,0'.")] = None,
    label_counts: Annotated[str | None, typer.Option(help="Weights for 0 to n sites in class 1.")] = None,
    labels: Annotated[str | None, typer.Option(help="One labelling of the sites: 1,1,2,…")] = None,
    check: Annotated[int, typer.Option(help="Also simulate each cell, with this many draws.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Spatial error rates over any two of range, clustering, separation and noise."""
    from classifier.spatial import request
    from layouts import terminal

    varied = {"range": ranges, "clustering": clusterings, "separation": separation, "noise": noise}
    shape = {"model": model, "smoothness": smoothness, "sites": sites, "label_counts": label_counts}
    answers = request.answer(_load(study).spatial if study else None, varied, shape, labels, check)
    if as_json:
        _print_json({"setups": [answer.as_dict() for answer in answers]})
    else:
        terminal.spatial(answers)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        commands(arguments, prog_name="tradespace")
    except (ValueError, OSError) as error:
        from classifier import StudyError
        from classifier.database import StorageError

        if not isinstance(error, StudyError | StorageError):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
