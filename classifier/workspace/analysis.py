"""Everything that the dashboard and the report compute from a study, remembered by content."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from classifier.data.study_rows import Evidence, Tables
from classifier.inference import evaluation, likelihoods
from classifier.inference.result import Result
from classifier.inference.solvers.simulation import simulate
from classifier.model import designs
from classifier.model.settings import TableFile
from classifier.model.spatial_settings import Setup
from classifier.model.study import Study
from classifier.spatial import rates
from classifier.support.errors import StudyError
from classifier.support.memo import Memo, cached_property, digest
from classifier.trade import doubt, worth
from classifier.trade.search import search
from classifier.trade.search.result import SearchResult
from classifier.trade.search.scorer import SearchMemory
from classifier.workspace.jobs import Progress, ignore

if TYPE_CHECKING:
    from classifier.data.held_out import HeldOut
    from classifier.files.tables.reading import DataTable
    from classifier.spatial.points import PointsFit

_Value = TypeVar("_Value")

_ROUGH = evaluation.Budget(exact=1e8, estimate=4e7)  # For a first look.
_results, _analyses, _rows, _findings = Memo(128), Memo(48), Memo(3), Memo(2)

RECOMMENDED = "recommended"


@dataclass
class Analysis:
    """A rough analysis answers at once, by estimate if need be, and sets `refinable` if it could do better."""

    study: Study
    tables: Tables | None = None
    rough: bool = False
    progress: Progress = ignore
    found: SearchResult | None = None  # A search to use in place of a finished one.
    refinable: bool = False

    @cached_property
    def sides(self) -> tuple[designs.ComparedDesign, designs.ComparedDesign]:
        return designs.compared(self.study)

    @property
    def distinct_sides(self) -> tuple[designs.ComparedDesign, ...]:
        """Only the first, if the two are the same design."""
        return self.sides[: 1 + (self.sides[0].uses != self.sides[1].uses)]

    @cached_property
    def compared(self) -> tuple[Result, Result]:
        return self.headline(self.sides[0].uses), self.headline(self.sides[1].uses)

    def named(self, design: str) -> designs.Uses:
        return designs.resolve(self.study, design)

    def design(self, which: Any) -> tuple[designs.Uses, str]:
        """The uses and the name of "a", "b", the recommended design, or a mapping."""
        if which in ("a", "b"):
            return self.sides[which == "b"].uses, f"{which.upper()}: {self.sides[which == 'b'].name}"
        if which == RECOMMENDED:
            found = self.search()
            return found.choice.design, "the recommended design" if found.recommended else "the closest design"
        uses = designs.resolve(self.study, which)
        return uses, f"the design that costs {designs.cost(self.study, uses):,.10g} {self.study.cost_unit}".rstrip()

    @cached_property
    def _model(self) -> str:
        """A digest of the parts of the study that scores depend on."""
        model = self.study.model_dump_json(include={"classes", "tests", "suites", "data"})
        return digest(model, self.absent_tables)

    def remembered(self, compute: Callable[[], _Value], *key: object) -> _Value:
        return _analyses.get(digest(self._model, *key), compute)

    def predicted(self, uses: designs.Uses) -> Result:
        """What `evaluate` gives. An edit that leaves a design's tables alone does not recompute it."""
        study, problem = self.study, likelihoods.problem(self.study, uses)
        tables = (part for table in problem.tables for part in (table.position, table.chances.tobytes()))
        key = digest(study.classes, uses, designs.cost(study, uses), *tables)
        if self.rough and not _results.peek(key) and evaluation.exact_work(problem) > _ROUGH.exact:
            self.refinable = True
            return _results.get((key, "rough"), lambda: evaluation.solve(study, uses, problem, _ROUGH))
        return _results.get(key, lambda: evaluation.solve(study, uses, problem, checkpoint=self.progress))

    def table(self, origin: TableFile) -> "DataTable":
        if self.tables is None:
            raise StudyError(f"{origin.file} is not at hand. Choose it in the dashboard.")
        return self.tables.table(origin)

    @cached_property
    def absent_tables(self) -> list[str]:
        """The names of the study's tables that are not at hand."""
        return [each.file for each in self.study.tables if not (self.tables and self.tables.has(each))]

    @cached_property
    def evidence(self) -> Evidence:
        study = self.study
        if study.data is None:
            return Evidence()
        key = digest(study.model_dump_json(include={"tests", "data"}), study.class_names, self.absent_tables)
        return _rows.get(key, lambda: Evidence.of(study, self.tables))

    @property
    def rows(self) -> "HeldOut | None":
        """The study's own rows, if they can score a design whose tests they have."""
        return self.evidence.scoring(())

    @property
    def knowing_its_rows(self) -> Study:
        """The study, with a fingerprint of its rows if it had none and they are at hand."""
        from classifier.data.own_rows import with_record

        return with_record(self.study, self.evidence.rows.seen) if self.evidence.rows else self.study

    def headline(self, uses: designs.Uses) -> Result:
        """The held-out result where there is one, and otherwise the model's prediction."""
        if rows := self.evidence.scoring(uses):
            return _results.get(digest(self._model, uses), lambda: rows.result(self.study, uses))
        return self.predicted(uses)

    def simulated(self, uses: designs.Uses) -> Result:
        runs, seed = self.study.simulation.runs, self.study.simulation.seed
        return self.remembered(lambda: simulate(self.study, uses, runs, seed), "simulated", uses, runs, seed)

    @property
    def search_key(self) -> str:
        return digest(self._model, "search", self.study.requirements)

    @property
    def why_search_is_modelled(self) -> str:
        """What keeps the rows from choosing among the designs, if anything does."""
        study, forced = self.study, self.study.requirements.forced
        tests = [test for test in study.test_names if forced.get(test) != "out" and designs.options(study, test)]
        return self.evidence.why_not(tests) or self.evidence.why_no_split

    def search(self, progress: search.Progress | None = None) -> SearchResult:
        """A search that was stopped is not remembered."""

        def tell(share: float, so_far: SearchResult | None) -> bool:
            self.progress(share)
            return False

        if found := self.found or _analyses.peek(self.search_key):
            self.found = found
            return found
        rows = None if self.why_search_is_modelled else self.rows
        findings = _findings.get((self._model, rows is None), lambda: SearchMemory(self.study, rows))
        self.found = search.Search(self.study, findings, progress=progress or tell).run()
        if self.found.finished:
            _analyses.put(self.search_key, self.found)
        return self.found

    def worth(self, uses: designs.Uses) -> tuple[Result, list[worth.Worth]]:
        rows = self.evidence.scoring(test for test in self.study.test_names if designs.options(self.study, test))
        score = (lambda changed: rows.result(self.study, changed)) if rows else None
        return self.remembered(lambda: worth.worth(self.study, uses, self.progress, score), "worth", uses)

    def swept(self, sweep: Callable[..., _Value], uses: designs.Uses, *given: object, under: object = None) -> _Value:
        """A function of `trade.tolerances` or `trade.doubt`, remembered. `under` is the settings that it reads."""
        key = self._sweep_key(sweep, uses, given, under)
        return _analyses.get(key, lambda: sweep(self.study, uses, *given, progress=self.progress))

    def _sweep_key(self, sweep: Callable[..., object], *inputs: object) -> str:
        return digest(self._model, sweep.__name__, *inputs)

    def redraws(self, uses: designs.Uses) -> list[Result]:
        draw = doubt.redraws if self._redrawing_all else doubt.first_redraws
        self.refinable |= not self._redrawing_all
        return self.swept(draw, uses, under=self.study.doubt)

    @cached_property
    def _redrawing_all(self) -> bool:
        """Settled once, since the two sides' redraws are compared in pairs."""
        keys = (self._sweep_key(doubt.redraws, side.uses, (), self.study.doubt) for side in self.sides)
        return not self.rough or all(map(_analyses.peek, keys))

    def spatial(self, compute: Callable[..., _Value], *given: object) -> _Value:
        """A function of spatial set-ups alone, remembered."""
        return _analyses.get(digest(compute.__qualname__, *given), lambda: compute(*given))

    def heatmap(self, setup: Setup) -> rates.Rates:
        x, y = self.study.spatial.x, self.study.spatial.y
        return self.spatial(rates.heatmap, setup.but(**{axis.parameter: axis.start for axis in (x, y)}), x, y)

    def points(self) -> "PointsFit":
        from classifier.spatial.points import from_recipe

        recipe, tables, first = self.study.points, self.tables, self.study.spatial.a
        if not recipe or not tables:
            raise StudyError("There are no points at hand. Choose a table of them on the Spatial page.")
        tables.keep(recipe)
        shape = Setup(model=first.model, smoothness=first.smoothness)
        return _analyses.get(digest("points", recipe, shape), lambda: from_recipe(tables.table(recipe), recipe, shape))
