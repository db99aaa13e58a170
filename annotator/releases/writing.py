"""Making a release: read one snapshot, write every file, store them, and only then let it be seen."""

import codecs
import csv
import uuid
from dataclasses import asdict

import numpy as np
import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.jobs.models import Job
from annotator.releases import formats
from annotator.releases.annotations import raw_annotations
from annotator.releases.annotator_counts import count_annotators
from annotator.releases.card import data_card, describe, for_edition
from annotator.releases.counts import ReleaseCounts
from annotator.releases.draft import Draft
from annotator.releases.files import remove_unlisted
from annotator.releases.ledger import ENTRY_DTYPE, Ledger, changes_since, ledger_entry
from annotator.releases.models import EDITIONS, FULL, IDS_ONLY, Release
from annotator.releases.options import SPLITS, Options
from annotator.releases.records import Record, records
from annotator.releases.scrubbing import Scrubber
from annotator.releases.snapshot import snapshot
from annotator.releases.split_plan import SplitPlan
from annotator.releases.tag_files import tagged
from annotator.workflow.linked_places import representatives
from modelserver.progress import Progress

REPORT_EVERY = 5000


def write_release(job: Job, version: str, options: Options) -> Release:
    project = job.project
    job.report(0, 0, "Choosing the splits")
    remove_unlisted(project.pk)
    folder = f"releases/{project.pk}/{uuid.uuid4().hex}"
    release = Release(project=project, version=version, options=asdict(options), folder=folder, files={})
    with Draft() as draft:
        with snapshot(job) as progress:
            ledger = _write_data(release, options, draft, progress)
        total = len(ledger)
        for edition in EDITIONS:
            job.report(total, total, "Storing the files")
            _store_edition(release, edition, draft)
    default_storage.save(release.ledger_path, ContentFile(ledger.tobytes()))
    if previous := project.releases.first():
        release.changes = changes_since(previous, ledger)
    with transaction.atomic():
        # This raises if the run has been cancelled, or given up for dead.
        job.report(total, total)
        release.save()
    return release


def _write_data(release: Release, options: Options, draft: Draft, progress: Progress) -> Ledger:
    """All that reads the project: write the data files, and set `release.about`."""
    project = release.project
    plan = SplitPlan(project, options)
    scrubber = Scrubber(project)
    counts = ReleaseCounts()
    data_files = _DataFiles(draft)
    ledger: Ledger = np.zeros(plan.size, ENTRY_DTYPE)
    for number, record in enumerate(records(project, plan, scrubber, representatives(project))):
        if number % REPORT_EVERY == 0:
            progress(number, plan.size, "Writing posts")
        data_files.add(record)
        counts.add(record)
        ledger[number] = ledger_entry(record.external_id, record.line, record.planned.copy_key, record.planned.split)
    data_files.finish()

    if options.annotations:
        progress(plan.size, plan.size, "Writing each person’s annotations")
        file = draft.file(FULL, "annotations.jsonl")
        for annotation in raw_annotations(project, ledger, scrubber):
            file.write(formats.as_json(annotation) + b"\n")

    progress(plan.size, plan.size, "Measuring agreement")
    summary = counts.summary() | {"left_out": plan.left_out, "work": count_annotators(plan.post_ids)}
    release.about = describe(project, release.version, options, summary, scrubber)
    return ledger


def _store_edition(release: Release, edition: str, draft: Draft) -> None:
    about = for_edition(release.about, edition)
    draft.file(edition, "README.md").write(data_card(about).encode())
    draft.store(release, edition)
    # The manifest comes last, since it holds the other files' checksums.
    manifest = about | {"files": release.files[edition]}
    draft.file(edition, "manifest.json").write(orjson.dumps(manifest, option=orjson.OPT_INDENT_2) + b"\n")
    draft.store(release, edition)


class _DataFiles:
    """The files that each post is added to."""

    def __init__(self, draft: Draft) -> None:
        self.jsonl = [draft.file(FULL, f"{split}.jsonl") for split in SPLITS]
        self.ids_only = [draft.file(IDS_ONLY, f"{split}.jsonl") for split in SPLITS]
        self.bio = [draft.file(FULL, f"{split}.bio") for split in SPLITS]
        self.bilou = [draft.file(FULL, f"{split}.bilou") for split in SPLITS]

        csv_file = codecs.getwriter("utf-8")(draft.file(FULL, "mentions.csv"))
        self.csv = csv.writer(csv_file, quoting=csv.QUOTE_NONNUMERIC)
        self.csv.writerow(formats.MENTION_COLUMNS)

        self.geojson = draft.file(FULL, "mentions.geojson")
        self.geojson.write(b'{"type": "FeatureCollection", "features": [')
        self.before_feature = b"\n"

    def add(self, record: Record) -> None:
        line = record.line
        split = record.planned.split
        self.jsonl[split].write(formats.as_json(line) + b"\n")
        self.ids_only[split].write(formats.as_json(formats.without_text(line)) + b"\n")
        bio, bilou = tagged(line["text"], record.spans)
        self.bio[split].write(bio.encode())
        self.bilou[split].write(bilou.encode())
        for mention in line["location_mentions"]:
            row = formats.mention_row(line, SPLITS[split], mention)
            self.csv.writerow(formats.as_cells(row))
            if mention["toponym"]:
                self.geojson.write(self.before_feature + formats.as_json(formats.as_feature(row)))
                self.before_feature = b",\n"

    def finish(self) -> None:
        self.geojson.write(b"\n]}\n")
