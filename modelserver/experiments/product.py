"""The tagger that the learning loop trains, fitted to a release."""

from collections.abc import Collection, Mapping, Sequence

from modelserver.experiments.systems import Refused, Settings
from modelserver.progress import Progress, no_progress
from modelserver.tagging.base_models import NoWeights, find_base
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.ensemble import Ensemble
from modelserver.tagging.gazetteer_matches import Lookup, with_matches
from modelserver.tagging.tagger import Example, Guess, Tagger
from modelserver.tagging.type_priors import Kind

CHUNK = 500


class ProductTagger(Tagger):
    """With no base it is the quick learner alone, as in an installation that has no transformer."""

    def __init__(
        self, settings: Settings, kinds: Sequence[Kind], lookup: Lookup, countries: Mapping[str, Collection[str]]
    ) -> None:
        self.settings, self.lookup, self.countries = settings, lookup, countries
        self.ensemble = Ensemble(CrfTagger(kinds))

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        if self.settings.base:
            from modelserver.tagging.transformer import TransformerTagger

            try:
                folder = find_base([self.settings.base]).folder
            except NoWeights as why:
                raise Refused(str(why)) from why
            self.ensemble.network = network = TransformerTagger(folder, [it.code for it in self.ensemble.quick.kinds])
            usual = network.usual_schedule(len(examples))
            network.schedule = usual._replace(seed=self.settings.seed, epochs=self.settings.epochs or usual.epochs)
        self.ensemble.fit(self._matched(examples), self._matched(dev), progress)

    def guess(self, examples: Sequence[Example]) -> list[list[Guess]]:
        return self.ensemble.guess(self._matched(examples))

    def _matched(self, examples: Sequence[Example]) -> list[Example]:
        chunks = (examples[start : start + CHUNK] for start in range(0, len(examples), CHUNK))
        return [example for chunk in chunks for example in with_matches(chunk, self.lookup, self.countries)]
