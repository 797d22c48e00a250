"""What one running dashboard holds."""

from dataclasses import dataclass, field
from pathlib import Path

from classifier.files import study_file
from classifier.workspace.analysis import Analysis
from classifier.workspace.drafts import Drafts
from classifier.workspace.jobs import Jobs
from classifier.workspace.table_store import TableStore


@dataclass(frozen=True)
class Workspace:
    drafts: Drafts
    tables: TableStore
    launch: Path | str  # The file named on the command line, or an example's name.
    jobs: Jobs = field(default_factory=Jobs)

    def analysis(self, draft: str) -> Analysis:
        """With the search that the draft's Trade page shows, even if that was stopped early."""
        analysis, job = Analysis(self.drafts.get(draft).study, self.tables), self.jobs.get((draft, "search"))
        analysis.search.found = job.value if job and job.key == analysis.search.key else None
        return analysis

    @property
    def writable(self) -> Path | None:
        return self.launch if isinstance(self.launch, Path) else None

    def open(self, source: Path | str) -> str:
        """A new draft of a file, or of an example."""
        if isinstance(source, Path):
            return self.open_text(study_file.read_text(source), source.name, source)
        return self.open_text(study_file.example_text(source), f"{source}.toml")

    def open_text(self, text: str, file_name: str, path: Path | None = None) -> str:
        return self.drafts.create(study_file.loads(text, file_name), file_name, text, path)
