"""Features of one video in, scores and explained alarms out, a chunk at a time."""

from xvad_engine.reference.model import FullModel, Model, PaperModel
from xvad_engine.scoring import Scorer
from xvad_engine.search.base import Search
from xvad_engine.search.full import FullSearch
from xvad_engine.search.paper import PaperSearch


class Searcher:
    """A model, ready to search any number of videos."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._scorers = {
            own.period: Scorer(own) for own in (model, *model.periods) if isinstance(own, PaperModel)
        }

    def start(self, sha256: str = "", *, mapped: bool = False, start: float | None = None) -> Search:
        """A scan's own footage is known by its hash, and each block of it is scored against the rest."""
        if self._scorers:
            return PaperSearch(self._scorers, start, mapped)
        assert isinstance(self.model, FullModel)
        return FullSearch(self.model, sha256, start, mapped)
