"""Saves each trial as it ends, so that a killed run resumes."""

import fcntl
import os
from pathlib import Path

from pydantic import BaseModel, ValidationError

from wayhawk.wire.errors import Refused
from wayhawk_bench.ground import StoredSurvey
from wayhawk_bench.results import Trial


class Entry(BaseModel):
    trial: Trial
    survey: StoredSurvey | None
    """Written only with a scene's first trial."""
    simulator: str
    models: str


class Journal:
    """One entry a line. Its name holds a hash of the run's conditions and code, so runs never mix."""

    def __init__(self, output: Path, key: str) -> None:
        self.path = output.with_name(f"{output.name}.{key}.partial")
        self.entries: list[Entry] = []
        self.surveys: dict[str, StoredSurvey] = {}
        output.parent.mkdir(parents=True, exist_ok=True)
        self._file = self.path.open("a+b")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise Refused(f"The same run is already writing {output}.") from None
        self._file.seek(0)
        kept = 0
        for line in self._file:
            # A kill can leave the last line unfinished.
            if line.endswith(b"\n"):
                try:
                    self._remember(Entry.model_validate_json(line))
                except ValidationError:
                    self._file.close()
                    place = f"{self.path}, line {len(self.entries) + 1}"
                    raise Refused(f"{place} is damaged: delete from that line on to resume.") from None
                kept += len(line)
        self._file.truncate(kept)

    def add(self, entry: Entry) -> None:
        if entry.trial.task.scene in self.surveys:
            entry.survey = None
        self._file.write(entry.model_dump_json().encode() + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())
        self._remember(entry)

    def close(self) -> None:
        if not self.entries:
            self.path.unlink()
        self._file.close()

    def _remember(self, entry: Entry) -> None:
        self.entries.append(entry)
        if entry.survey:
            self.surveys[entry.trial.task.scene] = entry.survey
