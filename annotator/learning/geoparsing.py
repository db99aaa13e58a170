"""The geoparser that a project has now, put together from its current models."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from annotator.learning import registry
from annotator.learning.models import ModelKind, Version
from annotator.learning.project_places import ProjectPlaces
from annotator.learning.project_transformer import ProjectTransformer
from annotator.posts import copies
from annotator.projects.models import MentionType, Project
from modelserver.geoparser import Geoparser, Text
from modelserver.linking.ranker import LinearRanker
from modelserver.tagging.crf import CrfTagger
from modelserver.tagging.ensemble import Ensemble
from modelserver.tagging.type_priors import PlaceType

# Words of a suggestion's source, for the parts that have no version.
GAZETTEER = "gazetteer"
PRETRAINED = "pretrained"


class TaggerModels:
    """The model versions that make up one language's tagger. See ProjectTransformer for the options."""

    def __init__(
        self,
        project: Project,
        lang: str,
        use_transformer: bool = True,
        download: bool = False,
        broken: dict[str, str] | None = None,
    ) -> None:
        self.lang = lang
        self.place_types = read_place_types(project)
        self.quick_version = registry.current(project, ModelKind.QUICK, lang)
        self.transformer = ProjectTransformer(project, lang, use_transformer, download, broken)
        files = registry.read_files(self.quick_version.file) if self.quick_version else None
        quick = CrfTagger(self.place_types, files)
        self.ensemble = Ensemble(quick, self.transformer, tuned=bool(self.transformer.version))

    @property
    def source(self) -> str:
        """Such as `gazetteer`, `gazetteer+pretrained`, `v7+pretrained` or `v7+v5`."""
        source = str(self.quick_version or GAZETTEER)
        if self.transformer.name:
            source += f"+{self.transformer.version or PRETRAINED}"
        return source


class ProjectModels:
    """A project's taggers, each loaded when first needed. Without `use_transformers`, torch is never imported.

    `download` names the languages whose base model may be downloaded.
    """

    def __init__(
        self,
        project: Project,
        use_transformers: bool = True,
        download: Collection[str] = (),
        broken: dict[str, str] | None = None,
    ) -> None:
        self.project = project
        self.use_transformers = use_transformers
        self.download = download
        self.broken = broken
        self.loaded: dict[str, TaggerModels] = {}

    def for_language(self, lang: str) -> TaggerModels:
        if lang not in self.loaded:
            download = lang in self.download
            self.loaded[lang] = TaggerModels(self.project, lang, self.use_transformers, download, self.broken)
        return self.loaded[lang]

    def geoparser(self, places: ProjectPlaces | None = None, ranker: Version | None = None) -> Geoparser:
        """With no `ranker` it has the prior weights, which saves a query where it only tags."""
        return Geoparser(
            _as_place_types(self.project.types_by_code.values()),
            places or ProjectPlaces(self.project),
            tagger_for=lambda lang: self.for_language(lang).ensemble,
            ranker=load_ranker(ranker),
        )

    def geoparse(self, texts: Iterable[Text]) -> Iterator[dict[str, Any]]:
        ranker = registry.current(self.project, ModelKind.RANKER)
        return self.geoparser(ranker=ranker).geoparse(texts, _language_of)


def load_ranker(version: Version | None) -> LinearRanker:
    return LinearRanker(version.settings["weights"]) if version else LinearRanker()


def read_place_types(project: Project) -> Sequence[PlaceType]:
    """Read afresh, since an admin may change the types while a job runs."""
    return _as_place_types(project.types.all())


def _as_place_types(rows: Iterable[MentionType]) -> list[PlaceType]:
    return [PlaceType(row.code, row.name, row.definition, tuple(row.levels)) for row in rows]


def _language_of(text: str) -> str:
    return copies.language(copies.words(text))
