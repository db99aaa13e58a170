"""The `default` system: the geoparser's own tagger, fitted to a release."""

from collections.abc import Sequence

from modelserver.experiments.systems import ExperimentError, Settings
from modelserver.geoparser import Geoparser, match_names
from modelserver.linking.places import Places
from modelserver.progress import Progress, no_progress
from modelserver.tagging.base_models import WeightsUnavailable, find_base
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.ensemble import Ensemble
from modelserver.tagging.tagger import Example, Prediction, Tagger
from modelserver.tagging.type_priors import PlaceType


class ProductTagger(Tagger):
    """One ensemble serves all of the release's languages. With no base model it has no transformer."""

    def __init__(self, settings: Settings, place_types: Sequence[PlaceType], places: Places) -> None:
        self.settings = settings
        self.ensemble = Ensemble(CrfTagger(place_types))
        self.geoparser = Geoparser(place_types, places, tagger_for=lambda lang: self.ensemble)

    def fit(self, examples: Sequence[Example], dev: Sequence[Example] = (), progress: Progress = no_progress) -> None:
        if self.settings.base:
            self.ensemble.transformer = self._new_transformer(len(examples))
        places = self.geoparser.places
        self.ensemble.fit(match_names(examples, places), match_names(dev, places), progress)

    def predict(self, examples: Sequence[Example]) -> list[list[Prediction]]:
        return self.geoparser.predict(examples, lang="")

    def _new_transformer(self, posts: int) -> Tagger:
        from modelserver.tagging.transformer import TransformerTagger

        try:
            base = find_base([self.settings.base])
        except WeightsUnavailable as error:
            raise ExperimentError(str(error)) from error
        codes = [place_type.code for place_type in self.geoparser.place_types]
        transformer = TransformerTagger(base.folder, codes)
        default = transformer.default_schedule(posts)
        transformer.schedule = default._replace(seed=self.settings.seed, epochs=self.settings.epochs or default.epochs)
        return transformer
