"""What one running dashboard holds."""

from dataclasses import dataclass
from pathlib import Path

from classifier import study_file
from classifier.drafts import Drafts


@dataclass(frozen=True)
class Workspace:
    drafts: Drafts
    launch: Path | str  # The file named on the command line, or an example's name.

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
