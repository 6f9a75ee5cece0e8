"""Run a reader as the indexer does."""

import os
from pathlib import Path

from recall.adapters import _registry
from recall.adapters._base.reading import Places, Tally
from recall.adapters._base.records import TranscriptHeader

SAMPLES = Path(__file__).with_name("samples")


class Transcript:
    def __init__(self, session):
        self.session, self.records = session, []

    def of(self, kind):
        return [record for record in self.records if record.kind == kind]

    @property
    def prompts(self):
        return [record.text for record in self.of("prompt")]


def read(agent, path, tally=None):
    reader, found = _registry.reader(agent), []
    for source in reader.sources(str(path)):
        for item in reader.read(source, tally or Tally()):
            found.append(Transcript(item)) if isinstance(item, TranscriptHeader) else found[
                -1
            ].records.append(item)
    return found


def find(agent, *projects):
    return list(_registry.reader(agent).find(Places(os.environ, tuple(map(str, projects)))))
