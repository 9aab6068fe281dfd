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
        self._scorer = Scorer(model) if isinstance(model, PaperModel) else None

    def start(self, sha256: str = "", *, mapped: bool = False) -> Search:
        """A scan's own footage is known by its hash, and each block of it is scored against the rest."""
        if self._scorer:
            return PaperSearch(self._scorer, mapped)
        assert isinstance(self.model, FullModel)
        return FullSearch(self.model, sha256, mapped)
